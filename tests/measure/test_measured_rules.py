"""The rules' promises hold for a goal with a measure too, in whatever order things happen."""

from goalward.goal import effects, events
from goalward.goal.evidence import CheckResult
from goalward.goal.measure.figures import Figure, Measurement
from goalward.goal.measured import best_of
from goalward.goal.records import replace
from goalward.goal.rules.measures import has_ended_short
from goalward.goal.state import Active
from tests.support.world import World, explore


class Measured(World):
    def begun(self, goal):
        return replace(goal, spec=replace(goal.spec, measure="bench", target="<= 50"))

    def command(self):
        event = super().command()
        if isinstance(event, events.Specified):
            return replace(event, spec=replace(event.spec, measure="bench", target="<= 50"))
        return event

    def figure(self):
        value = self.random.choice([None, 40, 40, 40, 60, 80, 120])
        return Figure((value, value + 1, value, value, value)) if value else Figure(problem="failed")

    def start(self, effect):
        super().start(effect)
        if isinstance(effect, effects.TakeBack):
            assert not self.in_turn and effect.since == self.goal.climb.best.step
        if isinstance(effect, effects.Prompt):
            climb = self.goal.climb
            assert climb.command == "bench" and climb.aside is None
            if self.goal.work.origin == "goalward" and not (
                self.goal.work.asks_claim or self.goal.work.wrap_up
            ):
                assert climb.best and not climb.setback, "a turn with nothing to compare it with"

    def check(self, before, event):
        super().check(before, event)
        goal = self.goal
        if has_ended_short(goal) and not goal.work:
            assert not (goal.climb.loose and best_of(goal)), "it ended on work that was not compared"
        if isinstance(goal.status, Active):
            assert not goal.climb.stopped

    def check_met(self, before, goal):
        super().check_met(before, goal)
        assert goal.last_turn.measurement.met and goal.climb.aside is None and not goal.climb.setback

    def result(self, effect):
        pick, place = self.random, (str(self.tree), self.goal.steps_begun)
        match effect:
            case effects.MeasureStart(step_id):
                return events.StartMeasured(step_id, "bench", self.figure(), *place)
            case effects.Measure(step_id):
                found = Measurement("bench", "<= 50", self.goal.climb.start, self.figure())
                return events.Measured(step_id, found, self.drift(), self.goal.steps_begun)
            case effects.MarkTree(step_id, runs_checks):
                checks = (CheckResult("fast", pick.choice(["passed", "failed"])),) if runs_checks else None
                return events.Marked(step_id, self.figure(), checks, *place)
            case effects.TakeBack(step_id):
                if type(effect) is effects.TakeBack and self.needs_claim():
                    return events.ClaimNeeded(step_id, "Which are yours?", 1)
                return events.TakenBack(step_id, ("a.py",)[: pick.randrange(5)], (), (), None, *place)
            case effects.PutBack(step_id):
                return events.BroughtForward(step_id)
            case effects.Diff():
                self.tree += 1
        return super().result(effect)


def test_the_promises_hold_with_a_measure():
    taken = explore(lambda seed: Measured(f"measure {seed}", seed % 2 == 0), seeds=100)
    kinds = events.Measured, events.Marked, events.TakenBack, events.BroughtForward
    assert all(taken[kind] for kind in kinds)
