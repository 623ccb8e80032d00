"""The steps between a plan's tasks, and the last stage of work that is proven."""

import asyncio
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

from goalward.assess import stages
from goalward.assess.guards import inspect_counts
from goalward.checkpoints.tasks import TaskLedger
from goalward.goal import effects, events
from goalward.goal.assessment import Terms, describe_failure
from goalward.goal.plans.run import Current, PlanRun, TaskState
from goalward.goal.state import Assessment, Goal
from goalward.goal.text import listed
from goalward.plans.file.fields import read_fields
from goalward.plans.schedule import brief_of, next_task
from goalward.processes.tree import end_processes
from goalward.runner.authorship import Authorship
from goalward.runner.checkpoints import Checkpoints
from goalward.runner.committing import Commit
from goalward.runner.host import Host
from goalward.runner.plan_file import PlanFile
from goalward.runner.resources import RunResources
from goalward.runner.steps import inquiry_of
from goalward.workspace.git.commits import head_commit

MAX_WARNINGS = 10


@dataclass(frozen=True)
class PlanSteps:
    goal: Goal  # as it was when the step began
    resources: RunResources
    checkpoints: Checkpoints
    host: Host
    file: PlanFile
    warn: Callable[[str], None]

    async def perform(self, step: effects.PlanStep | effects.Deliver) -> events.Result:
        match step:
            case effects.Advance():
                return await self._advance(step.step_id)
            case effects.SetAside():
                return await self._set_aside(step.step_id)
            case effects.BringBack():
                return await self._bring_back(step.step_id)
            case effects.Deliver():
                return await self._deliver(step.step_id)

    async def _deliver(self, step_id: int) -> events.Result:
        """Unless the user has changed the task meanwhile."""
        goal, key, mentioned = self.goal, self._current.key, self._mentioned()

        def still_stands(ledger: TaskLedger) -> bool:
            state = next(
                (each for each in self.file.follow(ledger, goal, mentioned) if each.key == key), None
            )
            if state is None or state.status != "pending":
                return False
            brief = brief_of(self.file.followed, key, self._exists)
            same = (brief.objective, brief.criteria) == (goal.spec.objective, self._current.criteria)
            return same and set(brief.checks) <= set(goal.spec.checks)

        if not await self.checkpoints.use(still_stands):
            return events.TaskEdited(step_id)
        if not goal.commit:
            return events.Delivered(step_id)
        tick = (self.file.path, self.file.tick_of(key), self.file.former_paths) if self.file.path else None
        return await Commit(step_id, goal, self.resources, self.checkpoints, self.warn, tick).make()

    async def _advance(self, step_id: int) -> events.Advanced:
        goal, run, mentioned = self.goal, self._run, self._mentioned()
        if run.current is None:
            await self._end_jobs()
        if run.resumed or not await self.checkpoints.use(lambda _: self.file.is_as_followed()):
            await self.checkpoints.look(goal)

        advanced = await self.checkpoints.use(lambda ledger: self._advanced(step_id, ledger, mentioned))
        if advanced.brief:
            return advanced
        states = {state.key: state for state in (*run.tasks, *advanced.changed)}.values()
        shared = await self.checkpoints.use(
            lambda _: read_fields(self.file.followed.context_and_fields[1], self._exists).checks
        )
        advanced = await self._assessed_whole(replace(advanced, checks=shared), states)
        return await self.checkpoints.use(
            lambda ledger: replace(advanced, tree=ledger.tree(), net=ledger.whole_changes())
        )

    async def _assessed_whole(
        self, advanced: events.Advanced, states: Collection[TaskState]
    ) -> events.Advanced:
        """On the tree that the plan leaves: the done tasks' own checks, and the checks for all tasks."""
        goal, run = self.goal, self._run
        # What passed on this very tree is not run again, unless it ran fewer tests than it once did.
        passed = {
            each.command for each in run.passed if not (run.resumed or inspect_counts(run.proven, [each]))
        }

        def owners(_: TaskLedger) -> dict[str, int | None]:
            followed = self.file.followed
            keys = [state.key for state in states if state.status == "done" and state.proof]
            briefs = (brief_of(followed, key, self._exists) for key in sorted(followed.tasks().keys() & keys))
            return {check: each.key for each in briefs for check in each.own_checks}

        checks = await self.checkpoints.use(owners)
        if all(state.status in ("done", "skipped") for state in states):
            given = (check for check in goal.spec.checks if check not in run.file_checks)
            checks = dict.fromkeys((*advanced.checks, *given)) | checks
        if not (checks := {command: key for command, key in checks.items() if command not in passed}):
            return advanced
        inquiry, broken = inquiry_of(goal, self.resources, self.checkpoints), {}
        await self.checkpoints.begin_checks(goal, tuple(checks))
        try:
            for command, key in checks.items():
                terms = Terms(replace(goal.spec, checks=(command,)), baseline=run.proven)
                found = await stages.checks(replace(inquiry, terms=terms), Assessment())
                [check] = found.checks
                if key is None:
                    advanced = replace(
                        advanced, failing=advanced.failing or (check if check.failed else None)
                    )
                elif check.failed:
                    broken[key] = f"its {describe_failure(check)}"
                elif found.findings:
                    broken[key] = f"fewer of its tests run. {found.findings[0].message}".rstrip(".")
        finally:
            await self.checkpoints.end_checks(goal, look=True)
        return replace(advanced, broken=tuple(broken.items()))

    def _advanced(self, step_id: int, ledger: TaskLedger, mentioned: bool) -> events.Advanced:
        goal, run = self.goal, self._run
        states, news = self.file.follow(ledger, goal, mentioned), self.file.news
        self.file.set_boxes(ledger, states, goal.turn_count, stopping=False)
        followed, in_hand = self.file.followed, run.current and run.current.key
        key = next(
            (state.key for state in states if state.key == in_hand and state.status == "pending"), None
        )
        if key is None:
            key, states = next_task(followed.tasks(), states)
            ledger.measure_from(ledger.last_step())
        before, keys = {state.key: state for state in run.tasks}, tuple(state.key for state in states)
        return events.Advanced(
            step_id,
            changed=tuple(state for state in states if state is not before.get(state.key)),
            order=None if keys == tuple(before) else keys,
            title=followed.plan.title,
            brief=None if key is None else brief_of(followed, key, self._exists),
            base=ledger.base,
            head=head_commit(Path(goal.folder)) if goal.commit else None,
            warnings=(*news, *followed.plan.warnings[:MAX_WARNINGS]),
        )

    async def _set_aside(self, step_id: int) -> events.Result:
        goal, key, unsaved, mentioned = self.goal, self._current.key, self._unsaved(), self._mentioned()
        await self._end_jobs()
        await self.checkpoints.look(goal)
        authorship = Authorship.during(goal, self.checkpoints, self.resources)
        if asking := await authorship.settle_work(step_id, self.file.path):
            return asking
        await self.checkpoints.look(goal)

        def set_aside(ledger: TaskLedger) -> events.TaskSetAside:
            self.file.follow(ledger, goal, mentioned)
            # A move of the plan is undone with the rest, or the file would be in both places.
            moved = self.file.place[0] != goal.source
            patch, report = ledger.set_aside(key, None if moved else self.file.path, goal.turn_count, unsaved)
            left = listed([f"{path} ({why})" for path, why in report.left.items()])
            warnings = [f"These changes were not set aside: {left}."] if left else []
            if goal.commit and report.changed and head_commit(Path(goal.folder)) != self._current.head:
                warnings.append("A commit made while it ran stays, with whatever of its work that holds.")
            return events.TaskSetAside(step_id, str(patch) if patch else None, tuple(warnings))

        return await self.checkpoints.use(set_aside)

    async def _bring_back(self, step_id: int) -> events.TaskRestored:
        goal, task, unsaved = self.goal, self._run.current_task, self._unsaved()
        assert task, "only a task of the plan is taken up"
        await self.checkpoints.look(goal)
        report = await self.checkpoints.use(
            lambda ledger: ledger.bring_back(task.key, goal.turn_count, unsaved)
        )
        await self.checkpoints.look(goal)
        turn = self.host.store.turns(goal.id, task.turns[-1], task.turns[-1]) if task.turns else []
        return events.TaskRestored(step_id, turn[0] if turn else None, tuple(report.left))

    async def _end_jobs(self) -> None:
        """A task's processes end with it, as a goal's do. An editor's terminals are left to the editor."""
        if not self.checkpoints.jobs or self.goal.capabilities.lives_in_editor:
            return
        jobs = await self.resources.agent.processes()
        await asyncio.to_thread(end_processes, [job.process for job in jobs])
        await self.checkpoints.jobs_ended(self.goal)

    def _mentioned(self) -> bool:
        """For a file that no checkpoint watches."""
        run, name = self._run, Path(self.goal.source or "").name
        turns = self.host.store.turns(self.goal.id, run.current.first_turn) if run.current else []
        calls = (call for turn in turns for call in turn.tool_calls if call.kind != "read")
        return not run.resumed and any(name in " ".join((*call.paths, call.command or "")) for call in calls)

    @property
    def _run(self) -> PlanRun:
        assert self.goal.plan
        return self.goal.plan

    @property
    def _current(self) -> Current:
        assert self._run.current, "the rules start this step only for a task"
        return self._run.current

    def _unsaved(self) -> set[str]:
        return set(map(str, self.host.unsaved_files()))

    def _exists(self, path: str) -> bool:
        return os.path.lexists(Path(self.goal.folder, path))
