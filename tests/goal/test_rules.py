"""The rules under seeded random orders of commands and results, with a runner that may never answer."""

import pytest

from goalward.goal import events
from goalward.goal.rules import HANDLERS
from tests.support.world import World, explore


@pytest.mark.parametrize("commit", [False, True])
def test_the_promises_hold_in_any_order_of_events(commit):
    taken = explore(lambda seed: World(f"{commit} {seed}", commit))
    results = [events.Delivered, events.CommitRefused, events.CommitBroken, events.HookRewrote]
    assert not commit or all(taken[result] for result in (*results, events.ClaimNeeded))


def test_every_event_has_a_handler():
    kinds = {
        kind for kind in vars(events).values() if isinstance(kind, type) and issubclass(kind, events.Event)
    }
    assert kinds - {events.Event, events.Result} == set(HANDLERS)
