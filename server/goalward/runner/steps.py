"""The steps around a turn. Each gathers evidence and answers with one event."""

import asyncio
import hashlib
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct

from goalward.assess import guards, stages
from goalward.assess.disputed_test import disputed_test
from goalward.assess.ledger_subject import LedgerSubject
from goalward.assess.stages import Inquiry
from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.checkpoints.ledger import Ledger
from goalward.goal import effects, events
from goalward.goal.assessment import Terms
from goalward.goal.dispute import Dispute, raised_in
from goalward.goal.drift import drift_of
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import BackgroundProcess, CheckResult, Drift, FileChange, Usage
from goalward.goal.records import replace
from goalward.goal.spec import Limits
from goalward.goal.state import Assessment, Goal, Stage
from goalward.judge.case import Case
from goalward.judge.draft import draft
from goalward.ports import ModelError, NoModel, RateLimited
from goalward.processes.copies import sweep_in_background
from goalward.processes.printed import latest_output
from goalward.processes.redaction import scrubbed
from goalward.processes.tree import alive
from goalward.runner import measuring
from goalward.runner.authorship import Authorship
from goalward.runner.checkpoints import Checkpoints, is_work, violations
from goalward.runner.resources import RunResources
from goalward.workspace.facts import workspace_facts
from goalward.worktrees.setup import set_up

USER_TURN_SECONDS = 2
LAST_WORDS_SECONDS = 0.3
_BREAKS_OFF = re.compile(r"[\w,:;]")


class StepInputs(Struct, frozen=True):
    goal: Goal  # as it was when the step began
    resources: RunResources
    checkpoints: Checkpoints
    spend: Callable[[Usage], None]

    @property
    def assessment(self) -> Assessment:
        assert self.goal.assessment, "the rules start a stage only for an assessment"
        return self.goal.assessment

    @property
    def inquiry(self) -> Inquiry:
        return replace(inquiry_of(self.goal, self.resources, self.checkpoints), spend=self.spend)


def inquiry_of(goal: Goal, resources: RunResources, checkpoints: Checkpoints) -> Inquiry:
    # What a stage needs. Checks may change files, so until they have run it reads the latest snapshot, and
    # from then on the assessed tree.
    stages_left = goal.assessment.stages if goal.assessment else ()
    settled = goal.assessment and stages_left and stages_left[0] not in ("checks", "measure", "slow_checks")
    tree = goal.assessment.tree if goal.assessment and settled else ""
    return Inquiry(
        Path(goal.folder),
        lambda job: checkpoints.use(lambda ledger: job(LedgerSubject(ledger, tree or None))),
        Terms.of(goal),
        resources.settings.goals,
        resources.env,
        resources.secrets,
        resources.judge,
    )


async def perform(step: effects.Step, given: StepInputs) -> events.Result:
    match step:
        case effects.Draft():
            return await _draft(step.step_id, given)
        case effects.Prepare():
            return await _prepare(step.step_id, given)
        case effects.RunChecks():
            return await _check(step, given)
        case effects.MeasureStart():
            return await measuring.measure_start(step.step_id, given.goal, given.checkpoints, given.inquiry)
        case effects.Measure():
            return await _measure(step.step_id, given)
        case effects.MarkTree():
            return await measuring.mark(step, given.goal, given.checkpoints, given.inquiry)
        case effects.AskJudge():
            return await _judge(step.step_id, given)
        case effects.Prove():
            found, key = await _once("proof", given.inquiry, given)
            assert found.proof
            return events.Proved(step.step_id, found.proof, found.findings, key)
        case effects.WeighExpectations():
            found, key = await _once("expectations", given.inquiry, given)
            return events.Weighed(step.step_id, found.findings, key)
        case effects.Confirm():
            return await _confirm(step.step_id, given)


async def look_for_drift(goal: Goal, checkpoints: Checkpoints) -> Drift:
    """How the workspace, as it is now, differs from the tree of the goal's assessment."""
    await checkpoints.look(goal)
    return await checkpoints.use(lambda ledger: _drift(goal, ledger, (goal.assessment or Assessment()).tree))


async def _draft(step_id: int, given: StepInputs) -> events.Drafted:
    model = given.resources.judge
    if model is None:
        return events.Drafted(step_id, None, "Drafting needs a judge, and the provider is none.")
    facts = scrubbed(
        await asyncio.to_thread(workspace_facts, Path(given.goal.folder)), given.resources.secrets
    )
    try:
        return events.Drafted(step_id, await draft(model, given.goal.spec.objective, facts, given.spend))
    except RateLimited:
        raise
    except GoalwardError as error:
        return events.Drafted(step_id, None, str(error))


