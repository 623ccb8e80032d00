"""What ends a goal, and what does not."""

import pytest

from goalward.goal.errors import GoalwardError
from tests.support.project import CHECK, FIXED, KEY
from tests.support.scripted_agent import goal_tool, say, write
from tests.support.scripted_agent import verdict as agent_verdict
from tests.support.scripted_model import Answer, HttpError, verdict

GOAL = f"Fix add()\ncheck: {CHECK}"
FIX = [write("calc.py", FIXED), "Fixed."]
BUSY = [write("notes.txt", "turn {turn}"), "Working on it."]


async def test_a_failing_check_vetoes_a_judge_that_believes_the_agent(project, loop):
    project.agent.play("All tests pass.", FIX)
    status = await loop.run(GOAL)
    assert (status["status"], status["turns_used"]) == ("done", 2)
    assert [turn.outcome for turn in loop.turns] == ["continue", "done"]
    assert "AssertionError: -1 != 5" in project.agent.prompts[1]
    assert "Fix add()" in project.agent.prompts[1]
    assert "+    return a + b" in project.judge.requests[1].text
    assert len(project.agent.sessions) == 1


async def test_the_judge_is_shown_that_a_claimed_file_was_never_written(project, loop):
    project.agent.play("I wrote notes.md.")
    project.judge.play(verdict("blocked"))
    await loop.run("Write notes.md")
    assert "nothing" in project.judge.requests[0].last("user").lower()
    assert loop.turns[0].files == ()


async def test_a_blocked_goal_stops_after_one_turn_and_a_reply_resumes_it(project, loop):
    project.agent.play("I need the database password.", FIX)
    project.judge.play(verdict("blocked", "It needs a password."), verdict("done"))
    status = await loop.run(GOAL)
    assert (status["status"], status["reason"], status["turns_used"]) == (
        "blocked",
        "It needs a password.",
        1,
    )
    await loop.do("say", "It is in the vault.")
    assert (await loop.stopped())["status"] == "done"
    assert project.agent.prompts[1] == "It is in the vault."
    assert loop.turns[1].origin == "user"


async def test_done_with_unmet_criteria_goes_on(project, loop):
    project.agent.play(BUSY)
    project.judge.play(verdict("done", "Nearly.", unmet=["subgoal 1"]), verdict("done"))
    status = await loop.run("Fix add()\nsubgoal: document it")
    assert (status["status"], status["turns_used"]) == ("done", 2)
    assert "Not met yet: subgoal 1" in project.agent.prompts[1]


async def test_a_judge_that_keeps_failing_pauses_with_the_real_error(project, loop):
    project.agent.play("Thinking.")
    project.judge.play(
        *[HttpError(500, "upstream on fire"), "no idea"] * 4, HttpError(500, "upstream on fire")
    )
    status = await loop.run(GOAL)
    assert (status["status"], status["cause"], status["turns_used"]) == ("paused", "judge", 3)
    assert "upstream on fire" in status["reason"]


async def test_a_failed_judge_with_passing_checks_pauses_at_once(project, loop):
    project.agent.play(FIX)
    project.judge.play(HttpError(500))
    status = await loop.run(GOAL)
    assert (status["cause"], status["turns_used"]) == ("judge", 1)


async def test_a_wrong_judge_key_pauses_at_once_and_is_not_shown(project, loop):
    project.judge.play(HttpError(401, f"Incorrect API key {KEY}"))
    status = await loop.run(GOAL)
    assert (status["cause"], status["turns_used"], len(project.judge.requests)) == ("judge", 1, 1)
    assert "key" in status["reason"]
    assert KEY not in status["reason"]


@pytest.mark.parametrize(
    "answers",
    [
        ['<think>{"verdict": "done", "reason": "x"}</think>{"verdict": "continue", "reason": "Not {yet}."}'],
        [Answer('{"done": true, "reason": "All', cut_off=True), verdict("continue", "Not {yet}.")],
        ['```json\n{"verdict": "continue", "reason": "Not {yet}."}\n```'],
    ],
)
async def test_untidy_verdicts_are_never_read_as_done(project, loop, answers):
    project.judge.play(*answers)
    status = await loop.run("Fix add() --max-turns 1")
    assert (status["cause"], status["last_verdict"]) == ("turns", "Not {yet}.")


async def test_a_long_goal_and_the_end_of_a_long_reply_arrive_whole(project, loop):
    goal = "/api/login returns 500. " + "Mind the details. " * 700 + "Above all, keep the ünïcode."
    project.agent.play([say("Статус 🙂 ", times=20_000), "\nRESULT: 42"])
    project.judge.play(verdict("continue"), verdict("done"))
    await loop.run(goal)
    assert all(goal in prompt and not prompt.startswith("/") for prompt in project.agent.prompts)
    assert goal in project.judge.requests[0].text
    assert "RESULT: 42" in project.judge.requests[0].text


