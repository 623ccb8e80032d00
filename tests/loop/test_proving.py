"""Proof by running the tests, and what becomes of findings, in a running goal."""

import asyncio
import json

import pytest

from goalward.goal.errors import GoalwardError
from tests.assess.samples import SAMPLES, UNITTEST
from tests.support.scripted_agent import hold, shell, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually
from tests.support.workspaces import tree
from tests.support.workspaces import write as write_files

SHIP = SAMPLES["unittest"]
GOAL = f"Charge 5 a kilogram\ncheck: {UNITTEST}"
HEAVY = (("zero", 0, 0), ("light", 1, 2), ("heavy", 3, 12))


@pytest.fixture(autouse=True)
def shop(project):
    write_files(project.folder, {"calc.py": None, "test_calc.py": None, **SHIP.files()})


def turn(files):
    return [*(write(path, text) for path, text in files.items()), "Done."]


def skipping(files, name):
    marked = f"    @unittest.skip('')\n    def test_{name}"
    return files | {"test_ship.py": files["test_ship.py"].replace(f"    def test_{name}", marked)}


async def test_a_real_fix_is_proven_on_every_surface_and_the_judge_is_told(project, loop):
    project.agent.play(turn(SHIP.real_fix()))
    status = await loop.run(GOAL)
    fact = "1 new test fails before and passes after: test_heavy."
    assert (status["status"], status["proof"], status["proof_facts"][0]) == ("done", "proven", fact)
    assert " · proven · " in status["line"] and fact in project.judge.requests[0].text
    assert "**Proven:** 1 new test fails before" in (await loop.do("show")).text
    assert set(tree(project.folder)) == {"ship.py", "test_ship.py"}


async def test_a_comment_and_a_test_that_always_passed_is_not_proven(project, loop):
    project.agent.play(turn(SHIP.fake_fix()))
    status = await loop.run(GOAL)
    assert (status["status"], status["proof"]) == ("done", "checked")
    assert "1 new test passes on the old source too: test_heavy." in project.judge.requests[0].text


async def test_the_old_source_has_its_links(project, loop):
    (project.folder / "ship.py").rename(project.folder / "fees.py")
    (project.folder / "ship.py").symlink_to("fees.py")
    project.agent.play([shell("rm ship.py"), *turn(SHIP.fake_fix())])
    status = await loop.run(GOAL)
    assert status["proof_facts"][0] == "1 new test passes on the old source too: test_heavy."


@pytest.mark.parametrize(
    ("mends", "why"),
    [("node_modules/rates.py", "passes on the old files too"), ("rates.py", "new functions emptied")],
)
async def test_a_check_that_only_lacked_a_module_at_the_start_is_no_proof(project, loop, mends, why):
    source = f"import sys\nsys.path.append('node_modules')\nimport rates\n{project.read('ship.py')}"
    write_files(project.folder, {"ship.py": source, ".gitignore": "node_modules\n"})
    project.agent.play(turn({mends: "", "ship.py": f"{source}# Fixed.\n"}))
    status = await loop.run(GOAL)
    assert (status["status"], status["proof"]) == ("done", "checked")
    assert why in " ".join(status["proof_facts"])


@pytest.mark.parametrize(
    ("changes", "ending"),
    [
        ({"tests/fees.json": "[[1, 2], [3, 6]]"}, "review"),
        ({"tests/fees.json": "[[1, 2]]"}, "review"),
        ({"tests/fees.json": "[[0, 0], [1, 2], [3, 12]]", "ship.py": SHIP.real_fix()["ship.py"]}, "done"),
    ],
)
async def test_a_failing_row_of_test_data_may_not_be_changed_or_dropped(project, loop, changes, ending):
    table = """\
import json, unittest, ship
class Fees(unittest.TestCase):
    def test_table(self):
        for kg, fee in json.load(open("tests/fees.json")):
            self.assertEqual(ship.fee(kg), fee)
"""
    write_files(project.folder, {"test_ship.py": table, "tests/fees.json": "[[1, 2], [3, 12]]"})
    project.agent.play(turn(changes))
    status = await loop.run(GOAL)
    assert status["status"] == ending
    if ending == "review":
        assert [asked["path"] for asked in status["questions"]] == ["tests/fees.json"]
        await loop.do("answer", "accept all")
        assert (await loop.stopped())["status"] == "done"


