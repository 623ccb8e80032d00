"""The steps around a turn. Each gathers evidence and answers with one event."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from goalward.checkpoints.ledger import Ledger
from goalward.goal import effects, events
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import BackgroundProcess, CheckResult, Finding, Usage
from goalward.goal.state import Goal
from goalward.judge.ask import judge
from goalward.judge.case import Case
from goalward.judge.draft import draft
from goalward.ports import ModelError
from goalward.processes.printed import latest_output
from goalward.processes.tree import alive
from goalward.proof import guards
from goalward.proof.checks import run_check
from goalward.runner.checkpoints import Checkpoints
from goalward.runner.redaction import scrubbed
from goalward.runner.resources import RunResources
from goalward.workspace.facts import workspace_facts

MAX_GUARD_READ_BYTES = 2 * 1024 * 1024


class Steps:
    def __init__(
        self, goal: Goal, resources: RunResources, checkpoints: Checkpoints, spend: Callable[[Usage], None]
    ) -> None:
        self._goal = goal
        self._folder = Path(goal.folder)
        self._resources = resources
        self._checkpoints = checkpoints
        self._spend = spend

    async def perform(self, step: effects.Step) -> events.Result:
        match step:
            case effects.Draft():
                return await self._draft(step.step_id)
            case effects.Prepare():
                return await self._prepare(step.step_id)
            case effects.RunChecks():
                return await self._check(step)
            case effects.AskJudge():
                return await self._judge(step.step_id)

    async def _draft(self, step_id: int) -> events.Drafted:
        if self._resources.judge is None:
            return events.Drafted(step_id, None, "Drafting needs a judge, and the provider is none.")
        facts = scrubbed(await asyncio.to_thread(workspace_facts, self._folder), self._resources.secrets)
        try:
            return events.Drafted(
                step_id, await draft(self._resources.judge, self._goal.spec.objective, facts, self._spend)
            )
        except GoalwardError as error:
            return events.Drafted(step_id, None, str(error))

    async def _prepare(self, step_id: int) -> events.Prepared:
        await self._checkpoints.start(self._goal)
        settings = self._resources.settings.goals
        baseline = []
        for command in self._goal.spec.checks:
            result = await self._run(command, min(settings.check_timeout, settings.slow_check))
            slow = result.outcome == "timed_out" and settings.slow_check < settings.check_timeout
            baseline.append(CheckResult(command, "skipped") if slow else result)
        return events.Prepared(step_id, tuple(baseline))

    async def _check(self, step: effects.RunChecks) -> events.Checked:
        goal = self._goal
        earlier = {check.command: check for check in goal.last_turn.checks} if goal.last_turn else {}
        results = []
        for command in goal.spec.checks:
            if command not in step.skip:
                results.append(await self._run(command, self._resources.settings.goals.check_timeout))
            else:
                results.append(
                    earlier[command] if goal.pending.slow_checks else CheckResult(command, "skipped")
                )
        findings = await self._checkpoints.use(self._inspect)
        return events.Checked(
            step.step_id, tuple(results), findings + guards.inspect_counts(goal.baseline or (), results)
        )

    async def _run(self, command: str, seconds: float) -> CheckResult:
        return await run_check(
            command, self._folder, timeout=seconds, env=self._resources.env, secrets=self._resources.secrets
        )

    def _inspect(self, ledger: Ledger) -> tuple[Finding, ...]:
        checks = self._goal.spec.checks
        paths = [file.path for file in ledger.files() if guards.concerns(file.path, checks)]
        return guards.inspect_changes(ledger.versions(paths), checks, self._read) if paths else ()

    def _read(self, path: str) -> bytes | None:
        file = self._folder / path
        try:
            return (
                file.read_bytes() if file.is_file() and file.stat().st_size <= MAX_GUARD_READ_BYTES else None
            )
        except (OSError, ValueError):
            return None

    async def _judge(self, step_id: int) -> events.Result:
        goal, turn, settings = self._goal, self._goal.last_turn, self._resources.settings.goals
        assert turn and self._resources.judge, "the rules ask for a verdict only on a turn, and with a judge"
        (files, diff), processes = await asyncio.gather(
            self._checkpoints.use(
                lambda ledger: (ledger.files(), ledger.diff(limit=settings.evidence_chars))
            ),
            self._processes(),
        )
        passing = {check.outcome for check in turn.checks} - {"skipped"} == {"passed"}
        checked_state = self._checkpoints.use(Ledger.state) if passing else None
        running = {background.process for background in processes}
        case = Case(
            spec=goal.spec,
            checks=turn.checks,
            findings=turn.findings,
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
        )
        try:
            verdict = await judge(
                self._resources.judge,
                scrubbed(case, self._resources.secrets),
                evidence_chars=settings.evidence_chars,
                retry_delay=settings.retry_delay,
                spend=self._spend,
            )
        except ModelError as error:
            return events.JudgeFailed(step_id, str(error), error.permanent)
        edited = False
        if checked_state and verdict.verdict == "done" and not verdict.unmet:
            edited = await checked_state != await self._checkpoints.use(Ledger.state)
        return events.Judged(step_id, verdict, tuple(filter(alive, running)), edited)

    async def _processes(self) -> tuple[BackgroundProcess, ...]:
        logs = {watch.process: Path(watch.log_file) for watch in self._goal.watches if watch.log_file}
        processes = []
        for background in await self._resources.agent.processes():
            if log := logs.get(background.process):
                output = await asyncio.to_thread(latest_output, log, self._resources.secrets)
                background = replace(background, output=output)
            processes.append(background)
        return tuple(processes)
