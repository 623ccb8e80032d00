"""Pause, clear, stop and the user's messages beat anything in flight."""

import pytest

from goalward.commands.request import RunOptions
from goalward.goal.errors import GoalwardError
from goalward.goal.state import Consent
from tests.support.driver import Driver
from tests.support.processes import running
from tests.support.project import BROKEN, CHECK, FIXED
from tests.support.scripted_agent import hang, hold, read, shell, write
from tests.support.scripted_model import Held, verdict
from tests.support.waiting import eventually

BUSY = [write("notes.txt", "turn {turn}"), "Working on it."]


async def while_judging(project, loop, late, *then):
    held = Held(verdict(late, "A late verdict."))
    project.judge.play(held, *then)
    project.agent.play(BUSY)
    await loop.do("set", "The first goal")
    await eventually(lambda: held.reached)
    return held


@pytest.mark.parametrize(
    ("command", "state"), [("pause", "paused"), ("stop", "paused"), ("clear", "cleared")]
)
@pytest.mark.parametrize("late", ["done", "continue"])
async def test_a_late_verdict_is_dropped(project, loop, command, state, late):
    held = await while_judging(project, loop, late)
    await loop.do(command)
    held.release()
    assert (await loop.stopped())["status"] == state
    assert (len(project.agent.prompts), loop.turns[0].verdict) == (1, None)


async def test_a_new_goal_replaces_one_that_is_being_judged(project, loop):
    held = await while_judging(project, loop, "continue", verdict("blocked"))
    project.agent.play("I need help.")
    await loop.do("set", "The second goal")
    held.release()
    assert (await loop.stopped())["objective"] == "The second goal"
    assert ["second" in prompt for prompt in project.agent.prompts] == [False, True]
    assert [past["status"] for past in (await loop.do("history")).records] == ["blocked", "cleared"]


async def test_a_subgoal_added_during_the_verdict_is_assessed_first(project, loop):
    held = await while_judging(project, loop, "done", verdict("continue"), verdict("done"))
    await loop.do("subgoal", "Add a changelog")
    held.release()
    assert (await loop.stopped())["turns_used"] == 2
    assert "Add a changelog" in project.judge.requests[1].text
    assert "1. Add a changelog" in project.agent.prompts[1]


@pytest.mark.parametrize(("edit", "outcomes"), [(BROKEN, ["continue", "done"]), (FIXED + "\n", ["done"])])
async def test_an_edit_during_the_verdict_is_checked_before_done(project, loop, edit, outcomes):
    held = Held(verdict("done"))
    project.judge.play(held, verdict("done"))
    project.agent.play([write("calc.py", FIXED), "Fixed."])
    await loop.do("set", f"Fix add()\ncheck: {CHECK}")
    await eventually(lambda: held.reached)
    await loop.snapshots_taken()
    project.write("calc.py", edit)
    held.release()
    await loop.stopped()
    assert [turn.outcome for turn in loop.turns] == outcomes
    assert len(project.judge.requests) == 2  # the tree that is done has a verdict of its own
    assert [check.outcome for check in loop.turns[-1].checks] == ["passed"]


async def test_a_message_drops_the_verdict_and_goes_first(project, loop):
    held = await while_judging(project, loop, "done", verdict("done"))
    await loop.do("say", "/usr/bin is off limits")
    held.release()
    await loop.stopped()
    assert project.agent.prompts[1] == "A message from the user: /usr/bin is off limits"
    assert [turn.outcome for turn in loop.turns] == ["unassessed", "done"]


@pytest.mark.parametrize(("setting", "turns", "cause"), [("continue", 3, "turns"), ("pause", 2, "user")])
async def test_a_message_during_a_turn_is_not_lost_to_done(project, loop, setting, turns, cause):
    project.configure(on_user_message=setting)
    project.agent.play([hold(), "One."], BUSY)
    project.judge.play(verdict("done"), verdict("continue"))
    await loop.do("set", "Tidy up --max-turns 3")
    await eventually(project.agent.holding)
    await loop.do("say", "Use tabs.")
    project.agent.release()
    status = await loop.stopped()
    assert (project.agent.prompts[1], status["turns_used"], status["cause"]) == ("Use tabs.", turns, cause)


async def test_pause_lets_the_turn_finish_and_set_is_refused_meanwhile(project, loop):
    project.agent.play([hold(), write("calc.py", FIXED), "Fixed."])
    await loop.do("set", "Fix add()")
    await eventually(project.agent.holding)
    assert (await loop.do("pause")).status["status"] == "paused"
    with pytest.raises(GoalwardError, match="`stop` first"):
        await loop.do("set", "Another goal")
    project.agent.release()
    status = await loop.stopped()
    assert (status["cause"], status["turns_used"], project.judge.requests) == ("user", 1, [])
    assert [file.path for file in loop.turns[0].files] == ["calc.py"]