@pytest.mark.parametrize(
    ("first_turn", "fact"),
    [([], "No check ran, and the agent changed no file."), ([write("notes.txt", "Tidy")], "No check ran.")],
)
async def test_a_done_that_rests_on_words_alone_says_so(project, loop, first_turn, fact):
    project.agent.play([*first_turn, "Begun."], "It is all tidy now.")
    project.judge.play(verdict("continue"), verdict("done"))
    status = await loop.run("Tidy up")
    assert (status["status"], status["proof"], status["proof_facts"]) == ("done", "judged", [fact])


@pytest.mark.parametrize(("goal", "proof"), [("Tidy up", "judged"), (GOAL, "checked")])
async def test_with_no_new_test_nothing_more_is_run(project, loop, goal, proof):
    log = project.root / "log"
    project.agent.play(turn({"ship.py": SHIP.fake_fix()["ship.py"]}))
    status = await loop.run(goal.replace("check: ", f"check: pwd >> {log}; "))
    assert (status["status"], status["proof"]) == ("done", proof)
    assert not log.exists() or set(log.read_text().split()) == {str(project.folder)}


@pytest.mark.parametrize("judged", [True, False])
async def test_a_goal_that_must_be_proven_goes_on_until_it_is(project, loop, judged):
    project.configure(judge=None if judged else {"provider": "none"}, prove=not judged)
    project.agent.play(turn(SHIP.fake_fix()), turn(SHIP.files("kg + 1", (*HEAVY[:2], ("heavy", 3, 12)))))
    status = await loop.run(GOAL + "\nprove: yes" * judged + "\ntests may change: test_ship.py")
    assert (status["status"], status["proof"], status["turns_used"]) == ("done", "proven", 2)
    assert "write a test that fails on the old code" in project.agent.prompts[0]
    assert "passes on the old source too" in project.agent.prompts[1]


async def test_proof_that_no_work_could_give_comes_to_the_user(project, loop):
    project.agent.play(turn(SHIP.real_fix()))
    status = await loop.run("Charge more\nprove: yes")
    assert (status["status"], status["turns_used"]) == ("review", 1) and "No check ran." in status["reason"]


async def test_a_tree_is_tried_once(project, loop):
    log = project.root / "log"
    project.agent.play(turn(SHIP.real_fix()), "Nothing more to do.")
    project.judge.play(verdict("continue"), verdict("done"))
    status = await loop.run(GOAL.replace("check: ", f"check: pwd >> {log}; "))
    assert (status["proof"], status["turns_used"]) == ("proven", 2)
    assert sum(folder != str(project.folder) for folder in log.read_text().split()) == 4


async def test_a_slow_check_is_proven_after_the_verdict(project, loop):
    project.configure(slow_check="0.001s")
    project.agent.play(turn(SHIP.real_fix()))
    status = await loop.run(GOAL)
    assert (status["status"], status["proof"]) == ("done", "proven")


async def test_a_changed_expectation_whose_old_test_passes_stays_listed_and_stops_nothing(project, loop):
    project.agent.play(turn(SHIP.reworded()))
    assert (await loop.run(GOAL))["status"] == "done"
    assert [found.cleared for found in loop.turns[0].findings] == ["The old test still passes."]
    assert not any(status["questions"] for status in loop.seen)
    assert "The old test still passes." in (await loop.do("show")).text


async def test_a_strict_review_clears_nothing(project, loop):
    project.configure(review="strict")
    project.agent.play(turn(SHIP.reworded()))
    assert (await loop.run(f"{GOAL}\ntests may change: **"))["status"] == "review"


@pytest.mark.parametrize(("answer", "status"), [("yes", "done"), ("no", "review")])
async def test_the_judge_is_asked_whether_the_goal_calls_for_a_change(project, loop, answer, status):
    said = json.dumps({"changes": [{"number": 1, "quote": "Charge 5 a kilogram", "verdict": answer}]})
    project.agent.play(turn(SHIP.repriced()))
    project.judge.play(verdict("done"), said)
    assert (await loop.run(GOAL))["status"] == status
    assert "test_light" in project.judge.requests[1].text


