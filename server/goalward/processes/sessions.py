"""The sessions that this process has started for each goal.

A session finds processes that the environment marker misses: one that has cleared its environment, and on
macOS the system's own programs, whose environment cannot be read.
"""

from collections.abc import Callable, Container

from goalward.goal.evidence import ProcessId

_leaders: dict[str, frozenset[ProcessId]] = {}
# By goal id, what to call when its sessions change. The goal's reaper must know them too.
listeners: dict[str, Callable[[], None]] = {}


def leaders(goal_id: str) -> frozenset[ProcessId]:
    return _leaders.get(goal_id, frozenset())


def remember(goal_id: str, leader: ProcessId) -> None:
    """`leader.started` may be later than the process's real start."""
    _change(goal_id, leaders(goal_id) | {leader})


def forget(goal_id: str, pids: Container[int]) -> None:
    _change(goal_id, frozenset(leader for leader in leaders(goal_id) if leader.pid not in pids))


def _change(goal_id: str, now: frozenset[ProcessId]) -> None:
    _leaders[goal_id] = now
    if listener := listeners.get(goal_id):
        listener()
