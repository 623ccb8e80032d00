"""The steps that a plan takes in its own folder: between tasks, and for a task that works there."""

import asyncio
import os
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from msgspec import Struct

from goalward.assess import stages
from goalward.assess.guards import inspect_counts
from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.goal import effects
from goalward.goal.assessment import Terms, describe_failure
from goalward.goal.errors import GoalwardError
from goalward.goal.events import Delivered, Result
from goalward.goal.measure.figures import Measurement, gain
from goalward.goal.records import replace
from goalward.goal.state import Assessment, Goal, Turn
from goalward.goal.text import listed, one_line
from goalward.plans import events
from goalward.plans.file.fields import read_fields
from goalward.plans.run import Brief, Job, PlanRun, TaskState, job_id
from goalward.plans.schedule import brief_of, next_tasks
from goalward.processes.tree import end_processes
from goalward.runner.authorship import Authorship
from goalward.runner.checkpoints import Checkpoints
from goalward.runner.committing import Commit
from goalward.runner.host import Host
from goalward.runner.plans.file import PlanFile
from goalward.runner.resources import RunResources
from goalward.runner.steps import inquiry_of
from goalward.store.goals import GoalStore
from goalward.workspace.git.commits import Committer, head_commit
from goalward.worktrees import tasks as task_worktrees
from goalward.worktrees.setup import set_up

MAX_WARNINGS = 10


def last_turn_of(store: GoalStore, run: PlanRun, key: int) -> Turn | None:
    task = run.task(key)
    return (
        next(iter(store.turns(run.whole.id, task.turns[-1], task.turns[-1])), None)
        if task and task.turns
        else None
    )


async def _lost(inquiry: stages.Inquiry, met: Measurement) -> str:
    """How a target is now missed: in every run, and by more than noise. Otherwise an empty text."""
    spec = replace(inquiry.terms.spec, measure=met.command, target=met.target)
    now = await replace(inquiry, terms=Terms(spec)).meter.again(met.start)
    is_worse = gain(now, met.now, met.start, met.wanted.direction) < 0
    if not (is_worse and replace(met, now=now).misses == len(now.samples)):
        return ""
    how = now.problem or f"is {now.number}, which misses the target of {met.target_text}"
    return f"its measure `{one_line(met.command, 80)}` {how}"


