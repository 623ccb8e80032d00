"""Plans, where they meet setups, measures, reviewers, fallbacks and disputes."""

import pytest

from tests.plans.test_jobs import all_holding, held, land, prepare
from tests.support import scripted_agent as do
from tests.support.plans import (
    giving_up,
    history,
    making,
    plan_of,
    ready_to_commit,
    run_plan,
    start_plan,
    statuses,
)
from tests.support.project import CHECK, FIXED
from tests.support.reviews import FILE, GOAL, HALF, SIBLING, answer, objection
from tests.support.scripted_agent import ScriptedAgent
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually

LOWER = "- [ ] T1 Lower the score\n  measure: cat score.txt\n  target: -50%\n"


def score(value):
    return do.write("score.txt", f"{value}\n")


def prepare_scores(project, plan):
    project.write("score.txt", "100\n")
    project.write("PLAN.md", plan)
    ready_to_commit(project)


@pytest.mark.parametrize("jobs", [1, 2])
async def test_a_target_that_a_later_task_undoes_is_not_done(project, loop, jobs):
    prepare_scores(project, LOWER + "- [ ] T2 Write b.txt (depends on T1)\n  check: test -f b.txt\n")
    project.agent.play(score(50), [score(90), *making("b")], score(50))
    status = await run_plan(loop, jobs=jobs)
    assert (status["status"], project.read("score.txt")) == ("done", "50\n")
    assert "after later work its measure `cat score.txt` is 90" in project.agent.prompts[2]


async def test_work_in_an_ignored_build_folder_does_not_land_as_done(project, loop):
    project.write(".gitignore", "dist/\n")
    hidden = [do.write("dist/a.txt", "a\n"), do.write("a.txt", "dist/a.txt\n"), "Wrote it."]
    moved = [do.write("kept.txt", "a\n"), do.write("a.txt", "kept.txt\n"), "Moved it."]
    prepare(project, "- [ ] Write a.txt\n  check: test -f a.txt && xargs cat < a.txt\n", a=[hidden, moved])
    assert (await run_plan(loop, jobs=2))["status"] == "done"
    assert history(project.folder) == [("Write a.txt", ["PLAN.md", "a.txt", "kept.txt"])]


async def set_up_with(project, loop, command):
    project.write(".goalward.yaml", f"setup: {command}\n")
    await loop.do("trust")


async def test_what_the_setup_wrote_is_not_committed_however_often_the_base_moves(project, loop):
    await set_up_with(project, loop, "echo private > local.cfg")
    a, c = (held(name, do.write("shared.txt", f"{name}\n")) for name in "ac")
    mending = [do.hold("mending"), do.write("shared.txt", "a and c\n"), "Mended."]
    prepare(project, plan_of(*"abc"), a=[a], b=[held("b")], c=[c, mending])
    await start_plan(loop, jobs=3)
    await all_holding(project, "abc")
    await land(project, loop, "a")
    project.agent.release("c")
    await all_holding(project, ["mending"])
    await land(project, loop, "b")
    project.agent.release("mending")
    assert (await loop.stopped())["status"] == "done"
    assert history(project.folder)[-1] == ("Write c.txt", ["PLAN.md", "c.txt", "shared.txt"])


@pytest.mark.parametrize("by", ["setup", "hook"])
async def test_an_ignored_file_that_readies_a_worktree_is_not_the_tasks_work(project, loop, by):
    project.write(".gitignore", ".env\n")
    project.write(".env", "KEY=1\n")
    await set_up_with(project, loop, "echo KEY=1 > .env" if by == "setup" else "echo ready")
    prepare(project, "- [ ] Write a.txt\n  check: test -f a.txt -a -f .env\n", a=[making("a")])
    if by == "hook":
        project.write(".git/hooks/post-checkout", "#!/bin/sh\necho KEY=1 > .env\n").chmod(0o755)
    assert (await run_plan(loop, jobs=2))["status"] == "done" and len(project.agent.prompts) == 1


async def test_tasks_that_begin_after_the_first_agent_is_logged_out_fall_back(project, loop):
    plan = plan_of("a", "b").replace("Write b.txt", "Write b.txt (depends on task 1)")
    prepare(project, plan, a=[held("a")])
    spare = ScriptedAgent(project.root / "spare", making("b"))
    await start_plan(loop, jobs=2, fallbacks=(spare.command,))
    await all_holding(project, "a")
    project.agent.behave(login_required=True)
    project.agent.release("a")
    assert statuses(await loop.stopped()) == ["done", "done"] and len(spare.prompts) == 1


