"""A plan going from task to task, and what becomes of those that are not done."""

import json
import os
from pathlib import Path

import pytest

from goalward.goal.errors import GoalwardError, NoHeadroomError
from goalward.goal.spec import Limits
from tests.support import scripted_agent as do
from tests.support.plans import giving_up, making, plan_of, run_plan, start_plan, statuses, ticks
from tests.support.processes import running
from tests.support.project import CHECK, FIXED, TESTS
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually
from tests.support.workspaces import git


async def test_each_task_is_proven_in_a_conversation_of_its_own(project, loop):
    plan = plan_of("a", "b").replace("\n\n", "\n\nUse lower case.\n\n- [X] Old work\n")
    project.write("PLAN.md", plan)
    project.agent.play(making("a"), [do.write("PLAN.md", plan.replace("[ ]", "[x]")), "Done."], making("b"))
    status = await run_plan(loop)
    assert (status["status"], status["proof"], status["objective"]) == ("done", "proven", "Letters")
    assert status["tasks"] == [
        {"id": "1", "title": "Old work", "status": "done"},
        {"id": "2", "title": "Write a.txt", "status": "done"},
        {"id": "3", "title": "Write b.txt", "status": "done"},
    ]
    assert [turn.outcome for turn in loop.turns] == ["done", "continue", "done"]
    assert project.read("PLAN.md") == plan.replace("[ ]", "[x]")
    first, second, third = project.agent.events("prompt", "agent")
    assert first["session"] != second["session"] == third["session"]
    assert "b.txt" not in first["text"]
    for words in ("Goal: Write b.txt", "Use lower case.", "2: Write a.txt", "Wrote a."):
        assert words in second["text"]
    assert "a.txt" not in project.judge.requests[-1].text.partition("# Evidence")[2].replace(
        "Write a.txt", ""
    ).replace("test -f a.txt", "")
    assert "+a\n" in (diff := (await loop.do("diff")).text) and "+b\n" in diff


async def test_a_blocked_task_is_set_aside_and_resume_brings_it_back(project, loop):
    plan = plan_of("a", "b", "c").replace("Write b.txt", "Write b.txt (depends on task 1)")
    project.write("PLAN.md", plan)
    cheat = do.write("PLAN.md", plan.replace("[ ]", "[x]"))
    project.agent.play(
        giving_up(do.write("half.txt", "half\n"), do.write("calc.py", FIXED), cheat), making("c")
    )
    status = await run_plan(loop)
    assert (status["status"], statuses(status)) == ("blocked", ["blocked", "pending", "done"])
    assert "It needs a key." in status["reason"] and ticks(project) == [False, False, True]
    assert not (project.folder / "half.txt").exists() and project.read("calc.py") != FIXED
    assert "+half" in Path(loop.app.current(loop.folder).plan.tasks[0].patch).read_text()
    assert [turn.outcome for turn in loop.turns] == ["blocked", "done"]

    project.agent.play(making("a"), making("b"))
    await loop.do("say", "The key is in the vault.")
    status = await loop.stopped()
    assert (status["status"], ticks(project)) == ("done", [True] * 3)
    assert project.read("half.txt") == "half\n" and project.read("calc.py") == FIXED
    assert all("in the vault" in prompt for prompt in project.agent.prompts[2:])
    assert [turn.number for turn in loop.turns] == [1, 2, 3, 4]


@pytest.mark.parametrize("choice", ["accept", "reject"])
async def test_a_task_in_review_waits_for_the_end_and_for_an_answer(project, loop, choice):
    project.write("PLAN.md", f"- [ ] Fix add\n  check: {CHECK}\n- [ ] Write b.txt\n")
    weakened = TESTS.replace("    def test_sum", "    @unittest.skip('later')\n    def test_sum")
    project.agent.play(do.write("test_calc.py", weakened), making("b"))
    status = await run_plan(loop)
    assert (status["status"], statuses(status)) == ("review", ["review", "done"])
    assert status["questions"][0]["text"].startswith("Task 1: ") and project.read("test_calc.py") == TESTS

    project.agent.play([do.write("test_calc.py", TESTS), do.write("calc.py", FIXED)])
    await loop.do("answer", f"{choice} all")
    assert (await loop.stopped())["status"] == "done" and ticks(project) == [True, True]
    report = (await loop.do("report")).text
    if choice == "accept":
        assert len(project.agent.prompts) == 2 and project.read("test_calc.py") == weakened
        assert "Accepted by the user." in report.partition("## What was accepted")[2]
    else:
        assert "rejected this change" in project.agent.prompts[2] and "accepted" not in report


