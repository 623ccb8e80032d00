"""Whether a turn's tool calls account for all that the agent wrote. Blocking."""

import re
from collections.abc import Sequence
from pathlib import Path

from goalward.goal.evidence import ToolCall
from goalward.goal.state import Goal
from goalward.runner.approvals.commands import Allowances, missing_grants

_WRITES_NO_FILE = re.compile(
    r"goalward_(?:get_goal|update_goal|watch_process)|^todo_?write$|^\d+ todos$", re.I
)


def names_all_it_wrote(goal: Goal, calls: Sequence[ToolCall]) -> bool:
    """It edited files by name, and otherwise only read or ran the checks. No call at all shows nothing."""
    allowances = Allowances(Path(goal.folder), goal.spec.checks)

    def is_plain(call: ToolCall) -> bool:
        if call.kind == "execute":
            return missing_grants(call.command, allowances) == [] if call.command else False
        if call.kind == "edit":
            return bool(call.paths)
        return call.kind == "read" or bool(_WRITES_NO_FILE.search(call.title))

    return bool(calls) and all(map(is_plain, calls))
