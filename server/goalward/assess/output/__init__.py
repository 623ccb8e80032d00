"""Reads a check's output: what failed, where, and how many tests ran.

A check may be a script that runs anything, so every reader sees all of the output.
"""

from itertools import groupby, islice
from pathlib import Path

from msgspec import Struct

from goalward.assess.output import compilers, go, java, javascript, python, rust
from goalward.assess.output.counts import tests_run
from goalward.assess.output.excerpt import MOST_CHARS, excerpt
from goalward.assess.output.failure import Failure
from goalward.assess.output.problems import problems
from goalward.assess.output.tally import tally
from goalward.goal.evidence import Problem, Tally

_READERS = (
    python.pytest_failures,
    python.tracebacks,
    javascript.stack_traces,
    javascript.eslint_messages,
    go.test_logs,
    go.panics,
    rust.panics,
    java.stack_traces,
    compilers.arrow_messages,
    compilers.bracket_messages,
    compilers.gcc_messages,
)
_MOST_FAILURES = 2_000  # for each reader
_LONGEST_LINE = 1_000


class Report(Struct, frozen=True):
    excerpt: str
    problems: tuple[Problem, ...]
    tests_run: int | None
    tally: Tally


def read_output(text: str, folder: Path, command: str = "", *, whole: bool = True) -> Report:
    """`text` is plain; `whole` is false if parts of it were dropped. Blocking: it looks at `folder`."""
    text = text.strip("\n").rstrip()
    lines = _lines(text)
    failures: list[Failure] = [
        failure for reader in _READERS for failure in islice(reader(lines), _MOST_FAILURES)
    ]
    failures = [failure for failure in failures if not failure.warning] or failures
    failures.sort(key=lambda failure: min(failure.rows))
    return Report(
        text if len(text) <= MOST_CHARS else excerpt(lines, failures),
        problems(failures, folder, command),
        tests_run(lines, whole=whole),
        tally(lines, failures, whole=whole),
    )


def _lines(text: str) -> list[str]:
    """With long lines and long runs of one line shortened, which bounds the work of every reader."""
    lines = []
    for line, run in groupby(text.split("\n")):
        if len(line) > _LONGEST_LINE:
            kept = _LONGEST_LINE // 2
            line = f"{line[:kept]} [… {len(line) - 2 * kept:,} characters cut …] {line[-kept:]}"
        count = len(list(run))
        lines.extend([line] * count if count <= 10 else [line, f"[… {count - 1:,} more of that line …]"])
    return lines