async def _prepare(step_id: int, given: StepInputs) -> events.Prepared:
    goal, settings, baseline = given.goal, given.resources.settings.goals, []
    known = {check.command: check for check in goal.part.known}
    sweep_in_background()
    with _checks_ending(given):
        tree = await given.checkpoints.begin_checks(goal)
        await _set_up(given)
        for command in goal.spec.checks:
            # Only a whole run of a shared check tells which failures were there at the start.
            patience = settings.check_timeout if command in goal.part.shared else settings.slow_check
            result = known.get(command) or await given.inquiry.check(
                command, min(settings.check_timeout, patience)
            )
            slow = result.outcome == "timed_out" and patience < settings.check_timeout
            baseline.append(CheckResult(command, "skipped") if slow else result)
    return events.Prepared(step_id, tuple(baseline), tree)


async def _check(step: effects.RunChecks, given: StepInputs) -> events.Checked:
    goal, checkpoints, assessment = given.goal, given.checkpoints, given.assessment
    began_with, touched = "", tuple[str, ...]()

    async def run_checks(commands: Sequence[str]) -> Sequence[CheckResult]:
        nonlocal began_with, touched
        with _checks_ending(given):
            began_with = await checkpoints.begin_checks(goal)
            await _set_up(given)  # for a team file that was trusted after the start
            ran = await given.inquiry.in_folder(commands)
            # If the last check failed, the assessment cannot pass whatever they wrote, so skip the snapshot.
            is_lost = not ran or (ran[-1].failed and ran[-1].command not in goal.part.shared)
            # Skip it too if they seem to have written nothing: the one that confirms a "done" sees the rest.
            is_moot = is_lost or (not checkpoints.jobs and await checkpoints.use(TaskLedger.seems_unchanged))
            changes = await checkpoints.end_checks(goal, look=not is_moot)
        await Authorship.during(goal, checkpoints, given.resources).settle_protected()
        touched = changes.touched if changes and checkpoints.jobs else ()
        return ran

    found = await stages.checks(replace(given.inquiry, skip=step.skip, run_checks=run_checks), assessment)
    drift, changed = await checkpoints.use(
        lambda ledger: (_drift(goal, ledger, assessment.tree or began_with, touched), _changed(goal, ledger))
    )
    results = (found.checks, found.findings, drift, changed, found.tests_changed)
    return events.Checked(
        step.step_id, *results, has_jobs=checkpoints.jobs, dispute=await _dispute(given, found)
    )


async def _dispute(given: StepInputs, found: Assessment) -> Dispute | None:
    """The test that the agent's reply disputes, if any. There is no dispute while the checks pass."""
    turn, failing = given.goal.last_turn, [check for check in found.checks if check.holds_up]
    if not (turn and failing and (words := raised_in(turn.reply))):
        return None
    return await given.inquiry.reading(lambda subject: disputed_test(words, subject, failing))


async def _measure(step_id: int, given: StepInputs) -> events.Measured:
    goal, assessment, inquiry = given.goal, given.assessment, given.inquiry
    found, began_with = await measuring.as_a_check(
        goal, given.checkpoints, (inquiry.meter.command,), lambda: stages.measure(inquiry, assessment)
    )
    assert found.measurement
    # No snapshot followed failing checks, so compare with the tree that the measure began with. Files that it
    # is known to write count as outputs at once, which saves a second run.
    tree = began_with if any(check.failed for check in assessment.checks) else assessment.tree
    known = replace(goal, assessment=replace(assessment, rewritten=(*assessment.rewritten, *goal.outputs)))
    drift, step = await given.checkpoints.use(
        lambda ledger: (_drift(known, ledger, tree), ledger.last_step())
    )
    return events.Measured(step_id, found.measurement, drift, step, given.checkpoints.jobs)


async def _once(stage: Stage, inquiry: Inquiry, given: StepInputs) -> tuple[Assessment, str]:
    """Runs a slow or paid stage, unless its result is kept. Also gives the key to keep it under."""
    goal, assessment = given.goal, given.assessment
    outcomes = [(check.command, check.outcome, check.tests_run) for check in assessment.checks]
    facts: list[object] = [assessment.tree, goal.part.step, outcomes, assessment.findings]
    facts += [inquiry.terms.strict, replace(goal.spec, limits=Limits())]
    if stage != "proof":  # the judge also reads the turn
        facts += [goal.turn_count, goal.last_turn and goal.last_turn.reply, assessment.proof]
    key = hashlib.sha256(ascii(facts).encode()).hexdigest()[:16]
    for kept in goal.kept:
        # Do not reuse a verdict other than `done`, such as a wait whose moment has passed, or a proof that
        # was obstructed, perhaps by a missing service or a timeout.
        waited = kept.verdict and kept.verdict.verdict != "done"
        passing = (kept.proof and kept.proof.obstructed) if stage == "proof" else waited
        if (kept.stage, kept.key) == (stage, key) and not passing:
            return replace(assessment, proof=kept.proof, findings=kept.findings, verdict=kept.verdict), key
    return await stages.STAGES[stage][0](inquiry, assessment), key


