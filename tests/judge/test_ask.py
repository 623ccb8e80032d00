import pytest

from goalward.goal.spec import GoalSpec
from goalward.judge.ask import judge
from goalward.judge.case import Case
from goalward.ports import ModelError
from tests.support.scripted_model import Answer, HttpError, verdict


@pytest.fixture
def spent():
    return []


@pytest.fixture
def ask(model, spent):
    return lambda: judge(model, Case(GoalSpec("Go")), evidence_chars=1_000, retry_delay=0, spend=spent.append)


async def test_one_call_when_all_is_well(server, ask, spent):
    server.judge.play(verdict("continue", "The test is missing.", unmet=["objective"]))
    result = await ask()
    assert (result.verdict, result.reason, result.unmet) == (
        "continue",
        "The test is missing.",
        ("objective",),
    )
    assert [usage.generated for usage in spent] == [60]


async def test_a_cut_off_answer_is_asked_again_with_more_room(server, ask, spent):
    server.judge.play(Answer(verdict("done").text, cut_off=True), verdict("continue"))
    assert (await ask()).verdict == "continue"
    first, second = server.judge.requests
    assert second.body["max_tokens"] > first.body["max_tokens"]
    assert "cut off" in second.last("user") and len(spent) == 2


async def test_a_passing_failure_is_tried_again(server, ask):
    server.judge.play(HttpError(503), HttpError(500), verdict("done"))
    assert (await ask()).verdict == "done"


async def test_three_failures_name_the_real_errors_and_are_paid_for(server, ask, spent):
    server.judge.play("Bananas.", HttpError(500, "The upstream is down"), "Bananas.", verdict("done"))
    with pytest.raises(ModelError, match=r"Bananas.*HTTP 500: The upstream is down") as error:
        await ask()
    assert (len(server.judge.requests), len(spent), error.value.permanent) == (3, 2, False)


async def test_a_permanent_error_is_not_tried_again(server, ask):
    server.judge.play(HttpError(401), verdict("done"))
    with pytest.raises(ModelError) as error:
        await ask()
    assert (len(server.judge.requests), error.value.permanent) == (1, True)
