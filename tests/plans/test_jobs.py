"""Tasks that run at once, each in a worktree, and land one at a time."""

from pathlib import Path

import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.spec import Limits
from goalward.processes.tree import MARKER
from tests.support import scripted_agent as do
from tests.support.plans import (
    giving_up,
    history,
    left_over,
    making,
    plan_of,
    ready_to_commit,
    run_plan,
    start_plan,
    statuses,
    ticks,
)
from tests.support.processes import running, with_marker
from tests.support.project import finish
from tests.support.waiting import eventually, until
from tests.support.workspaces import git


def prepare(project, plan, **scripts):
    project.write("PLAN.md", plan)
    project.write("shared.txt", "one\n")
    ready_to_commit(project)
    play(project, **scripts)


def play(project, **scripts):
    project.agent.play_by_goal({f"Write {name}.txt": steps for name, steps in scripts.items()})


def held(name, *first):
    return [*first, do.hold(name), *making(name)]


async def all_holding(project, names):
    await eventually(lambda: all(map(project.agent.holding, names)), f"the turns of {names}")


async def land(project, loop, name):
    project.agent.release(name)
    await eventually(lambda: f"[x] Write {name}" in project.read("PLAN.md"), f"task {name} to land")


async def test_independent_tasks_run_at_once_and_land_as_one_commit_each(project, loop):
    plan = plan_of("a", "b", "c").replace("Write c.txt", "Write c.txt (depends on task 1)")
    commits_itself = [*held("a"), do.shell("git add -A && git commit -qm Mine")]
    prepare(project, plan, a=[commits_itself], b=[held("b")], c=[[do.shell("cp a.txt c.txt"), "Copied."]])
    project.write("mine.txt", "staged\n")
    project.git("add", "mine.txt")
    await start_plan(loop, jobs=3)
    await all_holding(project, "ab")
    assert (
        statuses(loop.status) == ["active", "active", "pending"] and "tasks 1, 2 of 3" in loop.status["line"]
    )
    assert "do not see your uncommitted changes: mine.txt" in loop.status["warnings"][0]
    await land(project, loop, "b")
    project.agent.release("a")
    status = await loop.stopped()

    assert (status["status"], status["proof"], ticks(project)) == ("done", "proven", [True] * 3)
    assert history(project.folder) == [(f"Write {name}.txt", ["PLAN.md", f"{name}.txt"]) for name in "bac"]
    assert status["commits"] == git(project.folder, "rev-list", "--reverse", "-3", "HEAD").split()
    assert git(project.folder, "status", "--short") == "A  mine.txt" and project.read("c.txt") == "a\n"
    assert [(turn.number, turn.outcome) for turn in loop.turns] == [(1, "done"), (2, "done"), (3, "done")]
    assert len(project.judge.requests) == 3 and status["tokens_used"] >= 300
    assert not left_over(project) and not any(map(running, project.agent.pids))
    assert "+a\n" in (diff := (await loop.do("diff", "2")).text) and "+b\n" not in diff

    await loop.do("rollback", "1 --yes")
    assert (statuses(await loop.stopped()), ticks(project)) == (
        ["pending", "done", "pending"],
        [False, True, False],
    )
    assert sorted(file.name for file in project.folder.glob("?.txt")) == ["b.txt"]
    await loop.do("resume")
    assert "lacks the rollback of a.txt, c.txt" in (await loop.stopped())["reason"]
    await loop.do("rollback", "undo")
    await loop.do("resume")
    assert (await loop.stopped())["status"] == "done" and len(project.agent.prompts) == 3


async def test_a_conflict_goes_back_to_its_agent_until_the_markers_are_gone(project, loop):
    mended = [do.shell("cat shared.txt"), "Done."], [do.write("shared.txt", "a and b\n"), "Mended."]
    a, b = (held(name, do.write("shared.txt", f"{name}\n")) for name in "ab")
    prepare(project, "check: test -f a.txt\n\n" + plan_of("a", "b"), a=[a], b=[b, *mended])
    await start_plan(loop, jobs=2)
    await all_holding(project, "ab")
    await land(project, loop, "a")
    project.agent.release("b")
    assert (await loop.stopped())["status"] == "done" and project.read("shared.txt") == "a and b\n"
    _, conflict, markers = project.agent.prompts_for("Write b.txt")
    assert "conflicts with work that has landed since, in shared.txt" in conflict
    assert "<<<<<<< HEAD\na\n=======\nb\n" in project.agent.shell_results[0][1]
    assert "Conflicts are still marked in shared.txt" in markers and "fails" not in conflict
    assert history(project.folder)[1] == ("Write b.txt", ["PLAN.md", "b.txt", "shared.txt"])
    assert not left_over(project) and not list(project.home.state.rglob("*.patch"))