async def test_the_judges_key_reaches_no_prompt_and_no_stored_goal(project, loop):
    project.agent.play([write("leak.txt", KEY), f"Is the key {KEY}?"])
    project.judge.play(verdict("continue"))
    await loop.run(f"Fix {KEY} --max-turns 2\ncheck: cat leak.txt; false")
    stored = b"".join(file.read_bytes() for file in project.home.state.glob("goals.sqlite3*"))
    sent = [*project.agent.prompts, *(request.text for request in project.judge.requests)]
    assert len(sent) == 4
    assert KEY.encode() not in stored
    assert not any(KEY in text for text in [*sent, (await loop.do("show")).text])


async def test_without_a_judge_the_checks_decide_and_the_result_says_so(project, loop):
    project.configure(judge={"provider": "none"})
    project.agent.play("Done.", FIX)
    with pytest.raises(GoalwardError, match="needs a check"):
        await loop.do("set", "Fix add()")
    status = await loop.run(GOAL)
    assert (status["status"], status["turns_used"]) == ("done", 2)
    assert "not judged" in status["reason"]

    status = await loop.run(GOAL)
    assert status["status"] == "review"
    assert "already passes" in status["warnings"][0]
    assert (await loop.do("answer", "accept")).status["status"] == "done"


async def test_with_nothing_configured_a_fresh_conversation_of_the_agent_judges(project, loop):
    project.configure(judge={"model": None})
    project.agent.play("Done.", FIX)
    project.agent.judge(agent_verdict("continue", "Nothing changed."), agent_verdict("done", "It adds."))
    status = await loop.run(GOAL)
    assert (status["status"], status["reason"]) == ("done", "It adds.")
    assert len(project.agent.judge_prompts) == 2


async def test_the_agents_claim_is_assessed_and_its_surrender_blocks(project, loop):
    project.agent.play(
        [goal_tool("get_goal"), goal_tool("update_goal", status="complete", evidence="I ran it twice.")],
        [goal_tool("update_goal", status="unmet", blocker="No compiler.")],
    )
    status = await loop.run(GOAL)
    assert project.agent.tool_results[0]["objective"] == "Fix add()"
    assert "I ran it twice." in project.judge.requests[0].text
    assert (status["status"], status["reason"], len(project.judge.requests)) == ("blocked", "No compiler.", 1)


async def test_a_check_named_in_prose_is_offered_once_and_runs_only_after_a_yes(project, loop):
    project.write("verify.sh", "#!/bin/sh\ntouch ../ran\n").chmod(0o755)
    project.agent.play(FIX)
    status = await loop.run("Fix add()\nverify: ./verify.sh passes")
    assert (status["status"], [asked["kind"] for asked in status["questions"]]) == ("review", ["check"])
    assert not (project.root / "ran").exists()
    await loop.do("answer", "yes")
    status = await loop.stopped()
    assert (status["status"], status["checks"], status["turns_used"]) == ("done", ["./verify.sh"], 1)
    assert (project.root / "ran").exists()


async def test_a_drafted_contract_is_set_and_its_checks_and_paths_are_only_offered(project, loop):
    draft = '{"outcome": "add() adds", "checks": ["touch ../ran"], "paths": ["calc.py"]}'
    project.judge.play(draft, verdict("done"))
    project.agent.play(FIX)
    await loop.do("draft", "Fix add()")
    status = await loop.stopped()
    assert "Outcome: add() adds" in project.agent.prompts[0]
    assert (status["status"], status["checks"], status["paths"]) == ("review", [], [])
    assert [asked["kind"] for asked in status["questions"]] == ["check", "paths"]
    assert (await loop.do("answer", "no all")).status["status"] == "done"
    assert not (project.root / "ran").exists()


async def test_drafting_with_no_model_sets_the_plain_goal_with_a_warning(project, loop):
    project.configure(judge={"provider": "none"})
    project.agent.play(FIX)
    await loop.do("draft", GOAL)
    status = await loop.stopped()
    assert status["status"] == "done"
    assert "No contract was drafted" in status["warnings"][0]


async def test_a_slow_check_runs_only_once_the_work_is_said_to_be_finished(project, loop):
    project.configure(slow_check="0.3s")
    project.agent.play(BUSY, [write("ready", ""), "Finished."])
    project.judge.play(verdict("continue"), verdict("done"))
    status = await loop.run("Get ready\ncheck: test -e ready || sleep 600")
    assert status["status"] == "done"
    assert [turn.checks[0].outcome for turn in loop.turns] == ["skipped", "passed"]
    assert len(project.judge.requests) == 2


async def test_a_check_that_hangs_is_ended_and_the_agent_is_told(project, loop):
    project.configure(check_timeout="0.3s")
    await loop.run("Fix it --max-turns 2\ncheck: sleep 600")
    assert "ran out of time" in project.agent.prompts[1]
