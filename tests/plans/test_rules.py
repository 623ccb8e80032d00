"""A plan's rules under seeded random orders of commands and results."""

from collections import Counter, defaultdict

import pytest

from goalward.goal import effects, events
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import CheckResult
from goalward.goal.records import replace
from goalward.goal.spec import Limits
from goalward.goal.state import Active, Pending, Waiting
from goalward.plans import events as plans
from goalward.plans.rules import apply
from goalward.plans.run import Brief, PlanRun, TaskState, as_goal
from tests.support.world import World, explore

TASKS = tuple(TaskState(key, str(key), f"Task {key}") for key in (1, 2, 3))


class OneAtATime(World):
    """The plan must keep every promise that a goal does, as commands and views see it."""

    at_once = 1

    def begun(self, goal):
        whole = replace(goal, baseline=(), pending=Pending())
        return as_goal(PlanRun(whole, "PLAN.md", TASKS, at_once=self.at_once))

    def post(self, event):
        super().post(plans.Restored(event, ()) if isinstance(event, events.RolledBack) else event)

    def check(self, before, event):
        super().check(before, event)
        if self.newly_proven(before, event):
            self.check_met(before, before)

    def newly_proven(self, before, event):
        goal = self.goal
        assert len({question.id for question in goal.questions}) == len(goal.questions)
        assert goal.questions or goal.status.kind != "review", "in review with nothing to answer"
        proven = [{task.key for task in each.plan.tasks if task.proof} for each in (before, goal)]
        newly = proven[1] - proven[0]
        assert not newly or (
            isinstance(event, events.Delivered) and newly <= {j.key for j in before.plan.jobs}
        )
        return newly

    def check_done(self, before, goal, event):
        assert {task.status for task in goal.plan.tasks} == {"done"} and not goal.plan.jobs
        assert isinstance(event, plans.Advanced) and not (event.broken or event.failing)

    def result(self, effect):
        pick = self.random
        match effect:
            case plans.SetAside(step_id) if self.at_once == 1 and self.needs_claim():
                return events.ClaimNeeded(step_id, "Which are yours?", 1)
            case effects.Deliver(step_id) if pick.random() < 0.07:
                return plans.TaskEdited(step_id)
            case plans.Advance(step_id) if pick.random() < 0.99:
                return self.advanced(step_id)
            case plans.Advance(step_id):
                return events.StepFailed(step_id, "The file is gone.")
            case plans.SetAside(step_id):
                return plans.TaskSetAside(step_id, pick.choice([None, "task.patch"]))
            case plans.BringBack(step_id):
                turn = self.turns[max(self.turns)] if self.turns else None
                return plans.TaskRestored(step_id, turn, ("a.py",) if pick.random() < 0.2 else ())
        return super().result(effect)

    def advanced(self, step_id):
        """Now and then, the user has ticked a task, or later work has broken one."""
        pick, plan = self.random, self.goal.plan
        pending = [task for task in plan.tasks if task.status == "pending"]
        ticked = ()
        if pending and pick.random() < 0.05:
            ticked = (replace(pending.pop(pick.randrange(len(pending))), status="done"),)
        begun = [task for task in pending if not plan.job(task.key)][: plan.at_once - len(plan.jobs)]
        briefs = tuple(self.brief(task) for task in pending if plan.job(task.key) or task in begun)
        places = tuple((task.key, plans.Place(f"id-{step_id}{task.key}", "/t", "b")) for task in begun)
        if briefs or plan.jobs:
            return plans.Advanced(step_id, ticked, None, "Plan", briefs, places * plan.in_worktrees, head="0")
        broken = tuple((task.key, "it fails") for task in plan.tasks if task.proof and pick.random() < 0.15)
        failing = CheckResult("own", "failed") if pick.random() < 0.1 else None
        return plans.Advanced(
            step_id, ticked, None, "Plan", tree=str(self.tree), broken=broken, failing=failing
        )

    def brief(self, task):
        limits = Limits(self.random.choice([None, None, 300]), self.random.choice([None, 2]))
        return Brief(
            task.key, task.title, "", self.random.choice([(), (), ("More",)]), ("fast", "slow"), limits
        )


