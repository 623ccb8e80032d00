"""The rules for a reviewer, under seeded random orders of commands and results."""

import pytest

from goalward.goal import effects, events
from goalward.goal.objections import MOST_ROUNDS, Objection, Round, every, with_each
from goalward.goal.records import replace
from goalward.goal.rules.limits import spent_limit
from goalward.goal.state import Active
from tests.support.world import World, explore


class Reviewed(World):
    reviewed_at = None  # the turn after which a review last came back

    def begun(self, goal):
        return replace(goal, reviewer="reviewer")

    def post(self, event):
        before = self.goal
        super().post(event)
        if isinstance(event, events.Reviewed) and before.awaits(event.step_id):
            assert self.goal.reviews == event.reviews, "a review that was paid for is lost"
            self.reviewed_at = before.turn_count
        if isinstance(event, events.Pause) and before.with_reviewer and isinstance(before.status, Active):
            assert self.goal.work == before.work, "a pause cut a review short"

    def start(self, effect):
        super().start(effect)
        if isinstance(effect, effects.AskReviewer | effects.PlaceTests):
            assert isinstance(self.goal.status, Active)
        if isinstance(effect, effects.AskReviewer) and len(self.goal.reviews) < MOST_ROUNDS:
            assert getattr(spent_limit(self.goal), "cause", "turns") == "turns"

    def check_met(self, before, goal):
        super().check_met(before, goal)
        assert self.reviewed_at == goal.turn_count, "done with no word from the reviewer"
        assert all(each.state in ("mended", "opinion") for each in every(goal.reviews))

    def result(self, effect):
        pick, reviews = self.random, self.goal.reviews
        match effect:
            case effects.AskReviewer(step_id) | effects.TryObjections(step_id) if pick.random() < 0.15:
                return events.ReviewFailed(step_id, "HTTP 500", limited=pick.random() < 0.5)
            case effects.AskReviewer(step_id):
                found = (Objection("So.", "untried", path=f"test_{step_id}.py"),)[: pick.randrange(2)]
                return events.Reviewed(step_id, (*reviews, Round(str(step_id), found))[:MOST_ROUNDS], True)
            case effects.TryObjections(step_id):
                states = {"untried": ["open", "opinion"], "opinion": ["opinion"]}
                states |= {"open": ["open", "mended"], "mended": ["open", "mended"]}
                tried = with_each(
                    reviews,
                    lambda each: replace(each, state=pick.choice(states[each.state])),
                )
                findings = self.goal.assessment.findings if self.goal.assessment else ()
                return events.ObjectionsTried(step_id, tried, findings)
            case effects.PlaceTests(step_id):
                return events.TestsPlaced(
                    step_id, tuple(each.key for each in every(reviews))[: pick.randrange(3)]
                )
        return super().result(effect)


@pytest.mark.parametrize("commit", [False, True])
def test_nothing_is_done_unreviewed_in_any_order_of_events(commit):
    taken = explore(lambda seed: Reviewed(f"{commit} {seed}", commit), seeds=200)
    kinds = (events.Reviewed, events.ReviewFailed, events.ObjectionsTried, events.TestsPlaced)
    assert all(taken[kind] for kind in kinds)
