"""`log`: all that was said in a goal, in one turn or in one task."""

from typing import Any

from goalward.checkpoints.records.log_file import LogFile
from goalward.commands.task_work import named_task
from goalward.goal.errors import GoalwardError
from goalward.goal.log import by_turn
from goalward.goal.state import Goal
from goalward.plans.run import plan_of, tasks_of
from goalward.store.goals import GoalStore
from goalward.views.log import log_records, log_text


def log(store: GoalStore, goal: Goal, turn: int | None, task: str | None) -> tuple[str, list[dict[str, Any]]]:
    plan, turns = plan_of(goal), store.turns(goal.id)
    tasks = {number: each.key for each in tasks_of(goal) for number in each.turns}
    tasks |= {number: job.key for job in (plan.jobs if plan else ()) for number in job.turns}
    entries = by_turn(LogFile(store.state, goal).entries(), turns, tasks)
    if task is not None:
        key = named_task(goal, task).key
        entries = [entry for entry in entries if entry.task == key]
    elif turn is not None:
        # The turn after the last has what is running, and the attempts that failed or were cancelled.
        wanted = None if turn == (turns[-1].number if turns else 0) + 1 else turn
        if not (entries := [entry for entry in entries if entry.turn == wanted]):
            choice = f"Choose from 1 to {turns[-1].number}." if turns else "None has ended yet."
            raise GoalwardError(
                f"There is no turn {turn}. {choice}" + " For a task, use --task ID." * bool(plan)
            )
    return log_text(goal, entries), log_records(goal, entries)
