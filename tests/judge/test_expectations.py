import json

import pytest

from goalward.goal.evidence import Finding
from goalward.goal.spec import GoalSpec
from goalward.judge.expectations import called_for
from goalward.ports import RateLimited
from tests.support.scripted_model import HttpError, verdict

CHANGES = [Finding(f"key{n}", "expected", f"fee({n}) is now 30", "test_fee.py", n) for n in range(1, 26)]


async def read(paths):
    return {"PLAN.md": "Round every fee up."}


async def ask(model, changes=CHANGES[:2]):
    spec = GoalSpec("Raise the fee to 30, as PLAN.md says")
    return await called_for(
        model,
        spec,
        changes,
        "+fee = 30",
        evidence_chars=2_000,
        retry_delay=0,
        spend=lambda _: None,
        read=read,
    )


def answer(*entries):
    return json.dumps(
        {"changes": [dict(zip(("number", "verdict", "quote"), e, strict=False)) for e in entries]}
    )


@pytest.mark.parametrize("quote", ["raise the fee to 30", "Round every fee up."])
async def test_a_yes_on_the_goals_own_words_clears_that_change(server, model, quote):
    server.judge.play(answer((1, "no", ""), (2, "yes", quote)))
    assert await ask(model) == {"key2": quote}
    assert "2. test_fee.py:2: fee(2) is now 30" in server.judge.requests[0].text


@pytest.mark.parametrize(
    "said",
    [
        verdict("done"),
        "Yes, all of them.",
        answer((1, "probably", "Raise the fee")),
        answer((1, "yes")),
        answer((1, "yes", "the")),
        answer((1, "yes", "Update all tests")),
        answer((3, "yes", "Raise the fee")),
        answer((1, "yes", "Raise the fee"), (1, "no", "")),
        answer((1, "yes", "Raise the fee"))[:-2],
        HttpError(401),
        HttpError(500),
    ],
)
async def test_whatever_is_unclear_is_a_no(server, model, said):
    server.judge.play(said)
    assert await ask(model) == {}


async def test_a_rate_limit_is_no_answer(server, model):
    server.judge.play(HttpError(429))
    with pytest.raises(RateLimited):
        await ask(model)


async def test_many_changes_are_asked_about_in_parts(server, model):
    server.judge.play(answer((5, "yes", "Raise the fee")))
    assert list(await ask(model, CHANGES)) == ["key5", "key25"]