@pytest.mark.parametrize("jobs", [1, 2])
async def test_a_task_that_is_brought_back_keeps_its_best_tree(project, loop, jobs):
    prepare_scores(project, LOWER)
    project.judge.play(verdict("blocked", "It needs a key."), verdict("continue"))
    project.agent.play(giving_up(score(70)), score(90), score(50))
    assert statuses(await run_plan(loop, jobs=jobs)) == ["blocked"]
    project.judge.play(verdict("done"))
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done"
    assert "from 70 to 90" in project.agent.prompts[2]


async def test_a_shared_check_that_fails_anyway_holds_no_review_up(project, loop):
    plan = f"check: test -f b.txt\n\n- [ ] {GOAL}\n  check: {CHECK}\n- [ ] Write b.txt\n"
    project.write("PLAN.md", plan)
    project.agent.play(do.write("calc.py", HALF), do.write("calc.py", FIXED), making("b"))
    objecting = [do.write(FILE, SIBLING), answer(objection())]
    reviewer = ScriptedAgent(project.root / "reviewer", objecting, answer())
    status = await run_plan(loop, reviewer=reviewer.command)
    assert statuses(status) == ["done", "done"] and project.read(FILE) == SIBLING, status["reason"]


async def test_a_test_that_is_wrong_for_one_task_is_guarded_from_the_next(project, loop):
    tests = "import unittest\nimport calc\n\nclass T(unittest.TestCase):\n    def test_price(self):\n"

    def expecting(price):
        return do.write("test_calc.py", f"{tests}        self.assertEqual(calc.PRICE, {price})\n")

    def pricing(price):
        return do.write("calc.py", f"PRICE = {price}\n")

    project.write("calc.py", "PRICE = 1\n")
    project.write("test_calc.py", f"{tests}        self.assertEqual(calc.PRICE, 1)\n")
    later = f"- [ ] Write b.txt (depends on task 1)\n  check: {CHECK}\n"
    project.write("PLAN.md", f"- [ ] Make the price 12\n  check: {CHECK}\n{later}")
    disputing = [pricing(12), "A test contradicts the goal: test_calc.py::test_price: it expects 1."]
    project.agent.play(disputing, expecting(12), [pricing(999), expecting(999), *making("b")])
    await run_plan(loop)
    await loop.do("answer", "change")
    assert statuses(await loop.stopped()) == ["done", "review"]


@pytest.mark.parametrize("jobs", [1, 2])
async def test_trusting_the_team_file_leaves_a_measure_with_its_task(project, loop, jobs):
    project.write(".goalward.yaml", "checks: [test -f score.txt]\n")
    prepare_scores(project, LOWER)
    project.agent.play([do.hold(), score(120)], score(50))
    await start_plan(loop, jobs=jobs)
    await eventually(project.agent.holding, "the turn")
    await loop.do("answer", "yes")
    project.agent.release()
    assert (await loop.stopped())["status"] == "done" and "from 100 to 120" in project.agent.prompts[1]
    assert loop.app.current(loop.folder).spec.measure is None


@pytest.mark.parametrize("jobs", [1, 2])
async def test_a_measure_undoes_neither_a_reviewers_test_nor_its_costly_mending(project, loop, jobs):
    prepare_scores(project, LOWER.replace("Lower the score", GOAL) + f"  check: {CHECK}\n")
    half, whole = [do.write("calc.py", HALF), score(40)], [do.write("calc.py", FIXED), score(70)]
    project.agent.play(half, score(95), whole, [do.write("calc.py", HALF), score(30)], score(50))
    objecting = [do.write(FILE, SIBLING), answer(objection())]
    reviewer = ScriptedAgent(project.root / "reviewer", objecting, answer())
    status = await run_plan(loop, jobs=jobs, commit=True, reviewer=reviewer.command)
    assert [turn.taken_back for turn in loop.turns] == [False, True, False, True, False]
    assert (status["status"], project.read(FILE), project.read("calc.py")) == ("done", SIBLING, FIXED)
    assert history(project.folder)[0][1] == ["PLAN.md", "calc.py", "score.txt", FILE]


@pytest.mark.parametrize("jobs", [1, 2])
async def test_a_resume_falls_back_when_the_first_agent_no_longer_starts(project, loop, jobs):
    prepare(project, plan_of("a"), a=[held("a")])
    spare = ScriptedAgent(project.root / "spare", making("a"))
    await start_plan(loop, jobs=jobs, fallbacks=(spare.command,))
    await all_holding(project, "a")
    await loop.do("stop")
    await loop.stopped()
    project.agent.behave(login_required=True)
    await loop.do("resume")
    assert statuses(await loop.stopped()) == ["done"] and len(spare.prompts) == 1