class PlanSteps(Struct, frozen=True):
    run: PlanRun  # as it was when the step began
    resources: RunResources
    checkpoints: Checkpoints
    host: Host
    file: PlanFile
    warn: Callable[[str], None]

    async def perform(self, step: events.PlanStep | effects.Deliver) -> Result:
        if isinstance(step, events.Advance):
            return await self._advance(step.step_id)
        job = self.run.in_folder
        assert job, "the rules start any other step only for a task"
        match step:
            case events.SetAside():
                return await self._set_aside(step.step_id, job)
            case events.BringBack():
                return await self._bring_back(step.step_id, job)
            case _:
                return await self._deliver(step.step_id, job)

    async def still_stands(self, job: Job) -> bool:
        """Whether the file still asks for what the task's goal was assessed on."""
        spec = job.goal.spec

        def stands(ledger: TaskLedger) -> bool:
            states = self.file.follow(ledger, self.run)
            if not any(state.key == job.key and state.status == "pending" for state in states):
                return False
            brief = brief_of(self.file.followed, job.key, self._exists)
            same = (brief.objective, brief.criteria) == (spec.objective, job.criteria)
            same = same and (brief.measure, brief.target) == (spec.measure, spec.target)
            return same and set(brief.checks) <= set(spec.checks)

        if self.run.in_worktrees:
            await self._look_if_edited()
        return await self.checkpoints.use(stands)

    async def _deliver(self, step_id: int, job: Job) -> Result:
        if not await self.still_stands(job):
            return events.TaskEdited(step_id)
        if not job.goal.commit:
            return Delivered(step_id)
        tick = (
            (self.file.path, self.file.tick_of(job.key), self.file.former_paths) if self.file.path else None
        )
        return await Commit(step_id, job.goal, self.resources, self.checkpoints, self.warn, tick).make()

    async def _advance(self, step_id: int) -> events.Advanced:
        run = self.run
        if not run.jobs:
            await self._end_jobs()
        await self._look_if_edited()
        if run.in_worktrees and run.resumed:
            await self.checkpoints.use(self._require_no_open_rollback)
        advanced = await self.checkpoints.use(lambda ledger: self._advanced(step_id, ledger))
        if advanced.briefs or run.jobs:
            return advanced
        states = {state.key: state for state in (*run.tasks, *advanced.changed)}.values()
        advanced = await self._assessed_whole(advanced, states)
        return await self.checkpoints.use(
            lambda ledger: replace(advanced, tree=ledger.tree(), net=ledger.whole_changes())
        )

    async def _look_if_edited(self) -> None:
        if self.run.resumed or not await self.checkpoints.use(lambda _: self.file.is_as_followed()):
            await self.checkpoints.look(self._goal)

    def _require_no_open_rollback(self, ledger: TaskLedger) -> None:
        folder, paths = Path(self._goal.folder), ledger.rolled_back_paths() - {self.run.name}
        if paths := Committer(folder).differing(head_commit(folder), paths) if paths else paths:
            raise GoalwardError(
                f"Tasks that run at once start from the last commit, which lacks the rollback of "
                f"{listed(sorted(paths))}. Commit that, or use `rollback undo`. Then resume."
            )

    async def _assessed_whole(
        self, advanced: events.Advanced, states: Collection[TaskState]
    ) -> events.Advanced:
        """Runs the done tasks' checks and measures, and the shared checks, on the plan's final tree."""
        goal, run = self._goal, self.run
        # What passed on this very tree is not run again, unless it ran fewer tests than it once did.
        latest = () if run.resumed or run.in_worktrees else run.latest
        passed = {each.command for each in latest if not (each.failed or inspect_counts(run.proven, [each]))}

        def done(_: TaskLedger) -> list[Brief]:
            followed = self.file.followed
            keys = [state.key for state in states if state.status == "done" and state.proof]
            return [brief_of(followed, key, self._exists) for key in sorted(followed.tasks().keys() & keys)]

        briefs = await self.checkpoints.use(done)
        checks: dict[str, int | None] = {check: each.key for each in briefs for check in each.own_checks}
        targets = {each.key: met for each in briefs if (met := self._to_measure_again(each))}
        # Run the shared checks only if no task is left. A failure may belong to a task that was not picked.
        if all(state.status == "done" or (state.status == "skipped" and not run.only) for state in states):
            given = (check for check in goal.spec.checks if check not in run.file_checks)
            checks = dict.fromkeys((*advanced.checks, *given)) | checks
        checks = {command: key for command, key in checks.items() if command not in passed}
        if not (checks or targets):
            return advanced
        inquiry, broken = inquiry_of(goal, self.resources, self.checkpoints), {}
        await self.checkpoints.begin_checks(goal, (*checks, *(met.command for met in targets.values())))
        try:
            setup = () if run.setup_is_for_tasks else goal.spec.setup
            await set_up(self.resources.state, Path(goal.folder), setup, inquiry.check)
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
            for key, met in targets.items():
                if key not in broken and (lost := await _lost(inquiry, met)):
                    broken[key] = lost
        finally:
            await self.checkpoints.end_checks(goal, look=True)
        return replace(advanced, broken=tuple(broken.items()))

    def _to_measure_again(self, brief: Brief) -> Measurement | None:
        """What met the task's target, unless the plan no longer asks for that, or this very tree met it."""
        run, task = self.run, self.run.task(brief.key)
        met = task.measured if task else None
        if not (task and met and (met.command, met.target) == (brief.measure, brief.target)):
            return None
        is_latest = not (run.resumed or run.in_worktrees) and run.whole.turn_count in task.turns
        return None if is_latest else met

    def _advanced(self, step_id: int, ledger: TaskLedger) -> events.Advanced:
        goal, run, in_hand = self._goal, self.run, {job.key for job in self.run.jobs}
        states, news = self.file.follow(ledger, run, undo=True), self.file.news
        self.file.set_boxes(ledger, states, goal.turn_count, stopping=False)
        followed = self.file.followed
        standing = [state.key for state in states if state.key in in_hand and state.status == "pending"]
        begun, states = next_tasks(followed.tasks(), states, in_hand, run.at_once - len(in_hand))
        if not run.in_folder:
            ledger.measure_from(ledger.last_step())
        before, keys = {state.key: state for state in run.tasks}, tuple(state.key for state in states)
        return events.Advanced(
            step_id,
            changed=tuple(state for state in states if state is not before.get(state.key)),
            order=None if keys == tuple(before) else keys,
            title=followed.plan.title,
            briefs=tuple(brief_of(followed, key, self._exists) for key in (*standing, *begun)),
            places=self._places(states, begun) if run.in_worktrees else (),
            checks=read_fields(followed.context_and_fields[1], self._exists).checks,
            moved_to=None if self.file.place[0] == run.whole.source else self.file.place,
            base=ledger.base,
            head=head_commit(Path(goal.folder)) if goal.commit and begun else None,
            warnings=(*news, *followed.plan.warnings[:MAX_WARNINGS]),
        )

    def _places(self, states: Sequence[TaskState], keys: list[int]) -> tuple[tuple[int, events.Place], ...]:
        whole, places = self.run.whole, []
        for task in (state for state in states if state.key in keys):
            title = f"task {task.id} {task.title}"
            worktree = task_worktrees.name(self.resources.state, Path(whole.folder), whole.id, title)
            goal_id = job_id(whole.id, worktree.top.name.rpartition("-")[2])
            places.append((task.key, events.Place(goal_id, str(worktree.folder), worktree.branch)))
        return tuple(places)

    async def _set_aside(self, step_id: int, job: Job) -> Result:
        goal, unsaved = job.goal, self._unsaved()
        await self._end_jobs()
        await self.checkpoints.look(goal)
        authorship = Authorship.during(goal, self.checkpoints, self.resources)
        if asking := await authorship.settle_work(step_id, self.file.path):
            return asking
        await self.checkpoints.look(goal)

        def set_aside(ledger: TaskLedger) -> events.TaskSetAside:
            self.file.follow(ledger, self.run)
            # A move of the plan is undone with the rest, or the file would be in both places.
            skip = self.file.path if self.file.place[0] == goal.source else None
            patch, report = ledger.set_aside(job.key, skip, goal.turn_count, unsaved)
            left = listed([f"{path} ({why})" for path, why in report.left.items()])
            warnings = [f"These changes were not set aside: {left}."] if left else []
            if goal.commit and report.changed and head_commit(Path(goal.folder)) != goal.base_commit:
                warnings.append(
                    "A commit was made while the task ran. It stays, with any of that work in it."
                )
            return events.TaskSetAside(step_id, str(patch) if patch else None, tuple(warnings))

        return await self.checkpoints.use(set_aside)

    async def _bring_back(self, step_id: int, job: Job) -> events.TaskRestored:
        goal, unsaved = job.goal, self._unsaved()
        await self.checkpoints.look(goal)
        report = await self.checkpoints.use(
            lambda ledger: ledger.bring_back(job.key, goal.turn_count, unsaved)
        )
        await self.checkpoints.look(goal)
        return events.TaskRestored(
            step_id, last_turn_of(self.host.store, self.run, job.key), tuple(report.left)
        )

    async def _end_jobs(self) -> None:
        """A task's processes end with it, as a goal's do. An editor's terminals are left to the editor."""
        if not self.checkpoints.jobs or self._goal.capabilities.lives_in_editor:
            return
        jobs = await self.resources.agent.processes()
        await asyncio.to_thread(end_processes, [job.process for job in jobs])
        await self.checkpoints.jobs_ended(self._goal)

    @property
    def _goal(self) -> Goal:
        """The goal that the folder's checkpoints are taken for: the task that works there, or
        else the plan.
        """
        return replace(self.run.in_folder.goal, work=None) if self.run.in_folder else self.run.whole

    def _unsaved(self) -> set[str]:
        return set(map(str, self.host.unsaved_files()))

    def _exists(self, path: str) -> bool:
        return os.path.lexists(Path(self._goal.folder, path))