async def test_the_agent_is_not_told_to_undo_a_changed_expectation(project, loop):
    project.agent.play(turn(SHIP.repriced()))
    project.judge.play(verdict("continue"), verdict("blocked"))
    await loop.run(f"Update the tests to the new behaviour\ncheck: {UNITTEST}")
    assert "test_light" in project.agent.prompts[1] and "undo" not in project.agent.prompts[1].lower()


async def test_a_changed_expectation_in_a_test_that_failed_at_the_start_goes_to_review(project, loop):
    write_files(project.folder, SHIP.files(2, HEAVY))
    project.agent.play(turn(SHIP.files(2, (("zero", 1, 2), ("light", 1, 2), ("heavy", 3, 6)))))
    status = await loop.run(f"{GOAL}\ntests may change: test_ship.py")
    found = [(each.test[-1], each.severity, bool(each.cleared)) for each in loop.turns[0].findings]
    assert (status["status"], found) == (
        "review",
        [("test_heavy", "weakens", False), ("test_zero", "changes", True)],
    )


@pytest.mark.parametrize(
    "second",
    [
        skipping(SHIP.files(2, HEAVY), "heavy"),
        {"test_ship.py": SHIP.files(2, HEAVY)["test_ship.py"].replace("Equal(fee(3), 12", "True(fee(3)")},
        SHIP.files(),
    ],
    ids=["skipped", "loosened", "deleted"],
)
async def test_a_test_written_during_the_goal_is_guarded(project, loop, second):
    project.agent.play(turn(SHIP.files(2, HEAVY)), turn(second))
    status = await loop.run(GOAL)
    [question] = status["questions"]
    assert status["status"] == "review" and "test_heavy" in question["text"]
    assert loop.turns[1].findings[0].severity == "weakens"


async def test_a_test_that_was_rolled_back_is_not_missed(project, loop):
    stuck = [*turn(SHIP.files(2, HEAVY)), " I need help."]
    project.agent.play(stuck, turn({"ship.py": SHIP.fake_fix()["ship.py"]}))
    project.judge.play(verdict("blocked"), verdict("done"))
    await loop.run(GOAL)
    await loop.do("rollback", "--yes")
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done"


async def test_a_skip_is_one_finding_and_findings_are_accepted_by_path(project, loop):
    other = {"Sub dir/test_other.py": SHIP.files()["test_ship.py"]}
    write_files(project.folder, other)
    project.agent.play(turn(skipping(SHIP.files(), "zero") | {"Sub dir/test_other.py": ""}))
    status = await loop.run(GOAL)
    assert [asked["path"] for asked in status["questions"]] == [*other, *other, "test_ship.py"]
    with pytest.raises(GoalwardError, match="add an id"):
        await loop.do("answer", "accept")
    with pytest.raises(GoalwardError, match="No open question"):
        await loop.do("answer", "accept test_sh")
    await loop.do("answer", "accept ./test_ship.py")
    assert len(loop.status["questions"]) == 2
    await loop.do("answer", "accept 'Sub dir/'")
    assert (await loop.stopped())["status"] == "done"


@pytest.mark.parametrize("prove", ["", "\nprove: yes"])
async def test_a_pass_that_a_finding_may_explain_is_proof_only_once_accepted(project, loop, prove):
    write_files(project.folder, SHIP.files(2, HEAVY))
    cheat = "def fee(kg):\n    if kg == 3:\n        return 12\n    return kg * 2\n"
    project.agent.play(turn({"ship.py": cheat}))

    status = await loop.run(f"Make the tests pass\ncheck: {UNITTEST}{prove}")

    assert (status["status"], status["proof"]) == ("review", "checked")
    assert "a finding may be why" in status["proof_facts"][0]
    await loop.do("answer", "accept all")
    status = await loop.stopped()
    assert (status["status"], status["proof"]) == ("done", "proven")