class SideBySide(OneAtATime):
    """Each worktree has an agent and a runner of its own."""

    at_once = 2

    def __init__(self, seed):
        self.todo, self.talking = defaultdict(list), set()
        super().__init__(seed, commit=True)

    def step(self):
        pick, plan = self.random, self.goal.plan
        self.now += pick.random() * 5
        ready = [(key, each) for key, todo in self.todo.items() for each in todo if self.can_end(key, each)]
        if (roll := pick.random()) < 0.12 or not (ready or self.talking):
            self.post(self.command())
        elif roll < 0.125:
            self.todo, self.talking = defaultdict(list), set()
            self.post(events.Recovered(keep_wait=pick.random() < 0.5))
        elif self.talking and (roll < 0.4 or not ready):
            self.talking.remove(key := pick.choice(sorted(self.talking)))
            self.post(plans.FromWorktree(key, events.TurnEnded(self.attempt())))
        else:
            key, effect = pick.choice(ready)
            self.todo[key].remove(effect)
            result = self.result_in(plan.job(key), effect) if key else self.result(effect)
            self.post(plans.FromWorktree(key, result) if key else result)

    def can_end(self, key, effect):
        if isinstance(effect, effects.Deliver):
            return self.goal.plan.landing == key and self.goal.awaits(effect.step_id)
        return True

    def result_in(self, job, effect):
        roll, plan = self.random.random(), self.goal
        match effect:
            case plans.CheckOut(step_id):
                return plans.CheckedOut(step_id, "1", 0)
            case effects.Deliver(step_id) if roll < 0.4:
                return plans.Outdated(step_id, "task.patch", "0")
            case effects.Deliver(step_id) if roll < 0.5:
                return plans.NotLanded(step_id, "It is in the way.", roll < 0.45)
        self.goal = job.goal
        try:
            return self.result(effect)
        finally:
            self.goal = plan

    def post(self, event):
        before = self.goal
        event = plans.Restored(event, ()) if isinstance(event, events.RolledBack) else event
        try:
            self.goal, todo = apply(before, event, self.now)
        except GoalwardError:
            return
        event, plan = getattr(event, "event", event), self.goal.plan
        self.taken += Counter([type(event)] * (self.goal is not before))
        if turn := plan.whole.last_turn:
            self.turns[turn.number] = turn
        for key in [key for key in self.todo if key and not plan.job(key)]:
            del self.todo[key]
        for each in todo:
            key, effect = (each.key, each.effect) if isinstance(each, plans.InWorktree) else (None, each)
            if isinstance(effect, effects.Prompt):
                assert key not in {None, *self.talking} and isinstance(self.goal.status, Active)
                self.talking.add(key)
            elif not isinstance(effect, effects.CancelTurn | effects.Release):
                self.todo[key].append(effect)
        self.check_all(before, event)

    def check_all(self, before, event):
        goal, plan = self.goal, self.goal.plan
        assert {job.key for job in plan.jobs if job.goal.in_turn} == self.talking and len(plan.jobs) <= 2
        assert sorted(self.turns) == list(range(1, goal.turn_count + 1))
        assert goal.usage.generated == sum(
            each.usage.generated for each in (*plan.tasks, *(j.goal for j in plan.jobs))
        )
        moving = [
            effect
            for key, todo in self.todo.items()
            for effect in todo
            if self.can_end(key, effect)
            and (isinstance(effect, effects.Sleep) or goal.awaits(effect.step_id))
        ]
        if isinstance(goal.status, Active | Waiting):
            assert self.talking or moving, "running with nothing that can end"
        else:
            assert not any(isinstance(job.goal.status, Active | Waiting) for job in plan.jobs)
        if not isinstance(before.status, Active | Waiting) and isinstance(goal.status, Active):
            assert isinstance(event, events.Resume | events.Say | events.Answer | events.Specified)
        for key in self.newly_proven(before, event):
            turn = before.plan.job(key).goal.last_turn
            assert before.plan.landing == key and all(check.outcome == "passed" for check in turn.checks)
        if goal.status.kind == "done" != before.status.kind:
            self.check_done(before, goal, event)


@pytest.mark.parametrize("commit", [False, True])
def test_the_promises_hold_from_task_to_task(commit):
    taken = explore(lambda seed: OneAtATime(f"plan {commit} {seed}", commit))
    results = plans.Advanced, plans.TaskSetAside, plans.TaskRestored, plans.TaskEdited, events.ClaimNeeded
    assert all(taken[result] for result in results)


def test_tasks_side_by_side_land_one_at_a_time_and_never_wait_for_one_another_for_ever():
    taken = explore(lambda seed: SideBySide(f"jobs {seed}"), seeds=150)
    assert all(
        taken[result] for result in (plans.Outdated, plans.NotLanded, plans.TaskRestored, events.Delivered)
    )
