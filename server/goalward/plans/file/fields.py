"""The checks, limits and constraints that a plan sets for all its tasks, or a task for itself."""

import re

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.syntax import MAX_GOAL_BYTES, Reading, read_goal
from goalward.goal.syntax.fields import NAMES
from goalward.goal.syntax.markdown import LINE_END
from goalward.goal.syntax.reading import Exists, Mistake

_TOLD = ("misspelt-field", "misplaced-limit", "no-command", "no-measure", "typography", "sentence-as-check")
_READ_AS_TEXT = ("subgoal", "outcome", "verification")


def read_fields(text: str, exists: Exists) -> GoalSpec:
    """Raises GoalwardError for a limit or a path that cannot be read.

    A plan's outcome and criteria are those of the whole, so no one task is held to them. Its lists of files
    tell where the work is: only what is called `boundaries` is enforced.
    """
    if not text.strip():
        return GoalSpec("")
    lines = _lines(text)
    reading = read_goal("\n".join(lines), exists)
    if slip := next((slip for slip in reading.mistakes if slip.severity == "error"), None):
        raise GoalwardError(_with_line(slip, lines))
    spec, bounded = reading.spec, _says_boundaries(reading, lines)
    contract = replace(spec.contract, outcome=None, verification=None)
    return GoalSpec(
        "",
        contract if bounded else replace(contract, boundaries=None),
        spec.checks,
        paths=spec.paths if bounded else (),
        limits=spec.limits,
        prove=spec.prove,
        tests_may_change=spec.tests_may_change,
        measure=spec.measure,
        target=spec.target,
    )


def slips_in(text: str, exists: Exists) -> list[str]:
    """Lines that may have been meant as a check or a limit, and are read as text."""
    lines = _lines(text)
    slips = read_goal("\n".join(lines), exists).mistakes if text.strip() else ()
    return [_with_line(slip, lines) for slip in slips if _matters(slip)]


def _matters(slip: Mistake) -> bool:
    """A line such as `Acceptance: …` reaches the agent and the judge as it is, so it is no slip in a plan."""
    if slip.code == "misspelt-field" and NAMES.get((slip.replacement or "").lower()) in _READ_AS_TEXT:
        return False
    return slip.severity == "warning" and slip.code in _TOLD


def _with_line(slip: Mistake, lines: list[str]) -> str:
    return f"{slip.message} The line is: {lines[slip.span.line].strip()[:200]}"


def _lines(text: str) -> list[str]:
    """Of a text that is too long for a goal, both ends: that is where checks are written."""
    content = text.encode()
    if len(content) > (room := MAX_GOAL_BYTES - 100):
        head, tail = content[: room // 2].rpartition(b"\n")[0], content[-room // 2 :].partition(b"\n")[2]
        head += b"\n```" * (head.count(b"```") % 2)
        text = (head + b"\n\n" + b"```\n" * (tail.count(b"```") % 2) + tail).decode()
    front_matter = re.match(r"---[ \t]*\n[ \t]*\S", text)
    return (
        [*LINE_END.split(text), "", "---", "", "Plan"]
        if front_matter
        else ["Plan", "", *LINE_END.split(text)]
    )


def _says_boundaries(reading: Reading, lines: list[str]) -> bool:
    names = (entry.name_span for entry in reading.entries if entry.field == "boundaries" and entry.name_span)
    return any(lines[name.line][name.column :].lower().startswith(("boundar", "границы")) for name in names)
