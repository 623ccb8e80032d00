"""Commands that change a goal. They run in the process that holds the folder's lock.

A handler returns what to tell the user, alone or with records, or None where the status line says it all.
"""

import asyncio
import secrets
import time
from collections.abc import Awaitable, Callable
from pathlib import Path

from goalward.checkpoints.records.pruning import purge
from goalward.commands import arguments, lineup, merging, project, replacing, rollback
from goalward.commands.reading import subgoal_list
from goalward.commands.request import Request, Said
from goalward.commands.specifying import merged, read_goal_file, require_size, specify
from goalward.commands.starting import keep_answers, plan_start
from goalward.goal import events
from goalward.goal.capabilities import capabilities_of
from goalward.goal.errors import GoalwardError
from goalward.goal.quantities import format_duration
from goalward.goal.records import replace
from goalward.goal.rules.answers import as_meant, select
from goalward.goal.rules.conversations import model_for
from goalward.goal.state import Goal, Paused, Pending, Review
from goalward.goal.syntax import MAX_GOAL_BYTES
from goalward.goal.syntax.measures import with_measure_flags
from goalward.goal.text import listed, one_line
from goalward.ownership.owner import Owner
from goalward.ownership.pruning import prune_checkpoints
from goalward.plans.rules.addressing import addressed
from goalward.plans.run import plan_of
from goalward.processes.tree import identify
from goalward.runner.resources import policy_from
from goalward.runner.steps import look_for_drift
from goalward.store.pages import purge_pages
from goalward.workspace.git.branch import current_branch
from goalward.workspace.limits import check_workspace
from goalward.worktrees import leftovers, removing
from goalward.worktrees.records import all_worktrees, worktree_at

NEEDS_CHECK = "With the judge's provider set to none, a goal needs a check. Add `check: COMMAND` or --check."


async def set_goal(owner: Owner, request: Request) -> Said:
    host, folder, options = owner.host, owner.folder, request.options
    settings, state = host.settings(folder), host.store.state
    policy = policy_from(settings)
    if options.plan and not replacing.needs_yes(owner, request):
        await _settle_plan(owner, request)
    start = await asyncio.to_thread(plan_start, request, state, policy.max_turns, can_ask=host.can_ask)
    specified = start.specified
    if not policy.judged and not start.has_checks:
        raise GoalwardError(NEEDS_CHECK, *start.other_ways)
    agent = host.choose_agent(options.agent or settings.agent.command)
    if options.jobs > 1 and not capabilities_of(agent).opens_conversations:
        raise GoalwardError(
            "--jobs needs an agent that Goalward can start once for each task. Name one with --agent."
        )
    await asyncio.to_thread(check_workspace, folder)
    goal = Goal(
        id=secrets.token_hex(6),
        folder=str(folder),
        spec=specified.spec,
        created_at=time.time(),
        agent=agent,
        model=model_for(agent, options.model),
        policy=policy,
        folder_inode=folder.stat().st_ino,
        branch=current_branch(folder),
        source=request.source,
        conversation=request.conversation,
        status=Paused("user", "Not started."),
        warnings=start.warnings,
        pending=Pending(draft=request.name == "draft"),
        consent=options.consent,
        is_to_merge=worktree_at(host.store.state, folder) is not None,
    )
    replacing.require_yes(owner, request, start.begun(goal))
    goal = await lineup.with_fallbacks(host, goal, options.fallbacks, settings.agent.fallback)
    goal = replace(goal, reviewer=await lineup.reviewer_for(host, folder, options.reviewer, settings))
    if start.planned:
        await lineup.require_models(host, goal, (brief.model for brief in start.planned.briefs))
    await asyncio.to_thread(keep_answers, state, folder, start.team, dict(options.answers))
    notice = replacing.notice(owner)
    await owner.replace_goal(start.begun(goal), specified)
    if start.lack:
        owner.require_runner().post(events.Warned(start.lack))
    return notice


async def replace_goal(owner: Owner, _: Request) -> Said:
    request = replacing.confirmed(owner)
    owner.require_runner().post(events.Stop(keeps_files=True))
    return await set_goal(owner, request)


async def _settle_plan(owner: Owner, request: Request) -> None:
    """Tidies a plan before it is read, since a run that was killed may have left a tick of the agent's."""
    if request.source in (*request.unsaved, *map(str, owner.host.unsaved_files())):
        raise GoalwardError(f"Save {Path(request.source or '').name} first: a plan is run as it is on disk.")
    if runner := await owner.between_turns():
        await runner.tidy_plan()


