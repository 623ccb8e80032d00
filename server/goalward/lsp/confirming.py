"""Asking before a lens ends a goal.

Lenses change with the goal, so a click may land on one that was not there a moment ago.
"""

from typing import NamedTuple

from goalward.commands.request import Request
from goalward.goal.state import Cleared, Goal
from goalward.goal.text import one_line
from goalward.plans.run import plan_of

SETTING = ("set", "draft", "plan")


class Confirmation(NamedTuple):
    question: str
    detail: str
    yes: str


def confirmation(request: Request, goal: Goal | None) -> Confirmation | None:
    """None if the request would end nothing. `goal` is the current one of its folder."""
    if goal is None or isinstance(goal.status, Cleared):
        return None
    named = f"{'plan' if plan_of(goal) else 'goal'} “{one_line(goal.title, 80)}”"
    if request.name == "clear":
        return Confirmation(f"Clear the {named}?", "It cannot be resumed. Its changes stay.", "Clear")
    if request.name in SETTING and not (goal.finished or request.options.worktree):
        return Confirmation(f"Replace the unfinished {named}?", "Its changes stay.", "Replace")
    return None