async def test_a_failure_on_the_merged_tree_never_reaches_the_users_branch(project, loop):
    plan = "check: ! test -f a.txt -a -f clash.txt\n\n" + plan_of("a", "b")
    mending = [do.hold("mending"), do.delete("clash.txt"), "Mended."]
    prepare(project, plan, a=[held("a")], b=[held("b", do.write("clash.txt", "")), mending])
    await start_plan(loop, jobs=2)
    await all_holding(project, "ab")
    await land(project, loop, "a")
    project.agent.release("b")
    await all_holding(project, ["mending"])
    assert len(history(project.folder)) == 1 and not (project.folder / "b.txt").exists()
    assert "clash.txt` fails" in (prompt := project.agent.prompts[-1]) and "Other work has landed" in prompt
    project.agent.release("mending")
    assert (await loop.stopped())["status"] == "done"
    assert history(project.folder)[1] == ("Write b.txt", ["PLAN.md", "b.txt"])


def test_a_killed_plan_with_a_conflict_and_a_blocked_task_leaves_nothing_behind(project):
    a, b = (held(name, do.write("shared.txt", f"{name}\n")) for name in "ab")
    b_again = [do.write("shared.txt", "b\n"), *making("b")], [do.write("shared.txt", "a and b\n"), "Mended."]
    c = giving_up(do.write("half.txt", "half\n"))
    prepare(
        project, plan_of(*"abcd"), a=[a], b=[b, *b_again], c=[c], d=[held("d", do.background("sleep 600"))]
    )
    owner = project.start("run", "--plan", "PLAN.md", "--jobs", "4")
    until(lambda: all(map(project.agent.holding, "abd")), "the turns")
    project.agent.release("a")
    until(lambda: statuses(project.status())[::2] == ["done", "blocked"], "a task to land, and one to block")
    owner.kill()
    finish(owner)
    assert statuses(project.status()) == ["done", "paused", "blocked", "paused"]

    project.agent.release("d")
    run = project.shell("resume")
    status = project.status()
    assert (run.code, statuses(status)) == (4, ["done", "done", "blocked", "done"]), run.out
    assert sorted(subject for subject, _ in history(project.folder)) == [
        f"Write {name}.txt" for name in "abd"
    ]
    assert project.read("shared.txt") == "a and b\n" and git(project.folder, "status", "--short") == ""
    assert not left_over(project) and not with_marker(MARKER, status["id"])
    assert not any(map(running, project.agent.pids + project.agent.background_pids))
    assert "agent (task 2): Mended." in run.out and "(task 2): It conflicts" in run.out
    assert "+half\n" in project.shell("diff", "--task", "3").out

    play(project, c=[making("c")])
    assert project.shell("say", "The key is in the vault.").code == 0
    assert history(project.folder)[-1] == ("Write c.txt", ["PLAN.md", "c.txt", "half.txt"])
    assert not left_over(project)


@pytest.mark.parametrize("edited", [False, True])
def test_a_task_that_landed_as_its_owner_was_killed_is_rolled_back_unless_the_user_edited_it(project, edited):
    prepare(project, plan_of("a", "b"), a=[held("a")], b=[held("b")])
    owner = project.start("run", "--plan", "PLAN.md", "--jobs", "2")
    until(lambda: all(map(project.agent.holding, "ab")), "the turns")
    killer = project.write(".git/hooks/post-merge", f"#!/bin/sh\nrm $0; kill -9 {owner.pid}\n")
    killer.chmod(0o755)
    project.agent.release("a")
    assert finish(owner).code == -9 and (project.folder / "a.txt").exists()
    if edited:
        project.write("a.txt", "mine\n")

    project.agent.release("b")
    assert project.shell("resume").code == 0
    assert project.shell("rollback", "0", "--yes").code == 0
    left = {file.name: file.read_text() for file in project.folder.glob("?.txt")}
    assert left == ({"a.txt": "mine\n"} if edited else {})