async def apply_edits(owner: Owner, request: Request) -> str:
    goal = owner.require_runner().goal
    if plan_of(goal):
        return "A plan needs no `apply`: its saved edits are taken in before each task is ticked or begun."
    if goal.source is None or goal.source_spec is None:
        raise GoalwardError("This goal was not set from a file, so there are no edits to apply.")
    if request.source not in (None, goal.source):
        raise GoalwardError(f"This goal was set from {goal.source}. Run this file to replace it.")
    text = request.text if request.source else await asyncio.to_thread(read_goal_file, Path(goal.source))
    edited, warnings = await asyncio.to_thread(specify, replace(request, text=text, source=goal.source))
    spec = with_measure_flags(merged(goal.spec, goal.source_spec, edited.spec), None, None)
    if not goal.policy.judged and not spec.commands:
        raise GoalwardError(NEEDS_CHECK)
    await owner.command(replace(edited, spec=spec))
    return " ".join(["The edits are applied." if spec != goal.spec else "Nothing has changed.", *warnings])


async def resume(owner: Owner, request: Request) -> None:
    typed, options, runner = arguments.resume(request.text), request.options, owner.require_runner()
    agent = options.agent or typed.agent
    event = events.Resume(
        typed.limits.overridden_by(options.limits),
        options.consent,
        fresh=options.fresh or typed.fresh,
        agent=agent and owner.host.choose_agent(agent),
        model=options.model or typed.model,
        unasked=options.unasked,
    )
    event = await lineup.with_lineup(owner.host, runner.goal, event, options.fallbacks or typed.fallbacks)
    if (named := typed.reviewer if options.reviewer is None else options.reviewer) is not None:
        event = replace(event, reviewer=await lineup.ready_reviewer(owner.host, owner.folder, named) or "")
    if runner.goal.can_follow_to(branch := current_branch(owner.folder)):
        runner.post(events.BranchChanged(branch))
    await project.follow_setup(owner)
    await owner.command(event)


async def stop(owner: Owner, _: Request) -> None:
    runner = owner.require_runner()
    if runner.goal.finished and not runner.goal.running:
        raise GoalwardError(f"There is nothing to stop: the goal is {runner.goal.status.kind}.")
    runner.post(events.Stop())


async def clear(owner: Owner, request: Request) -> Said:
    store, (purges, removes) = owner.host.store, arguments.clear(request.text)
    goals = store.history(owner.folder)
    is_current = request.goal in (None, goals[0].id if goals else None)
    worktree = worktree_at(store.state, owner.folder) if is_current or purges else None
    if removes and not worktree:
        raise GoalwardError("This goal has no worktree to remove.")
    if not (purges or removes):
        await owner.command(events.Clear())
        return (
            await asyncio.to_thread(removing.offer_removal, store.state, worktree, goals)
            if worktree
            else None
        )
    if runner := await owner.between_turns():
        runner.post(events.Clear())
        await runner.until(lambda goal: not goal.running)
    removed = ""
    if worktree:
        calls, keys = leftovers.tool_calls(store, worktree), owner.runner.secrets if owner.runner else ()
        if runner and (plan := plan_of(runner.goal)) and plan.in_worktrees:
            await owner.drop_runner()  # the tasks' worktrees were made from this one, so they go first
            goals = store.history(owner.folder)
        removed = await asyncio.to_thread(
            removing.remove, store.state, worktree, goals, calls, keys, purging=purges
        )
    if not purges:
        await prune_checkpoints(owner.host, worktree.workspace if worktree else owner.folder)
        return removed
    await owner.drop_runner()
    replacing.drop_offer(owner)
    # `history` shows the goals of removed worktrees as this folder's own.
    gone = [each for each in all_worktrees(store.state, removed=True) if each.removed]
    gone = [each for each in gone if owner.folder in (each.workspace, each.folder)]
    for folder in {owner.folder, *(each.folder for each in gone)}:
        store.purge(folder)
        await asyncio.to_thread(purge, store.state, folder)
        await asyncio.to_thread(purge_pages, store.state, folder)
    for each in gone:
        each.forget()
    owner.host.goal_changed(owner.folder, None)
    return f"This folder's goals and checkpoints are deleted. {removed}".rstrip()


async def wait(owner: Owner, request: Request) -> None:
    wanted = arguments.wait(request.text)
    if wanted.seconds:
        event = events.WaitFor(f"Waiting for {format_duration(wanted.seconds)}.", seconds=wanted.seconds)
    elif wanted.command:
        event = events.WaitFor(
            f"Waiting until `{one_line(wanted.command)}` succeeds.", command=wanted.command
        )
    elif wanted.pid and (process := identify(wanted.pid)):
        why = f": {one_line(wanted.reason)}" if wanted.reason else "."
        event = events.WaitFor(f"Waiting for process {wanted.pid} to exit{why}", process)
    else:
        raise GoalwardError(f"No process {wanted.pid} is running, so there is nothing to wait for.")
    await owner.command(event)


