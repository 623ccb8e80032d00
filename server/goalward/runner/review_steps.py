"""The steps of a review: the conversation, the trial of its tests, and putting those into the workspace."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from goalward.assess import stages
from goalward.assess.copy.tree import write_over
from goalward.assess.review import ReviewerLimited, ReviewError
from goalward.assess.stages import Inquiry
from goalward.goal import effects, events
from goalward.goal.evidence import Attempt
from goalward.goal.objections import Objection, digest, standing
from goalward.goal.records import replace
from goalward.goal.state import Goal
from goalward.runner.approvals import approval_mode, boundary_of
from goalward.runner.context import RunContext
from goalward.runner.reviewer import AgentReviewer
from goalward.runner.steps import inquiry_of


async def perform_review(step: effects.ReviewStep, goal: Goal, runner: RunContext) -> events.Result:
    assessment, inquiry = goal.assessment, inquiry_of(goal, runner.resources, runner.checkpoints)
    assert assessment, "the rules start a stage only for an assessment"
    if isinstance(step, effects.PlaceTests):
        return await _place(step.step_id, goal, runner)
    try:
        perform, _ = stages.STAGES[assessment.stages[0]]
        found = await perform(_with_reviewer(inquiry, goal, runner), assessment)
    except ReviewerLimited as limit:
        return events.ReviewFailed(step.step_id, str(limit), limited=True, retry_after=limit.retry_after)
    except ReviewError as error:
        return events.ReviewFailed(step.step_id, str(error))
    if isinstance(step, effects.AskReviewer):
        return events.Reviewed(step.step_id, found.reviews, found.reviewed)
    return events.ObjectionsTried(step.step_id, found.reviews, found.findings)


def _with_reviewer(inquiry: Inquiry, goal: Goal, runner: RunContext) -> Inquiry:
    assert goal.reviewer, "these stages are needed only with a reviewer"
    resources, settings = runner.resources, runner.resources.settings

    def answered(attempt: Attempt) -> None:
        runner.logbook.attempt(attempt, None, "reviewer", aside=True)
        runner.post(events.Spent(attempt.usage))

    def is_called_off(_: Goal) -> bool:
        work = runner.own_goal.work
        return work is None or work.cancelling

    any_command = approval_mode(goal, settings.agent) == "all"
    reviewer = AgentReviewer(
        goal.reviewer,
        runner.host.make_agent,
        goal.spec.checks,
        None if any_command else settings.agent.allow + goal.consent.commands,
        settings.goals.turn_timeout,
        private=(resources.state,),
        env=resources.env,
        show=runner.show,
        asked=lambda prompt: runner.logbook.prompt(prompt, aside=True),
        answered=answered,
        called_off=lambda: runner.until(is_called_off),
    )
    return replace(inquiry, reviewer=reviewer)


async def _place(step_id: int, goal: Goal, runner: RunContext) -> events.TestsPlaced:
    """A placed test becomes the agent's work, so that it is guarded, committed and undone with that."""
    checkpoints, unsaved = runner.checkpoints, runner.host.unsaved_files()
    folder, boundary = await asyncio.to_thread(Path(goal.folder).resolve), boundary_of(goal)
    owed = [each for each in standing(goal.reviews, goal.consent.overruling) if not each.placed]
    allowed = await checkpoints.use(
        lambda ledger: [
            each
            for each in owed
            if boundary.permits(each.path)
            and ledger.watches(each.path)
            and unsaved.isdisjoint({folder / each.path, Path(goal.folder, each.path)})
        ]
    )
    written: list[str] = []
    await checkpoints.take_in(goal, lambda: written.extend(_write(folder, allowed)), written, goal.turn_count)
    changed = await checkpoints.use(lambda ledger: ledger.net_changes())
    return events.TestsPlaced(step_id, tuple(each.key for each in allowed if each.path in written), changed)


def _write(folder: Path, objections: Sequence[Objection]) -> list[str]:
    """Only where the file is still as the reviewer found it. Gives the paths."""
    written = []
    for each in objections:
        file = folder / each.path
        with suppress(OSError):
            if (
                file.resolve() == file
                and digest(file.read_bytes() if file.exists() else None) == each.replaces
            ):
                write_over(folder, {each.path: each.content.encode()})
                written.append(each.path)
    return written