async def test_stop_cancels_the_turn_and_a_new_goal_can_follow_at_once(project, loop):
    project.agent.play([write("half.txt", "half"), hang()], "Done.")
    await loop.do("set", "The first goal")
    await eventually(lambda: project.agent.holding("hang"))
    await loop.do("stop")
    assert (await loop.run("The second goal"))["status"] == "done"
    assert not any(map(running, project.agent.pids))


async def test_stop_ends_a_running_check(project, loop):
    project.agent.play(write("go", ""))
    await loop.do("set", "Go\ncheck: test -e go && echo $$ > ../pid && exec sleep 600")
    pid = await eventually(lambda: (project.root / "pid").exists() and (project.root / "pid").read_text())
    await loop.do("stop")
    await loop.stopped()
    assert not running(int(pid))


async def test_subgoals_are_numbered_and_a_new_one_reopens_a_done_goal(project, loop):
    project.agent.play(BUSY)
    await loop.run("Tidy up\nsubgoal: one\nsubgoal: two")
    assert (await loop.do("subgoal", "remove 1")).status["status"] == "done"
    with pytest.raises(GoalwardError, match="no subgoal 5"):
        await loop.do("subgoal", "remove 5")
    assert (await loop.do("subgoal", "remove the dead code")).text == "1. two\n2. remove the dead code"
    assert (await loop.stopped())["status"] == "done"
    assert len(loop.turns) == 2


async def test_a_goal_is_frozen_until_its_files_edits_are_applied(project, loop):
    file = project.write("GOAL.md", "Tidy up\nsubgoal: one\n")
    project.judge.play(verdict("blocked"))
    await loop.run(file.read_text(), source=str(file))
    await loop.do("subgoal", "typed later")
    file.write_text("Tidy up well --tokens 9k\nsubgoal: two\n")
    assert loop.status["objective"] == "Tidy up"
    status = (await loop.do("apply")).status
    assert (status["objective"], status["token_budget"]) == ("Tidy up well", 9000)
    assert status["subgoals"] == ["two", "typed later"]


async def test_routine_requests_pass_and_the_rest_ask(project, loop):
    project.configure(agent={"allow": ["echo"]})
    routine = [read("calc.py", ask=True), write("calc.py", FIXED, ask=True), shell(CHECK, ask=True)]
    asking = [
        shell("echo a; truncate -s0 a", ask=True),
        write(".git/config", "", ask=True),
        read("../x", ask=True),
    ]
    project.agent.play([*routine, shell("echo hello", ask=True), *asking, asking[0], "Done."])
    await loop.do("set", f"Fix add()\ncheck: {CHECK}")
    for number, choice in enumerate(["always", "deny", "deny"], 1):
        await eventually(lambda id=f"q{number}": [asked["id"] for asked in loop.status["questions"]] == [id])
        await loop.do("answer", choice)
    await loop.stopped()
    assert [allowed for _, allowed in project.agent.permissions] == [True] * 5 + [False, False, True]


async def test_with_nobody_to_ask_two_turns_of_denials_block_the_goal(project):
    loop = Driver(project, can_ask=False)
    project.agent.play([shell("truncate -s0 built", ask=True), "I tried."])
    status = await loop.run("Build it\ncheck: test -e built")
    assert (status["status"], status["turns_used"]) == ("blocked", 2)
    assert "truncate -s0 built" in status["reason"]
    assert "was denied" in project.agent.prompts[1]
    assert "Nobody is here" in status["warnings"][0]
    await loop.do("resume", options=RunOptions(consent=Consent(commands=("truncate",))))
    assert (await loop.stopped())["status"] == "done"
    await loop.app.close()


async def test_the_warning_that_nobody_can_be_asked_follows_the_owner(project, loop):
    project.judge.play(verdict("blocked"))
    await loop.run("Build it")
    unattended = Driver(project, can_ask=False)
    everything = RunOptions(consent=Consent("all"))
    warned = []
    for owner, options in [(unattended, RunOptions()), (loop, RunOptions()), (unattended, everything)]:
        await owner.do("resume", options=options)
        warned.append(any("Nobody is here" in text for text in (await owner.stopped())["warnings"]))
    assert warned == [True, False, False]
    await unattended.app.close()


async def test_a_reply_carries_the_goal_into_a_conversation_that_could_not_be_reloaded(project, loop):
    project.agent.behave(reloads=None)
    project.judge.play(verdict("blocked"))
    await loop.run("Move the data\nconstraints: never drop tables")
    await loop.do("say", "Use the replica.")
    await loop.stopped()
    assert project.agent.prompts[1].startswith("Use the replica.")
    assert "never drop tables" in project.agent.prompts[1]
