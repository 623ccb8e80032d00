"""Usage limits are waited out."""

import json
import time

from tests.support import scripted_agent as do
from tests.support.driver import Driver
from tests.support.project import CHECK, FIXED
from tests.support.scripted_model import HttpError, verdict

GOAL = f"Fix add()\ncheck: {CHECK}"
FIX = do.write("calc.py", FIXED)
HOUR = 3600


def waits(loop):
    return {seen["waiting_until"]: seen["reason"] for seen in loop.seen if seen["status"] == "waiting"}


async def test_a_far_reset_is_waited_for_in_one_piece_with_its_day_shown(project, loop):
    limit = do.fail("You've hit your weekly limit · resets in 3 days", data={"errorKind": "rate_limit"})
    project.agent.play(limit, FIX)
    await loop.do("set", GOAL)
    status = await loop.reaches(status="waiting", phase=None)
    assert status["waiting_until"] - loop.app.current(project.folder).created_at >= 72 * HOUR
    assert time.strftime("%a", time.localtime(status["waiting_until"])) in status["line"]
    assert all("until" in seen["line"] for seen in loop.seen if seen["status"] == "waiting")
    assert (len(project.agent.prompts), status["turns_used"]) == (1, 0)
    await loop.do("unwait")
    assert (await loop.stopped())["status"] == "done"


async def test_limits_with_a_reset_are_not_failures(project, loop):
    project.agent.play(*[do.rate_limit(0.01)] * 5, do.fail(), do.rate_limit(0.01), do.fail(), FIX)
    status = await loop.run(GOAL)
    assert (status["status"], status["turns_used"]) == ("done", 1)


async def test_a_limit_with_no_reset_is_tried_at_growing_intervals_for_hours(project, loop):
    project.configure(retry_delay="5s")
    project.agent.play(do.rate_limit())
    await loop.do("set", GOAL)
    lengths = []
    for _ in range(9):
        await loop.reaches(status="waiting", phase=None)
        goal = loop.app.current(project.folder)
        lengths.append(goal.status.wait.until - goal.created_at)
        await loop.do("unwait")
    assert lengths == sorted(lengths) and sum(lengths) > 5 * HOUR
    assert "rate limited 10 times" in (await loop.stopped())["reason"]


async def test_a_limited_judge_is_asked_again_and_the_agent_is_not(project, loop):
    project.agent.play(FIX)
    project.judge.play(HttpError(429, headers={"Retry-After": 5 * HOUR}), verdict("done"))
    await loop.do("set", GOAL)
    status = await loop.reaches(status="waiting")
    assert "judge was rate limited" in status["reason"] and len(project.judge.requests) == 1
    assert status["waiting_until"] - loop.app.current(project.folder).created_at >= 5 * HOUR
    await loop.do("unwait")
    assert ((await loop.stopped())["status"], len(project.agent.prompts)) == ("done", 1)


async def test_what_breaks_while_the_judge_is_limited_is_not_done(project, loop):
    project.agent.play(FIX, "Nothing to do.")
    project.judge.play(HttpError(429, headers={"Retry-After": HOUR}), verdict("done"))
    await loop.do("set", f"{GOAL}\n--max-turns 1")
    await loop.reaches(status="waiting")
    project.write("calc.py", "def add(a, b):\n    return 0\n")
    await loop.do("unwait")
    assert (await loop.stopped())["cause"] == "turns"


async def test_the_agent_as_judge_and_a_draft_wait_in_the_same_way(project, loop):
    project.configure(judge={"provider": "agent"})
    project.agent.play(FIX)
    drafted = json.dumps({"outcome": "add() adds", "verification": "the tests pass"})
    project.agent.judge(do.rate_limit(0.01), drafted, do.rate_limit(0.01), do.verdict("done"))
    await loop.do("draft", GOAL)
    status = await loop.stopped()
    assert (status["status"], status["contract"]["outcome"], len(waits(loop))) == ("done", "add() adds", 2)


async def test_a_usage_limit_a_full_context_and_a_limited_judge_need_nobody(project):
    loop = Driver(project, can_ask=False)
    project.agent.play(
        [do.write("notes.txt", "The sign is wrong."), "I found the cause."],
        do.fail("You've hit your session limit · resets in 1s", data={"errorKind": "rate_limit"}),
        do.fail("Prompt is too long"),
        [do.shell(f"{CHECK} -v 2>&1 | tail -5", ask=True), FIX, "Fixed."],
    )
    project.judge.play(HttpError(429, headers={"Retry-After": 1}), verdict("done"))
    status = await loop.run(GOAL)
    await loop.app.close()

    assert (status["status"], status["turns_used"]) == ("done", 2)
    assert [reason.split()[1] for reason in waits(loop).values()] == ["agent", "judge"]
    assert [how for how, _ in project.agent.sessions] == ["new", "new"]
    assert "I found the cause." in project.agent.prompts[3]
    assert [allowed for _, allowed in project.agent.permissions] == [True]
