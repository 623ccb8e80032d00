"""The sessions that this process has started for each goal.

They find what the marker cannot: a process that has cleared its environment, and on macOS any of the
system's own programs, whose environment nobody may read.
"""

from collections.abc import Callable, Container

from goalward.goal.evidence import ProcessId

_leaders: dict[str, frozenset[ProcessId]] = {}
# By goal. Its reaper must know them too.
listeners: dict[str, Callable[[], None]] = {}


def leaders(goal_id: str) -> frozenset[ProcessId]:
    return _leaders.get(goal_id, frozenset())


def remember(goal_id: str, leader: ProcessId) -> None:
    """`leader.started` may be any time since its start."""
    _change(goal_id, leaders(goal_id) | {leader})


def forget(goal_id: str, pids: Container[int]) -> None:
    _change(goal_id, frozenset(leader for leader in leaders(goal_id) if leader.pid not in pids))


def _change(goal_id: str, now: frozenset[ProcessId]) -> None:
    _leaders[goal_id] = now
    if listener := listeners.get(goal_id):
        listener()
