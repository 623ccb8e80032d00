"""The steps around a turn. Each gathers evidence and answers with one event."""

import asyncio
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from goalward.assess import clearing, guards
from goalward.assess.checks import run_check
from goalward.checkpoints.ledger import Ledger
from goalward.goal import effects, events
from goalward.goal.drift import drift_of
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import BackgroundProcess, CheckResult, Drift, FileChange, Usage
from goalward.goal.state import Assessment, Goal
from goalward.judge.ask import judge
from goalward.judge.case import Case
from goalward.judge.draft import draft
from goalward.ports import ModelError, RateLimited
from goalward.processes.printed import latest_output
from goalward.processes.tree import alive
from goalward.runner import proving
from goalward.runner.checkpoints import Checkpoints, is_work, violations
from goalward.runner.inspection import inspect, tests_changed
from goalward.runner.redaction import scrubbed
from goalward.runner.resources import RunResources
from goalward.runner.setup import set_up
from goalward.runner.snapshot_text import reader
from goalward.workspace.facts import workspace_facts

USER_TURN_SECONDS = 2


@dataclass(frozen=True)
class StepInputs:
    goal: Goal  # as it was when the step began
    resources: RunResources
    checkpoints: Checkpoints
    spend: Callable[[Usage], None]

    @property
    def assessment(self) -> Assessment:
        assert self.goal.assessment, "the rules start a stage only for an assessment"
        return self.goal.assessment


async def perform(step: effects.Step, given: StepInputs) -> events.Result:
    match step:
        case effects.Draft():
            return await _draft(step.step_id, given)
        case effects.Prepare():
            return await _prepare(step.step_id, given)
        case effects.RunChecks():
            return await _check(step, given)
        case effects.AskJudge():
            return await _judge(step.step_id, given)
        case effects.Prove():
            return await proving.prove_work(step.step_id, given.goal, given.resources, given.checkpoints)
        case effects.WeighExpectations():
            return await proving.weigh(
                step.step_id, given.goal, given.resources, given.checkpoints, given.spend
            )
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
    with _checks_ending(given):
        tree = await given.checkpoints.begin_checks(goal)
        await _set_up(given)
        for command in goal.spec.checks:
            result = await _run(given, command, min(settings.check_timeout, settings.slow_check))
            slow = result.outcome == "timed_out" and settings.slow_check < settings.check_timeout
            baseline.append(CheckResult(command, "skipped") if slow else result)
    return events.Prepared(step_id, tuple(baseline), tree)


async def _check(step: effects.RunChecks, given: StepInputs) -> events.Checked:
    goal, checkpoints, assessment = given.goal, given.checkpoints, given.assessment
    earlier = {check.command: check for check in assessment.checks}
    results, ran = [], []
    with _checks_ending(given):
        began_with = await checkpoints.begin_checks(goal)
        await _set_up(given)  # for a team file that was trusted after the start
        for command in goal.spec.checks:
            if command not in step.skip:
                ran.append(await _run(given, command, given.resources.settings.goals.check_timeout))
            results.append(
                earlier.get(command, CheckResult(command, "skipped")) if command in step.skip else ran[-1]
            )
        # If the last one failed, nothing that they wrote can make this assessment pass.
        changes = await checkpoints.end_checks(goal, look=bool(ran) and not ran[-1].failed)

    def finish(ledger: Ledger) -> events.Checked:
        touched = changes.touched if changes and checkpoints.jobs else ()
        drift = _drift(goal, ledger, assessment.tree or began_with, touched)
        findings = inspect(goal, ledger)
        findings += guards.inspect_counts(goal.baseline or (), results, findings)
        findings = clearing.as_configured(findings, Path(goal.folder), goal.spec, goal.policy.review)
        return events.Checked(
            step.step_id, tuple(results), findings, drift, _changed(goal, ledger), tests_changed(ledger)
        )

    return await checkpoints.use(finish)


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
    goal, seconds = given.goal, given.resources.settings.goals.check_timeout
    await set_up(
        given.resources.state,
        Path(goal.folder),
        goal.spec.setup,
        lambda command: _run(given, command, seconds),
    )


async def _run(given: StepInputs, command: str, seconds: float) -> CheckResult:
    resources = given.resources
    return await run_check(
        command, Path(given.goal.folder), timeout=seconds, env=resources.env, secrets=resources.secrets
    )


def _drift(goal: Goal, ledger: Ledger, began_with: str, touched: Sequence[str] = ()) -> Drift:
    """A job may have changed a source file that it `touched`, and put it back before anyone looked."""

    def is_source(path: str) -> bool:
        return guards.concerns(path, goal.spec.checks)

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
    goal, resources, assessment = given.goal, given.resources, given.assessment
    turn, settings = goal.last_turn, resources.settings.goals
    assert turn and resources.judge, "the rules ask for a verdict only on a turn, and with a judge"
    (files, diff), processes = await asyncio.gather(
        given.checkpoints.use(
            lambda ledger: (
                ledger.files(everyone=True),
                ledger.diff(limit=settings.evidence_chars, everyone=True),
            )
        ),
        _processes(given),
    )
    running = {background.process for background in processes}
    case = Case(
        spec=goal.spec,
        checks=assessment.checks,
        findings=assessment.findings,
        files=files,
        turn_files=turn.files,
        diff=diff,
        tool_calls=turn.tool_calls,
        reply=turn.reply,
        evidence=turn.claim,
        earlier=goal.earlier,
        processes=processes,
        watches=tuple(watch for watch in goal.watches if watch.process in running),
        now=time.time(),
        accepted=len(goal.consent.findings),
        proof=assessment.proof.facts if assessment.proof and assessment.checks else (),
    )
    try:
        verdict = await judge(
            resources.judge,
            scrubbed(case, resources.secrets),
            read=reader(given.checkpoints, Path(goal.folder), assessment.tree or None, resources.secrets),
            evidence_chars=settings.evidence_chars,
            retry_delay=settings.retry_delay,
            spend=given.spend,
        )
    except RateLimited:
        raise
    except ModelError as error:
        return events.JudgeFailed(step_id, str(error), error.permanent)
    return events.Judged(step_id, verdict, tuple(filter(alive, running)))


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
