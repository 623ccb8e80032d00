"""`clear` offers to remove the goal's worktree, at a terminal."""

from goalward.cli.offers import ask, has_keyboard
from goalward.commands.picking import goal_for
from goalward.commands.request import Request
from goalward.goal.records import replace
from goalward.store.goals import GoalStore
from goalward.worktrees import leftovers, removing
from goalward.worktrees.records import worktree_at

_YES_FIRST = {"yes": "[Y]es", "no": "[n]o"}
_NO_FIRST = {"no": "[N]o", "yes": "[y]es"}


def with_offer(store: GoalStore, request: Request) -> Request:
    worktree = worktree_at(store.state, request.folder)
    if request.text.strip() or not (worktree and worktree.exists and has_keyboard()):
        return request
    goal, goals = goal_for(store, request), store.history(request.folder)
    if goal is None or goal.running or goal.id != goals[0].id:
        return request
    question = f"Remove the worktree {worktree.path} too?"
    if work := removing.unmerged(store.state, worktree, goals):
        question += f" Its unmerged work, {work}, would stay, on a branch or in a folder."
    if patches := leftovers.set_aside(worktree, goals):
        question += f" {patches}"
    removes = ask(question, _NO_FIRST if work or patches else _YES_FIRST) == "yes"
    return replace(request, text="--remove-worktree") if removes else request