async def subgoal(owner: Owner, request: Request) -> str:
    runner = owner.require_runner()
    if (plan := plan_of(runner.goal)) and plan.in_worktrees and plan.jobs:
        raise GoalwardError(
            f"Several tasks run at once. To ask more of one, add a box under it in {plan.name}."
        )
    if plan and not plan.jobs:
        raise GoalwardError(f"No task is in hand. To ask for more, add a task to {plan.name}, and resume.")
    subgoals = list(runner.goal.spec.subgoals)
    match arguments.subgoal(request.text):
        case "add", text:
            subgoals += [] if text in subgoals else [text]
        case "remove", number if 1 <= int(number) <= len(subgoals):
            del subgoals[int(number) - 1]
        case "remove", number:
            raise GoalwardError(f"There is no subgoal {number}. The goal has {len(subgoals) or 'none'}.")
        case _:
            subgoals = []
    spec = replace(runner.goal.spec, subgoals=tuple(subgoals))
    require_size(spec)
    await owner.command(events.Specified(spec))
    unjudged = (
        ""
        if runner.goal.policy.judged or not subgoals
        else "\nThere is no judge, so only the agent reads them."
    )
    return subgoal_list(runner.goal) + unjudged


async def say(owner: Owner, request: Request) -> str:
    text = request.text.strip()
    if not text:
        raise GoalwardError("Usage: say TEXT")
    if len(text.encode(errors="replace")) > MAX_GOAL_BYTES:
        raise GoalwardError("The message is over 64 KB. Put it in a file and name the file.")
    runner, event = owner.require_runner(), events.Say(text, request.conversation)
    plan = plan_of(runner.goal)
    waiting, jobs = addressed(plan, event) if plan else ((), ())
    tasks, in_hand = listed([task.id for task in waiting]), listed([job.id for job in jobs])
    await owner.command(event)
    if isinstance(runner.goal.status, Paused):
        reader = f"Task {tasks}" if tasks else "The agent"
        return f"The goal is paused. {reader} gets your message when you resume."
    if tasks:
        after = f", after task {plan.in_folder.id}" if plan and plan.in_folder else ""
        return f"Task {tasks} goes on with your message{after}."
    return f"The agent gets your message next{f', in task {in_hand}' if in_hand else ''}."


async def answer(owner: Owner, request: Request) -> Said:
    runner = owner.require_runner()
    choice, named = arguments.answer(request.text)
    plan = plan_of(runner.goal)
    if (
        plan
        and runner.goal.running
        and not runner.goal.questions
        and any(task.questions for task in plan.tasks)
    ):
        raise GoalwardError("That task is set aside. Its questions come back once no other task can run.")
    choice = as_meant(runner.goal, choice, named)
    questions = select(runner.goal, choice, named)
    asking = runner.asking(questions[0])
    await project.keep_answer(owner, questions, choice)
    in_review = isinstance(runner.goal.status, Review) and runner.goal.work is None
    drift = await look_for_drift(runner.goal, runner.checkpoints) if in_review else None
    if choice == "mine":
        await asking.checkpoints.use(lambda ledger: ledger.claim(frozenset(questions[0].subject)))
    event = events.Answer(choice, tuple(question.id for question in questions), drift)
    report = (
        await rollback.revert(owner, asking, request, questions[0].subject) if choice == "revert" else None
    )
    if questions[0].kind == "taken":
        report = await rollback.give_back(owner, asking, request) if choice == "restore" else None
        await asking.checkpoints.use(lambda ledger: ledger.forget_taken())
    try:
        await owner.command(event)
    except GoalwardError as error:
        # Record the answer anyway, although the loop cannot go on from here.
        runner.post(replace(event, halt=error.message))
    return report


def _posting(event: events.Event) -> Callable[[Owner, Request], Awaitable[None]]:
    return lambda owner, _: owner.command(event)


HANDLERS: dict[str, Callable[[Owner, Request], Awaitable[Said]]] = {
    "set": set_goal,
    "draft": set_goal,
    "replace": replace_goal,
    "back": replacing.back,
    "init": project.init,
    "trust": project.trust,
    "apply": apply_edits,
    "pause": _posting(events.Pause()),
    "resume": resume,
    "stop": stop,
    "clear": clear,
    "merge": merging.merge,
    "wait": wait,
    "unwait": _posting(events.Unwait()),
    "subgoal": subgoal,
    "say": say,
    "answer": answer,
    "rollback": rollback.rollback,
}
