"""Commands and answers that concern the folder's later goals too."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from goalward.commands import arguments, team
from goalward.commands.request import Request
from goalward.commands.starting import remember
from goalward.config.team import parse_team
from goalward.goal import events
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.state import Goal, Question
from goalward.ownership.owner import Owner
from goalward.plans.run import plan_of
from goalward.worktrees.records import workspace_of, worktree_at


async def init(owner: Owner, _: Request) -> Message:
    return await asyncio.to_thread(team.write_team_file, owner.host.store.state, _workspace(owner))


async def trust(owner: Owner, request: Request) -> str:
    state = owner.host.store.state
    if arguments.revoke(request.text):
        return await asyncio.to_thread(team.revoke, state, _workspace(owner))
    content, report = await asyncio.to_thread(team.trust_as_it_stands, state, _workspace(owner))
    goal = owner.runner.goal if owner.runner else None
    asked = [question for question in (goal.questions if goal else ()) if question.kind == "trust"]
    if asked and asked[0].subject == (content,):
        await keep_answer(owner, asked, "yes")
        await owner.command(events.Answer("yes", (asked[0].id,)))
    elif goal and content and _follows_setup(goal) and parse_team(content).setup != goal.spec.setup:
        report += " Its setup counts when you resume, and the rest from the next goal."
    elif goal and not goal.finished:
        report += " That counts from the next goal."
    return report


async def keep_answer(owner: Owner, questions: Sequence[Question], choice: str) -> None:
    """Remembers an answer for later goals.

    A yes trusts the content that was shown, even if the file has changed.
    """
    state, runner = owner.host.store.state, owner.require_runner()
    for question in questions:
        if (question.kind, choice) == ("check", "always"):
            await asyncio.to_thread(remember, state, _workspace(owner), list(question.subject))
        elif (question.kind, choice) == ("trust", "yes"):
            await asyncio.to_thread(team.trust, state, _workspace(owner), question.subject[0])
            await owner.command(
                events.Specified(team.with_team(runner.goal.spec, parse_team(question.subject[0])))
            )


async def follow_setup(owner: Owner) -> None:
    """Picks up a corrected `setup` from the team's file on a resume, if the file is trusted."""
    runner = owner.require_runner()
    goal, state = runner.goal, owner.host.store.state
    if not _follows_setup(goal):
        return
    with suppress(GoalwardError):  # a file that no longer reads changes nothing
        now = await asyncio.to_thread(team.team_of, state, _workspace(owner), goal.max_turns)
        plan = plan_of(goal)
        apart = (plan and plan.in_worktrees) or worktree_at(state, owner.folder)
        implied = apart and not now.in_force.setup  # it came from a lock file
        if now.content and not (now.needs_trust or implied) and now.in_force.setup != goal.spec.setup:
            runner.post(events.Specified(replace(runner.goal.spec, setup=now.in_force.setup)))


def _follows_setup(goal: Goal) -> bool:
    return bool(goal.spec.setup) and goal.status.kind == "paused"


def _workspace(owner: Owner) -> Path:
    """The user's own folder. A worktree has no team file, trust or remembered checks of its own."""
    return workspace_of(owner.host.store.state, owner.folder)
