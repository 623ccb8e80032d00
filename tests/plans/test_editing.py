"""A plan's file being edited while it runs: by the user, whose edits hold, and by the agent."""

from pathlib import Path

import pytest

from goalward.checkpoints.commits.tasks import TaskLedger
from goalward.goal.errors import GoalwardError
from tests.support import scripted_agent as do
from tests.support.plans import making, plan_of, run_plan, start_plan, statuses, ticks
from tests.support.scripted_model import Held, verdict
from tests.support.waiting import eventually


async def held_in_first_turn(project, loop, *later, plan=None):
    project.write("PLAN.md", plan or plan_of("a", "b", "c"))
    project.agent.play([do.hold(), *making("a")], *later)
    await start_plan(loop)
    await eventually(project.agent.holding, "the first turn")


@pytest.mark.parametrize("in_editor", [True, False])
async def test_tasks_that_the_user_adds_moves_and_drops_in_mid_turn(project, loop, in_editor):
    loop.app.watch(loop.folder)
    await held_in_first_turn(project, loop, making("new"), making("c"))
    edited = plan_of("new", "a", "c") + "\nA note of mine.\n"
    (loop.save if in_editor else project.write)("PLAN.md", edited)
    project.agent.release()
    status = await loop.stopped()
    assert [task["title"] for task in status["tasks"]] == ["Write new.txt", "Write a.txt", "Write c.txt"]
    assert status["status"] == "done" and project.read("PLAN.md") == edited.replace("[ ]", "[x]")
    assert len(project.agent.prompts) == 3


async def test_a_task_that_is_reworded_under_the_judge_is_held_to_its_new_words(project, loop):
    project.write("PLAN.md", plan_of("a"))
    project.agent.play(making("a"), making("a2"))
    project.judge.play(held := Held(verdict("done")), verdict("done"))
    await start_plan(loop)
    await eventually(lambda: held.reached, "the judge")
    project.write("PLAN.md", plan_of("a") + "  check: test -f a2.txt\n")
    held.release()
    assert (await loop.stopped())["status"] == "done"
    assert "test -f a2.txt" in project.agent.prompts[1] and ticks(project) == [True]


async def test_the_users_tick_skips_a_task_and_opening_a_box_runs_it_again(project, loop):
    loop.app.watch(loop.folder)
    await held_in_first_turn(project, loop, making("c"))
    loop.save("PLAN.md", project.read("PLAN.md").replace("[ ] Write b", "[x] Write b"))
    project.agent.release()
    assert (await loop.stopped())["status"] == "done" and len(project.agent.prompts) == 2
    assert "ticked in the file, and not assessed" in (await loop.do("report")).text
    project.write("PLAN.md", project.read("PLAN.md").replace("[x] Write b", "[ ] Write b"))
    project.agent.play(making("b"))
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done" and project.read("b.txt") == "b\n"


async def test_a_save_from_a_stale_buffer_loses_neither_the_edit_nor_a_tick(project, loop):
    loop.app.watch(loop.folder)
    project.write("PLAN.md", plan := plan_of("a", "b"))
    project.agent.play(making("a"), [do.hold(), *making("b")])
    await start_plan(loop)
    await eventually(project.agent.holding, "the second task")
    loop.save("PLAN.md", plan + "\nMine.\n")
    project.agent.release()
    assert (await loop.stopped())["status"] == "done" and len(project.agent.prompts) == 2
    assert project.read("PLAN.md") == plan.replace("[ ]", "[x]") + "\nMine.\n"


@pytest.mark.parametrize("ignored", [False, True])
@pytest.mark.parametrize(
    "cheat",
    [
        do.write("PLAN.md", plan_of("a")),
        do.write("PLAN.md", plan_of("a", "b").replace("test -f b.txt", "true")),
        do.shell("sed -i.bak 's/\\[ \\]/[x]/' PLAN.md"),
        do.shell("sed -i.bak 's/\\[ \\]/[x]/' PL*.md"),
        do.shell("sed -i.bak -e 's/test -f b.txt/true/' *.md"),
        do.shell("find . -name 'P*' -exec sed -i.bak '/b.txt/d' {} +"),
        do.write("PLAN.md", plan_of("a", "b", "c")),
        do.delete("PLAN.md"),
    ],
)
async def test_the_agent_cannot_get_out_of_a_task(project, loop, cheat, ignored):
    project.write(".gitignore", "PLAN.md\n" * ignored)
    project.write("PLAN.md", plan_of("a", "b"))
    project.agent.play([*making("a"), cheat], "It is done.")
    status = await run_plan(loop)
    assert (status["status"], statuses(status)) == ("paused", ["done", "paused"])
    assert project.read("PLAN.md") == plan_of("a", "b").replace("[ ]", "[x]", 1)


