"""From a request's text to what the goal asks for. Blocking: it looks at the workspace."""

import os
import re
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import asdict

from goalward.commands.request import Request
from goalward.goal.errors import GoalwardError
from goalward.goal.events import Specified
from goalward.goal.records import replace
from goalward.goal.spec import Contract, GoalSpec, Limits
from goalward.goal.suggestions import suggested_checks, suggested_paths
from goalward.goal.syntax import (
    MAX_GOAL_BYTES,
    failing_with_any_line,
    literal_goal,
    parse_goal,
    read_goal,
    write_goal,
)
from goalward.goal.syntax.fields import PAIRED
from goalward.goal.syntax.measures import with_measure_flags
from goalward.workspace.paths.boundary import check_boundary
from goalward.workspace.prose_commands import is_command_here

MAX_WARNINGS = 10
_PLACE_FLAG = re.compile(r"(?<!\S)--(?:detach|worktree)(?=\s+--|\s*\Z)")


def read_goal_file(file: Path | None) -> str:
    """None is the standard input."""
    name = file or "The input"
    try:
        with open(file or 0, encoding="utf-8", closefd=bool(file)) as opened:
            return opened.read(MAX_GOAL_BYTES + 1)
    except UnicodeDecodeError:
        raise GoalwardError(f"{name} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise GoalwardError(f"Cannot read {file or 'the input'}: {error.strerror}.") from None


def specify(request: Request) -> tuple[Specified, tuple[str, ...]]:
    """The goal with its offers, and warnings about text that may not have been read as it was meant."""

    def exists(path: str) -> bool:
        return os.path.lexists(request.folder / path)

    text = literal_goal(request.text) if request.literal else request.text
    given = [name for name in PAIRED if getattr(request.options, name) is not None]
    written = parse_goal(text, exists, given)
    spec = with_options(written, request)
    if request.literal:
        return Specified(spec), ()
    doubts = (slip for slip in read_goal(text, exists, given).mistakes if slip.severity == "warning")
    warnings = tuple(
        f"Line {slip.span.line + 1}: {slip.message}" for slip in doubts if slip.code != "not-enforced"
    )[:MAX_WARNINGS]
    if stray := _PLACE_FLAG.search(written.objective):
        warnings += (
            f"{stray[0]} is read as part of the objective. In a shell, put it outside the quotes. "
            'In VS Code, "Set Goal" has a button to run in the background.',
        )
    checks = suggested_checks(spec, exists, partial(is_command_here, request.folder))
    offers = checks, suggested_paths(spec, exists)
    return Specified(spec, *offers, as_written=written if request.source else None), warnings


def with_options(written: GoalSpec, request: Request) -> GoalSpec:
    options = request.options
    if not all(map(str.strip, options.checks)):
        raise GoalwardError("--check needs a command.")
    check_boundary(request.folder, written.paths)
    check_boundary(request.folder, written.tests_may_change)
    return replace(
        with_measure_flags(written, options.measure, options.target),
        checks=tuple(dict.fromkeys((*written.checks, *map(failing_with_any_line, options.checks)))),
        limits=written.limits.overridden_by(options.limits),
        prove=options.prove or written.prove,
    )


def merged(current: GoalSpec, before: GoalSpec, after: GoalSpec) -> GoalSpec:
    """A file's edits applied to a goal, keeping what commands and answers have changed since."""

    def listing(name: str) -> tuple[str, ...]:
        had, old, new = (getattr(spec, name) for spec in (current, before, after))
        kept = (item for item in new if item in had or item not in old)
        return tuple(dict.fromkeys((*kept, *(item for item in had if item not in old))))

    def fields(name: str) -> dict[str, Any]:
        had, old, new = (asdict(getattr(spec, name)) for spec in (current, before, after))
        return {key: had[key] if new[key] == old[key] else new[key] for key in had}

    same_boundaries = (before.paths, before.contract.boundaries) == (after.paths, after.contract.boundaries)
    return replace(
        after,
        contract=Contract(**fields("contract")),
        checks=listing("checks"),
        subgoals=listing("subgoals"),
        paths=current.paths if same_boundaries else after.paths,
        limits=Limits(**fields("limits")),
        protected=current.protected,
        setup=current.setup,
        prove=current.prove if before.prove == after.prove else after.prove,
        measure=current.measure if before.measure == after.measure else after.measure,
        target=current.target if before.target == after.target else after.target,
    )


def require_size(spec: GoalSpec) -> None:
    if len(write_goal(spec).encode(errors="replace")) > MAX_GOAL_BYTES:
        raise GoalwardError(
            "That would take the goal past 64 KB. Put the detail in a file and name the file."
        )
