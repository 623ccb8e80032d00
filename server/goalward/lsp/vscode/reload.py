"""Carries a goal across a window reload, which ends this server and starts another."""

import time
from pathlib import Path

from goalward.goal.state import Active, Goal, Paused

# After longer than this, the window was closed rather than reloaded, and work must not start with nobody
# expecting it.
RELOAD_SECONDS = 120


def note_interruption(state: Path, goal: Goal) -> None:
    if goal.capabilities.outlives_window and isinstance(goal.status, Active):
        mark = _mark(state, goal)
        mark.parent.mkdir(exist_ok=True)
        mark.touch()


def was_reloaded(state: Path, goal: Goal) -> bool:
    """True, once only, for a goal that was interrupted because its window has just closed or reloaded."""
    if not isinstance(goal.status, Paused) or goal.status.cause != "interrupted":
        return False
    try:
        noted = _mark(state, goal).stat().st_mtime
        _mark(state, goal).unlink()
    except OSError:
        return False
    return time.time() - noted < RELOAD_SECONDS


def _mark(state: Path, goal: Goal) -> Path:
    return state / "reloads" / goal.id