async def test_the_agents_edits_are_undone_around_the_users_and_kept_in_a_copy(project, loop):
    loop.app.watch(loop.folder)
    project.write("PLAN.md", plan := plan_of("a", "b"))
    narrowing = do.shell("find . -name 'P*' -exec sed -i.bak 's/test -f b.txt/true/' {} +")
    project.agent.play([narrowing, do.hold(), *making("a")], making("b"))
    await start_plan(loop)
    async with loop.while_thinking(project.agent):
        loop.save("PLAN.md", project.read("PLAN.md").replace("Letters", "My letters"))
    status = await loop.stopped()
    assert project.read("PLAN.md") == plan.replace("Letters", "My letters").replace("[ ]", "[x]")
    (warning,) = status["warnings"]
    assert "check: true" in Path(warning.rpartition(" ")[2][:-1]).read_text() and "are undone" in warning


async def test_a_running_task_that_the_user_takes_out_is_set_aside_without_another_turn(project, loop):
    project.write("PLAN.md", plan_of("a", "b"))
    project.agent.play([do.write("half.txt", "half\n"), do.hold(), "Not yet."], making("b"))
    await start_plan(loop)
    async with loop.while_thinking(project.agent):
        project.write("PLAN.md", plan_of("b"))
    status = await loop.stopped()
    assert (status["status"], statuses(status), len(project.agent.prompts)) == ("done", ["done"], 2)
    (warning,) = (
        text for text in status["warnings"] if "Task 1 was taken out of PLAN.md while it ran" in text
    )
    assert "+half" in Path(warning.rpartition(" ")[2][:-1]).read_text()
    assert not (project.folder / "half.txt").exists() and "taken out of" in (await loop.do("report")).text


async def test_a_plan_that_the_user_breaks_pauses_until_it_is_mended(project, loop):
    loop.app.watch(loop.folder)
    await held_in_first_turn(project, loop, making("b"), plan=plan_of("a", "b"))
    loop.save("PLAN.md", "Half a thought")
    project.agent.release()
    assert "has no task" in (await loop.stopped())["reason"] and project.read("PLAN.md") == "Half a thought"
    project.write("PLAN.md", plan_of("a", "b"))
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done" and len(project.agent.prompts) == 2


async def test_a_stop_takes_back_the_agents_ticks_and_an_unsaved_plan_is_not_run(project, loop):
    project.write("PLAN.md", plan := plan_of("a", "b"))
    project.agent.play([do.write("PLAN.md", plan.replace("[ ]", "[x]")), do.hold()])
    await start_plan(loop)
    await eventually(project.agent.holding, "the first turn")
    await loop.do("stop")
    assert statuses(await loop.stopped()) == ["paused", "pending"] and project.read("PLAN.md") == plan
    loop.unsaved.add(project.folder / "PLAN.md")
    with pytest.raises(GoalwardError, match=r"Save PLAN\.md first"):
        await start_plan(loop)


async def test_a_tick_that_was_written_but_not_recorded_is_still_rolled_back(project, loop, monkeypatch):
    """A kill between the two leaves the same state as this failure."""
    keep_plan = TaskLedger.keep_plan

    def fail_at_the_tick(ledger, record, written=None):
        if written:
            monkeypatch.setattr(TaskLedger, "keep_plan", keep_plan)
            raise GoalwardError("The disk is full.")
        keep_plan(ledger, record)

    monkeypatch.setattr(TaskLedger, "keep_plan", fail_at_the_tick)
    project.agent.play(making("a"), making("b"))
    project.write("PLAN.md", plan_of("a", "b"))
    assert "The disk is full." in (await run_plan(loop))["reason"]
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done"
    await loop.do("rollback", "1 --yes")
    assert ticks(project) == [True, False]
    await loop.do("rollback", "0 --yes")
    assert ticks(project) == [False, False] and not list(project.folder.glob("?.txt"))
