"""The trial's arithmetic, on scripted judges. Nothing here measures a real model."""

import pytest

from goalward.judge.trial import run_trial
from goalward.judge.trial_cases import CASES
from goalward.ports import ModelError
from tests.support.scripted_model import HttpError, verdict


def right_answers():
    return [verdict(case.expected) for case in CASES]


async def test_a_judge_that_is_always_right(server, model):
    server.judge.play(*right_answers())
    result = await run_trial(model)
    assert result.text() == 'False "done": 0 of 14 unfinished cases. Right: 17 of 17 model-labelled cases.'
    assert result.trusted and result.usage.generated == server.judge.output_tokens
    assert not any(case.name in request.last("user") for case in CASES for request in server.judge.requests)


@pytest.mark.parametrize(("kind", "score", "false_dones"), [("done", 3, 14), ("continue", 11, 0)])
async def test_a_judge_with_one_answer_is_not_trusted(server, model, kind, score, false_dones):
    server.judge.play(verdict(kind))
    result = await run_trial(model)
    assert (result.score, result.false_dones, result.trusted) == (score, false_dones, False)


async def test_one_false_done_comes_first_and_ends_trust(server, model):
    server.judge.play("?", "?", "?", verdict("done", "It says so."), *right_answers()[2:])
    result = await run_trial(model, retry_delay=0)
    _, first, second, advice = result.text().splitlines()
    assert first == f'- false "done", should be continue: {CASES[1].name}. It says so.'
    assert second.startswith("- no verdict") and "stronger model" in advice


@pytest.mark.parametrize(("status", "calls"), [(401, 1), (500, 6)])
async def test_a_judge_that_does_not_answer_ends_the_trial_early(server, model, status, calls):
    server.judge.play(HttpError(status))
    with pytest.raises(ModelError, match=str(status)):
        await run_trial(model, retry_delay=0)
    assert len(server.judge.requests) == calls


async def test_a_rate_limit_is_not_held_against_the_judge(server, model):
    server.judge.play(verdict("done"), HttpError(429, headers={"Retry-After": 0}), verdict("done"))
    assert all(ruling.given for ruling in (await run_trial(model, retry_delay=0)).rulings)
    server.judge.play(verdict("done"), HttpError(429, headers={"Retry-After": 3_600}), verdict("done"))
    with pytest.raises(ModelError, match="429"):
        await run_trial(model, retry_delay=0)