async def test_setting_aside_leaves_the_users_work(project, loop):
    project.write("PLAN.md", plan_of("a"))
    project.write("calc.py", "mine\n")
    project.agent.play(giving_up(do.write("calc.py", "mine\nthe agent's\n"), do.hold()))
    await start_plan(loop)
    await eventually(project.agent.holding, "the turn")
    project.write("notes.txt", "typed meanwhile\n")
    project.agent.release()
    assert (await loop.stopped())["status"] == "blocked"
    assert (project.read("calc.py"), project.read("notes.txt")) == ("mine\n", "typed meanwhile\n")


async def test_with_no_judge_a_task_that_no_check_proves_is_left_to_the_user(project, loop):
    project.configure(judge={"provider": "none"})
    project.write("PLAN.md", "check: true\n\n- [ ] Tidy up\n" + plan_of("b"))
    project.agent.play(making("a"), making("b"))
    assert statuses(await run_plan(loop)) == ["review", "done"]
    await loop.do("answer", "accept")
    assert (await loop.stopped())["status"] == "done" and project.read("a.txt") == "a\n"
    assert "where nothing proved it" in (await loop.do("report")).text


@pytest.mark.parametrize(
    ("own", "steps", "cause"),
    [
        ("", ["Thinking."] * 2, "stalled"),
        ("--max-turns 1", [making("x")], "turns"),
        ("--tokens 50", [making("x"), "I stop here."], "tokens"),
    ],
)
async def test_a_task_that_stalls_or_spends_its_limit_does_not_stop_the_rest(
    project, loop, own, steps, cause
):
    project.write("PLAN.md", plan_of("a", "b").replace("-f a.txt\n", f"-f a.txt\n  {own}\n"))
    project.agent.play(*steps, making("b"))
    status = await run_plan(loop)
    assert (status["status"], status["cause"], statuses(status)) == ("paused", cause, ["paused", "done"])
    assert not (project.folder / "x.txt").exists()


async def test_a_task_that_spends_its_time_does_not_stop_the_rest(project, loop):
    project.write("PLAN.md", plan_of("a", "b").replace("-f a.txt\n", "-f a.txt\n  --max-time 2s\n"))
    # One step for both tasks, since the time may be up before the first is prompted.
    project.agent.play([do.hold(), *making("b")])
    await start_plan(loop)
    await loop.reaches(checks=["test -f b.txt"])
    project.agent.release()
    status = await loop.stopped()
    assert (status["status"], status["cause"], statuses(status)) == ("paused", "time", ["paused", "done"])


async def test_a_limit_on_the_whole_stops_the_plan_until_it_is_raised(project, loop):
    project.write("PLAN.md", plan_of("a", "b", "c"))
    project.agent.play(*map(making, "abc"))
    status = await run_plan(loop, limits=Limits(tokens=200))
    assert (status["cause"], statuses(status)) == ("tokens", ["done", "done", "paused"])
    with pytest.raises(NoHeadroomError):
        await loop.do("resume")
    await loop.do("resume", "--tokens 5k")
    assert (await loop.stopped())["status"] == "done" and len(project.agent.prompts) == 3


async def test_one_task_can_be_picked(project, loop):
    project.write("PLAN.md", plan_of("a", "b"))
    project.agent.play(making("b"))
    with pytest.raises(GoalwardError, match=r"no task 9\. Its tasks are 1, 2"):
        await loop.do("plan", "PLAN.md --task 9")
    await loop.do("set", "--plan PLAN.md --task 2")
    status = await loop.stopped()
    assert (status["status"], statuses(status), ticks(project)) == (
        "done",
        ["skipped", "done"],
        [False, True],
    )


async def test_stories_run_by_priority_and_only_passes_changes(project, loop):
    stories = [
        {"id": f"US-{n}", "title": f"Write {name}.txt", "acceptanceCriteria": [f"{name} is there"]}
        | {"priority": priority, "passes": False}
        for n, (name, priority) in enumerate([("a", 2), ("b", 1)], 1)
    ]
    text = json.dumps({"branchName": "letters", "userStories": stories}, indent=3)
    project.write("prd.json", text)
    project.agent.play(making("b"), making("a"))
    assert (await run_plan(loop, "prd.json"))["proof"] == "judged"
    assert "b is there" in project.agent.prompts[0] and "b is there" in project.judge.requests[0].text
    assert project.read("prd.json") == text.replace("false", "true")


