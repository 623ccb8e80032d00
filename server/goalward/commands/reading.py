"""Commands that only read. They need no lock and no event loop."""

import time
from pathlib import Path

from goalward.commands import arguments
from goalward.commands.picking import goal_for, history, in_hand, worktree_goals
from goalward.commands.request import Reply, Request
from goalward.commands.table import COMMANDS
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message, Remedy
from goalward.goal.state import Goal
from goalward.goal.text import counted
from goalward.ownership.current import as_it_reads, former_place, no_goal, stored_goal
from goalward.ownership.proven_tree import ProvenTree, marked
from goalward.store.goals import GoalStore
from goalward.views.status import NO_GOAL, status_message, status_object
from goalward.worktrees.records import worktree_at

READING = ("status", "show", "report", "log", "history", "list", "help", "diff", "subgoal")


def only_reads(request: Request) -> bool:
    return request.name in READING and (request.name != "subgoal" or arguments.lists_subgoals(request.text))


def needs_recovery(store: GoalStore, request: Request) -> bool:
    """Whether `diff` must first recover a turn that its owner died in, or could not diff."""
    goal = stored_goal(store, request.folder) if request.name == "diff" else None
    if goal is None or request.goal not in (None, goal.id):
        return False
    return goal.pending.put_off or (goal.work is not None and as_it_reads(store, goal).work is None)


def read(store: GoalStore, request: Request) -> Reply:
    COMMANDS[request.name].read(request.text)
    goal = goal_for(store, request)
    if request.name in ("status", "show", "report"):
        goal = marked(goal, ProvenTree(store.state).has_moved_on(goal))
    status = status_object(goal, request.folder)
    if request.name == "history":
        goals = [as_it_reads(store, past) for past in history(store, request.folder)]
        text = "\n".join(map(_history_line, goals)) or "No goal has been set here."
        records = [{"type": "goal", **status_object(past, request.folder)} for past in goals]
        return Reply(status, text, records)
    if request.name == "list":
        from goalward.commands.listing import listing

        return Reply(status, *listing(store, request.folder))
    if request.name == "help":
        return Reply(status, _help())
    if request.name == "status" or (request.name == "show" and goal is None):
        hint = "" if goal else former_place(store, request.folder)
        line = Message(f"{NO_GOAL} {hint}") if hint else status_message(goal)
        return Reply(status, ()).saying(line, _in_worktrees(store, request))
    if goal is None:
        raise no_goal(store, request.folder)
    if request.name == "report":
        return Reply(status, _report(store, goal))
    if request.name == "log":
        from goalward.commands.log import log

        return Reply(status, *log(store, goal, *arguments.turn_or_task(request.text)))
    if request.name == "diff":
        return Reply(status, _diff(store, goal, arguments.diff(request.text)))
    return Reply(status, _page(store, goal) if request.name == "show" else subgoal_list(goal))


def subgoal_list(goal: Goal) -> str:
    return (
        "\n".join(f"{number}. {text}" for number, text in enumerate(goal.spec.subgoals, 1)) or "No subgoals."
    )


def _in_worktrees(store: GoalStore, request: Request) -> Message | None:
    if worktree := worktree_at(store.state, request.folder):
        return Message(f"On the branch {worktree.branch}, in {worktree.folder}.")
    others = [] if request.goal else in_hand(worktree_goals(store, request.folder))
    fact = f"In worktrees of this folder: {counted(len(others), 'goal')}."
    return Message.of(fact, Remedy("list_goals")) if others else None


def _history_line(goal: Goal) -> str:
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(goal.created_at))
    return f"{when}  {goal.id}  {status_message(goal).text}" + (f" [{goal.branch}]" if goal.branch else "")


def _help() -> str:
    return "\n".join(f"{f'{c.name} {c.usage}'.strip()}\n    {c.summary}" for c in COMMANDS.values())


def _page(store: GoalStore, goal: Goal) -> str:
    from goalward.checkpoints.records.log_file import LogFile
    from goalward.views.page import goal_page

    return goal_page(goal, LogFile(store.state, goal).with_whole_replies(store.turns(goal.id))).text


def _report(store: GoalStore, goal: Goal) -> str:
    from goalward.checkpoints.records.log_file import LogFile
    from goalward.checkpoints.view import LedgerView
    from goalward.views.report import report

    view = LedgerView(store.state, Path(goal.folder), goal.id)
    files = view.files(as_shown=True) if view.started() else None if goal.turn_count else ()
    return report(goal, LogFile(store.state, goal).with_whole_replies(store.turns(goal.id)), files)


def _diff(store: GoalStore, goal: Goal, asked: arguments.DiffArguments) -> str:
    from goalward.commands.goal_changes import summary_of

    patch = _patch(store, goal, asked)
    return summary_of(patch, store.state) if patch and asked.stat else patch


def _patch(store: GoalStore, goal: Goal, asked: arguments.DiffArguments) -> str:
    from goalward.commands.goal_changes import changes_of
    from goalward.commands.task_work import patch_of

    if asked.task and (patch := patch_of(goal, asked.task)):
        return patch
    if asked.turn != goal.turn_count + 1:  # that one holds what a cancelled or failed attempt changed
        require_turn(goal, asked.turn or 0)
    history = store.history(Path(goal.folder))
    changes = changes_of(store.state, goal, history, asked.turn, asked.task, everyone=asked.everyone)
    return changes.diff() if changes else ""


def require_turn(goal: Goal, turn: int) -> None:
    if turn > goal.turn_count:
        raise GoalwardError(f"There is no turn {turn}. Choose from 0, the start, to {goal.turn_count}.")
