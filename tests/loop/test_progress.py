"""Failures are counted from turn to turn, and a goal that gets nowhere stops."""

import pytest

from tests.support.project import CHECK, FIXED
from tests.support.scripted_agent import shell, write
from tests.support.scripted_model import verdict

LINT = "Clean up\ncheck: ! grep -Hn bad lint.py"


def errors(count):
    return write("lint.py", "bad\n" * count + "# turn {turn}\n")


async def test_notes_that_change_no_result_are_a_stall(project, loop):
    project.agent.play([shell("echo 'Thought {turn}' >> NOTES.md"), "I made progress."])
    status = await loop.run(f"Fix add()\ncheck: {CHECK}")
    assert (status["cause"], status["turns_used"], status["best_turn"]) == ("stalled", 4, None)
    assert "1 failing test" in status["reason"] and "another approach" in project.agent.prompts[2]
    await loop.do("resume")
    assert (await loop.stopped())["turns_used"] == 4


async def test_a_setback_is_told_and_the_stop_offers_the_best_turn(project, loop):
    project.write("lint.py", "bad\n" * 50)
    project.agent.play(*map(errors, (40, 25, 6, 19, 31, 31, 31)))
    status = await loop.run(LINT)

    assert (status["cause"], status["turns_used"]) == ("stalled", 7)
    assert (status["failures"], status["best_turn"]) == (31, 3)
    assert "Turn 3 was the best, with 6 errors: go back to it with `rollback 3`" in status["reason"]
    worse = [number for number, prompt in enumerate(project.agent.prompts, 1) if "It got worse" in prompt]
    assert worse == [5, 6] and "from 6 errors to 19 errors" in project.agent.prompts[4]
    page = await loop.do("show")
    assert all(f"{count} errors" in page.text for count in (40, 25, 6, 19, 31))

    await loop.do("rollback", "3 --yes")
    assert project.read("lint.py").count("bad") == 6
    assert (loop.status["failures"], loop.status["best_turn"]) == (None, None)


async def test_slow_progress_runs_to_the_end(project, loop):
    project.write("lint.py", "bad\n" * 3)
    project.agent.play(*map(errors, (3, 3, 2, 2, 2, 1, 1, 1, 0)))
    status = await loop.run(LINT)
    assert (status["status"], status["turns_used"], status["failures"]) == ("done", 9, 0)


def test_the_shell_shows_each_turns_count(project):
    project.write("lint.py", "bad\n" * 5)
    project.agent.play(errors(3), errors(4))
    shown = project.shell("run", LINT, "--max-turns", "2").out
    assert "3 errors" in shown and "4 errors" in shown and "rollback 1" in shown
    records = project.shell("resume", "--max-turns", "1", "--json").records
    (turn,) = (record for record in records if record.get("type") == "turn")
    assert (turn["failures"], turn["checks"][0]["errors"], turn["checks"][0]["failing_tests"]) == (4, 4, 0)


def design_note(lines=200):
    return [write("docs/note{turn}.md", "An idea.\n" * lines), "I wrote down the design."]


async def test_notes_that_meet_no_criterion_are_a_stall(project, loop):
    project.agent.play(design_note())
    project.judge.play(verdict("continue", "There is no export.", unmet=["objective"]))
    status = await loop.run("Add the export --max-turns 10")
    assert (status["cause"], status["turns_used"]) == ("stalled", 4)
    assert "no closer" in status["reason"] and "another approach" in project.agent.prompts[2]


async def test_long_work_that_the_judge_sees_advancing_runs_to_the_end(project, loop):
    project.agent.play(design_note())
    project.judge.play(*[verdict("continue", unmet=["objective"], closer=True)] * 6, verdict("done"))
    status = await loop.run("Document all seven modules")
    assert (status["status"], status["turns_used"]) == ("done", 7)


@pytest.mark.parametrize("word", [{"closer": True}, {"unmet": ["objective"]}], ids=["closer", "subgoal met"])
async def test_the_judge_is_heard_before_a_failing_check_stalls_the_goal(project, loop, word):
    project.agent.play(*[design_note()] * 5, write("calc.py", FIXED))
    project.judge.play(verdict("continue", **word), verdict("done"))
    status = await loop.run(f"Fix add()\ncheck: {CHECK}\nsubgoal: Write the design down")
    assert (status["status"], status["turns_used"], len(project.judge.requests)) == ("done", 6, 2)
