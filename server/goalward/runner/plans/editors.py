"""Who edited a plan's file. A command can change it without naming it, so the time of the edit decides."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from goalward.checkpoints.labelling.windows import JOB, leaves_a_job
from goalward.checkpoints.records.labels import DOUBTFUL, LABELS, Reason, Step
from goalward.goal.evidence import ToolCall
from goalward.goal.state import Goal
from goalward.plans.following import Editor
from goalward.runner.approvals.commands import Allowances, missing_grants

_SLACK = 0.1  # seconds: a call is reported a moment after it begins
_BY_REASON: dict[Reason, Editor] = {"ticked": "goalward", "restored": "rollback", "reverted": "rollback"}
_BY_AUTHOR: dict[str, Editor] = {"agent": "agent", "user": "user", "pulled": "user"}


def editor_of(step: Step, goal: Goal) -> Editor:
    """Who made this edit to a plan that the checkpoints watch."""
    if step.reason in DOUBTFUL:
        return "unknown"
    if step.reason == "in_turn" and any(_may_edit(command, goal) for command in step.commands):
        return "agent"
    return _BY_REASON.get(step.reason) or _BY_AUTHOR.get(LABELS[step.reason].author, "unknown")


def was_edited_by(calls: Sequence[ToolCall], file: Path, goal: Goal, *, from_elsewhere: bool) -> bool:
    """Whether these calls edited a plan that the checkpoints do not watch.

    An agent in another folder (`from_elsewhere`) can reach the plan only by its full path.
    """
    name, written = str(file) if from_elsewhere else file.name, None
    with suppress(OSError):
        written = file.stat().st_ctime
    for call in calls:
        names_it = name in " ".join((*call.paths, call.command or ""))
        writes = (call.kind == "edit" and names_it) or (call.command and _may_edit(call.command, goal))
        if writes and (names_it or not from_elsewhere):
            timed = (
                written
                and call.began
                and call.ended
                and call.began - _SLACK <= written <= call.ended + _SLACK
            )
            if timed or (names_it and (call.kind == "edit" or not (written and call.began and call.ended))):
                return True
    return False


def _may_edit(command: str, goal: Goal) -> bool:
    """Whether the command may have edited the plan.

    Test runs and servers do not count: they last so long that the user may well edit the plan meanwhile.
    """
    if command == JOB or leaves_a_job(command):
        return False
    return missing_grants(command, Allowances(Path(goal.folder), goal.spec.checks)) != []