@contextmanager
def _checks_ending(given: StepInputs) -> Iterator[None]:
    """However the checks end, what changes from then on is not theirs."""
    try:
        yield
    finally:
        given.checkpoints.end_checks(given.goal, look=False).add_done_callback(
            lambda done: done.cancelled() or done.exception()
        )


async def _set_up(given: StepInputs) -> None:
    await set_up(given.resources.state, Path(given.goal.folder), given.goal.spec.setup, given.inquiry.check)


def _drift(goal: Goal, ledger: TaskLedger, began_with: str, touched: Sequence[str] = ()) -> Drift:
    """How the workspace differs from the tree `began_with`.

    A source file that was `touched` counts even if it looks the same, since a job may have changed it and put
    it back.
    """

    def is_source(path: str) -> bool:
        return guards.concerns(path, goal.spec.commands)

    tree, assessment, outside = ledger.tree(), goal.assessment or Assessment(), violations(goal, ledger)
    if tree == began_with and not touched:
        return Drift(tree, rewritten=assessment.rewritten, violations=outside)
    if not ledger.holds(began_with):
        return Drift(tree, moved=(".",), violations=outside)
    changes = ledger.files(since=began_with, everyone=True)
    unseen = sorted(filter(is_source, set(touched) - {file.path for file in changes}))
    changes += tuple(FileChange(path, "modified", author="check") for path in unseen)
    drift = drift_of(assessment, tree, changes, ledger.files(everyone=True), is_source)
    return replace(drift, violations=outside, changed=ledger.net_changes())


def _changed(goal: Goal, ledger: Ledger) -> bool:
    since = goal.failed_tree if goal.failed_tree and ledger.holds(goal.failed_tree) else None
    return any(is_work(goal, file) for file in ledger.files(since=since, everyone=True))


async def _confirm(step_id: int, given: StepInputs) -> events.Confirmed:
    while await given.resources.agent.user_is_next():  # noqa: ASYNC110 (their turn cancels this step)
        await asyncio.sleep(USER_TURN_SECONDS)
    return events.Confirmed(step_id, await look_for_drift(given.goal, given.checkpoints))


async def _judge(step_id: int, given: StepInputs) -> events.Result:
    goal, turn = given.goal, given.goal.last_turn
    assert turn, "the rules ask for a verdict only on a turn"
    # the rest of the reply may be on its way, and would cost a second call
    if _BREAKS_OFF.search(turn.reply[-1:]):
        await asyncio.sleep(min(LAST_WORDS_SECONDS, turn.ended_at + LAST_WORDS_SECONDS - time.time()))
    processes = await _processes(given)
    running = {background.process for background in processes}
    case = Case(
        spec=goal.spec,
        turn_files=turn.files,
        tool_calls=turn.tool_calls,
        reply=turn.reply,
        evidence=turn.claim,
        earlier=goal.earlier,
        processes=processes,
        watches=tuple(watch for watch in goal.watches if watch.process in running),
        now=time.time(),
        wrong_tests=tuple(filter(None, goal.consent.wrong_tests)),
        right_tests=tuple(filter(None, goal.consent.right_tests)),
        tasks_done=goal.part.done_before,
    )
    try:
        found, key = await _once("judge", replace(given.inquiry, turn=case), given)
    except RateLimited:
        raise
    except ModelError as error:
        return events.JudgeFailed(step_id, error.message, error.permanent, absent=isinstance(error, NoModel))
    assert found.verdict
    return events.Judged(step_id, found.verdict, tuple(filter(alive, running)), key)


async def _processes(given: StepInputs) -> tuple[BackgroundProcess, ...]:
    if not given.checkpoints.jobs:
        return ()
    logs = {watch.process: Path(watch.log_file) for watch in given.goal.watches if watch.log_file}
    processes = []
    for background in await given.resources.agent.processes():
        if log := logs.get(background.process):
            output = await asyncio.to_thread(latest_output, log, given.resources.secrets)
            background = replace(background, output=output)
        processes.append(background)
    return tuple(processes)