async def test_a_rollback_opens_the_boxes_of_the_tasks_that_it_undoes(project, loop):
    project.write("PLAN.md", plan_of("a", "b"))
    project.agent.play(making("a"), making("b"))
    await run_plan(loop)
    await loop.do("rollback", "1 --yes")
    assert (statuses(await loop.stopped()), ticks(project)) == (["done", "pending"], [True, False])
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done" and project.read("b.txt") == "b\n"


async def test_a_tick_crosses_no_boundary_and_a_tasks_job_ends_with_it(project, loop):
    plan = "boundaries: ./a.txt, ./b.txt\n\n" + plan_of("a", "b")
    project.write("PLAN.md", plan)
    tick = do.write("PLAN.md", plan.replace("[ ]", "[x]", 1))
    project.agent.play([tick, do.background("sleep 600"), *making("a")], [do.hold(), *making("b")])
    await start_plan(loop)
    await eventually(project.agent.holding, "the second task")
    assert loop.status["paths"] == ["a.txt", "b.txt"] and not running(project.agent.background_pids[0])
    project.agent.release()
    assert (await loop.stopped())["status"] == "done"


async def test_the_judge_can_block_a_task_and_the_first_left_gives_the_status(project, loop):
    project.write("PLAN.md", plan_of("a", "b", "c"))
    project.agent.play("I cannot reach the server.", "Hm.", "Hm.", making("c"))
    project.judge.play(verdict("blocked", "No access."), *[verdict("continue")] * 2, verdict("done"))
    status = await run_plan(loop)
    assert (status["status"], statuses(status)) == ("blocked", ["blocked", "paused", "done"])
    left = (await loop.do("report")).text.partition("## What is left")[2].partition("\n## ")[0]
    assert "No access." in left and "No progress" in left and "c.txt" not in left


@pytest.mark.parametrize("mended", [True, False])
async def test_a_task_that_later_work_breaks_is_not_done_until_its_check_passes_again(project, loop, mended):
    project.write("PLAN.md", plan_of("a", "b"))
    swap_back = [*making("a"), do.delete("b.txt")]
    swap = [*making("b"), do.delete("a.txt")]
    project.agent.play(making("a"), swap, making("a") if mended else swap_back, swap)
    status = await run_plan(loop)
    assert "after later work its check `test -f a.txt` fails" in project.agent.prompts[2]
    assert (statuses(status), ticks(project)) == (["done" if mended else "blocked", "done"], [mended, True])
    assert status["status"] == statuses(status)[0] and len(project.agent.prompts) == 4 - mended


async def test_a_set_aside_patch_applies_whatever_the_files_hold(project, loop):
    git(project.root, "init", "-q", "--template=")  # so the goal's folder is below the top
    project.write("PLAN.md", plan_of("a"))
    (project.folder / "old.txt").write_bytes(b"caf\xe9\r\nno end")
    work = r"printf '\0\1' > logo.png; echo x >> old.txt; : > 'é mpty'; chmod +x calc.py; rm test_calc.py"
    project.agent.play(giving_up(do.shell(work)))
    await run_plan(loop)
    assert not (project.folder / "logo.png").exists()
    project.git("apply", loop.app.current(loop.folder).plan.tasks[0].patch)
    wanted = {"logo.png": b"\0\1", "old.txt": b"caf\xe9\r\nno endx\n", "é mpty": b""}
    assert {name: (project.folder / name).read_bytes() for name in wanted} == wanted
    assert os.access(project.folder / "calc.py", os.X_OK) and not (project.folder / "test_calc.py").exists()


async def test_a_task_that_is_set_aside_again_keeps_its_earlier_patch(project, loop):
    project.write("PLAN.md", plan_of("a"))
    project.agent.play(giving_up(do.write("calc.py", "first\n")), giving_up(do.write("b.txt", "second\n")))
    await run_plan(loop)
    earlier = Path(loop.app.current(loop.folder).plan.tasks[0].patch)
    project.write("calc.py", "mine\n")
    await loop.do("resume")
    assert str(earlier) in (await loop.stopped())["warnings"][-1] and "+first" in earlier.read_text()
    assert "+second" in Path(loop.app.current(loop.folder).plan.tasks[0].patch).read_text()
