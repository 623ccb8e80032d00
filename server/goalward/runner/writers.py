"""Which of a turn's tool calls may have written. Blocking."""

import re
from collections.abc import Sequence
from pathlib import Path

from goalward.checkpoints.labelling.windows import Writers
from goalward.goal.evidence import ToolCall
from goalward.goal.records import replace
from goalward.goal.state import Goal
from goalward.runner.approvals.commands import Allowances, missing_grants

_WRITES_NO_FILE = re.compile(
    r"goalward_(?:get_goal|update_goal|watch_process)|^todo_?write$|^\d+ todos$|^manage_todo_list|^Refused: ",
    re.I,
)


def writers_of(
    goal: Goal, calls: Sequence[ToolCall], others: Sequence[ToolCall], *, all_along: bool, left_jobs: bool
) -> Writers:
    """`others` are another chat's calls.

    `all_along` means that something no call accounts for may have written at any time in the turn.
    """
    reads, tests = Allowances(Path(goal.folder)), Allowances(Path(goal.folder), goal.spec.commands)

    def may_write(call: ToolCall) -> bool:
        if call.kind == "execute":
            return not call.command or missing_grants(call.command, reads) != []
        return call.kind == "edit" or (call.kind == "other" and not _WRITES_NO_FILE.search(call.title))

    def of(made: Sequence[ToolCall]) -> Writers:
        writing = list(filter(may_write, made))
        return Writers.of(Path(goal.folder), writing, lambda part: missing_grants(part, tests) == [])

    writers = replace(of(calls), others=of(others).windows)
    if not (all_along or left_jobs):
        return writers
    # Any command may have started the job that is still running.
    starts = [call.began or 0.0 for call in writers.calls if call.kind != "edit"]
    return writers.and_anything_from(None if all_along else min(starts, default=None), is_job=left_jobs)