async def test_a_limit_holds_for_all_tasks_together_and_clear_leaves_their_patches(project, loop):
    spending = {
        name: [[do.hold(), do.write(f"{name}.half", "half\n"), do.usage(300)], "I stop."] for name in "abc"
    }
    prepare(project, plan_of("a", "b", "c"), **spending)
    await start_plan(loop, jobs=2, limits=Limits(tokens=250))
    await eventually(lambda: len(project.agent.events("hold")) == 2, "two turns")
    project.agent.release()
    status = await loop.stopped()
    assert (status["cause"], statuses(status)) == ("tokens", ["paused", "paused", "pending"])
    assert "The token budget of 250 is spent" in status["reason"] and len(project.agent.prompts) == 4
    assert "+half\n" in (diff := (await loop.do("diff", "--task 1")).text) and "b.half" not in diff
    assert "task 1, 2 has not landed, and stays" in (await loop.do("rollback", "0 --yes")).text

    await loop.do("clear")
    patches = [text.rpartition(" ")[2][:-1] for text in (await loop.stopped())["warnings"] if "patch" in text]
    assert not left_over(project)
    project.git("apply", *patches)
    assert (project.read("a.half"), project.read("b.half")) == ("half\n", "half\n")


def test_removing_a_plans_worktree_removes_those_of_its_tasks(project):
    prepare(project, plan_of("a", "b"), **{name: [held(name, do.write("half.txt", name))] for name in "ab"})
    owner = project.start("run", "--plan", "PLAN.md", "--jobs", "2", "--worktree", "--json")
    until(lambda: all(map(project.agent.holding, "ab")), "the turns")
    owner.terminate()
    cleared = project.shell("clear", "--goal", finish(owner).status["id"], "--remove-worktree")
    assert (
        cleared.code == 0 and [each for each in left_over(project) if not str(each).endswith(".json")] == []
    )
    patches = list(project.home.state.rglob("*.patch"))
    assert len(patches) == 2 and all(str(patch) in cleared.out + cleared.err for patch in patches)


async def test_the_users_work_and_their_edits_to_the_plan_win(project, loop):
    a = held("a", do.write("shared.txt", "a\n"))
    prepare(project, plan_of("a", "b", "c"), a=[a], b=[held("b")], c=[held("c")])
    await start_plan(loop, jobs=3)
    await all_holding(project, "abc")
    project.write("theirs.txt", "committed meanwhile\n")
    project.git("add", "theirs.txt")
    project.git("commit", "-qm", "Theirs")
    project.write("shared.txt", "mine\n")
    project.write("PLAN.md", edited := plan_of("a", "c") + "\nA note of mine.\n")
    for name in "abc":
        project.agent.release(name)
    status = await loop.stopped()
    assert statuses(status) == ["blocked", "done"] and "work in shared.txt is in its way" in status["reason"]
    assert [subject for subject, _ in history(project.folder)] == ["Theirs", "Write c.txt"]
    assert project.read("PLAN.md") == edited.replace("[ ] Write c", "[x] Write c")
    assert project.read("shared.txt") == "mine\n" and not (project.folder / "b.txt").exists()
    assert any("was taken out of PLAN.md while it ran" in text for text in status["warnings"])
    assert "+a\n" in Path(loop.app.current(loop.folder).plan.tasks[0].patch).read_text()
    assert not left_over(project)


async def test_a_question_about_one_task_holds_no_other_up(project, loop):
    plan = "boundaries: ./a.txt, ./b.txt\n\n" + plan_of("a", "b")
    prepare(project, plan, a=[[do.write("stray.txt", "x\n"), *making("a")]], b=[held("b")])
    await start_plan(loop, jobs=2)
    await all_holding(project, "b")
    await eventually(lambda: loop.status["questions"], "the question")
    assert (loop.status["status"], statuses(loop.status)) == ("active", ["paused", "active"])
    await loop.do("answer", "revert")
    await eventually(lambda: statuses(loop.status)[0] == "done", "the task to land")
    project.agent.release("b")
    assert (await loop.stopped())["status"] == "done"
    assert history(project.folder)[0] == ("Write a.txt", ["PLAN.md", "a.txt"])


async def test_what_cannot_run_at_once_is_refused_before_anything_starts(project, loop):
    project.write("PLAN.md", plan_of("a"))
    with pytest.raises(GoalwardError, match="needs a git repository"):
        await run_plan(loop, jobs=2)
    ready_to_commit(project)
    for jobs in (0, 33):
        with pytest.raises(GoalwardError, match="from 1 to 32"):
            await loop.do("plan", f"PLAN.md --jobs {jobs}")
    assert not project.agent.pids and not left_over(project)