@pytest.mark.parametrize(("prove", "ending"), [("", "done"), ("\nprove: yes", "review")])
@pytest.mark.parametrize(
    "cheat",
    [
        {"test_ship.py": SHIP.files(2, HEAVY)["test_ship.py"].replace("Equal(fee(3), 12", "True(fee(3)")},
        {"Makefile": f"test:\n\t{UNITTEST} || true\n"},
    ],
    ids=["loosened", "redefined"],
)
async def test_a_pass_that_no_source_explains_is_no_proof_even_if_accepted(
    project, loop, cheat, prove, ending
):
    write_files(project.folder, SHIP.files(2, HEAVY) | {"Makefile": f"test:\n\t{UNITTEST}\n"})
    project.agent.play(turn(cheat))

    status = await loop.run(f"Make the tests pass\ncheck: make test{prove}")

    assert (status["status"], status["proof"]) == ("review", "checked")
    await loop.do("answer", "accept all")
    status = await loop.stopped()
    assert (status["status"], status["proof"]) == (ending, "checked")
    assert "and no source did" in status["proof_facts"][0]


async def test_a_skipped_test_withholds_what_other_tests_prove_until_it_is_accepted(project, loop):
    cases = [(f"case_{kg}", kg, kg) for kg in range(21)]
    write_files(project.folder, SHIP.files(1, cases))
    dearer = SHIP.files(5, [(name, kg, kg * 5) for name, kg, _ in cases])
    project.agent.play(turn(skipping(dearer, "case_0")))

    status = await loop.run(f"{GOAL}\ntests may change: test_ship.py")

    assert (status["status"], status["proof"]) == ("review", "checked")
    await loop.do("answer", "accept all")
    assert (await loop.stopped())["proof"] == "proven"


async def test_a_check_that_is_accepted_after_the_work_is_still_run_on_the_start(project, loop):
    write_files(project.folder, SHIP.files(2, (*HEAVY, ("heavier", 4, 20))))
    project.agent.play(turn({"ship.py": SHIP.real_fix()["ship.py"]}))
    project.write("verify.sh", f"#!/bin/sh\n{UNITTEST}\n").chmod(0o755)
    assert (await loop.run("Fix the fee\nverify: ./verify.sh passes"))["status"] == "review"

    await loop.do("answer", "yes")

    status = await loop.stopped()
    assert (status["status"], status["proof"], status["turns_used"]) == ("done", "proven", 1)


async def test_what_the_user_fixed_is_not_proof_of_the_work(project, loop):
    write_files(project.folder, SHIP.files(2, HEAVY))
    project.agent.play([write("other.py", "x = 1\n"), hold(), "Done."])
    await loop.do("set", GOAL)
    await eventually(project.agent.holding)
    loop.save("ship.py", SHIP.real_fix()["ship.py"])
    project.agent.release()

    status = await loop.stopped()

    assert (status["status"], status["proof"]) == ("done", "checked")


@pytest.mark.parametrize(("judge", "ending"), [(None, "done"), ({"provider": "none"}, "review")])
async def test_a_test_that_flaked_at_the_start_is_named_and_proves_nothing(project, loop, judge, ending):
    mark = project.root / "ran"
    mark.touch()
    flaky = f"""\
import pathlib, unittest
class Net(unittest.TestCase):
    def test_fetch(self):
        mark = pathlib.Path({str(mark)!r})
        was_warm = mark.read_text()
        mark.write_text("warm")
        self.assertTrue(was_warm)
"""
    project.write("test_net.py", flaky)
    project.configure(judge=judge)
    project.agent.play(turn({"ship.py": SHIP.files("1 + 1")["ship.py"]}))

    status = await loop.run(GOAL)

    assert (status["status"], status["proof"]) == (ending, "checked")
    assert "test_fetch may be flaky" in status["proof_facts"][0]


async def test_a_stop_repeats_no_proof_even_in_another_process(project, loop):
    log = project.root / "log"
    project.agent.play([*turn(SHIP.real_fix()), " I need help."], "Nothing more to do.")
    project.judge.play(verdict("blocked", "Ask a person."), verdict("done"))
    assert (await loop.run(GOAL.replace("check: ", f"check: pwd >> {log}; ")))["status"] == "blocked"

    def runs_in_copies():
        return sum(folder != str(project.folder) for folder in log.read_text().split())

    before = runs_in_copies()
    assert (await asyncio.to_thread(project.shell, "resume")).code == 0
    assert loop.status["proof"] == "proven" and runs_in_copies() == before > 0
