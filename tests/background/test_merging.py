"""Merging one worktree into another, and what must not stand in the way of a merge."""

from pathlib import Path

import pytest

from goalward.commands.request import RunOptions
from goalward.worktrees import making, merging
from goalward.worktrees.work import commit_work
from tests.support.scripted_agent import write
from tests.support.waiting import eventually
from tests.support.workspaces import git


def made(project, folder, **files):
    making.add_worktree(worktree := making.new_worktree(project.root / "state", folder, "Task"))
    for name, text in files.items():
        (worktree.top / name).write_text(text)
        commit_work(worktree, f"Write {name}", ())
    return worktree


async def passes(ahead, commit):
    return None


async def test_work_lands_as_one_commit_on_a_target_that_has_moved(project):
    project.commit_all()
    parent = made(project, project.folder)
    first, second, third = (
        made(project, parent.top, **files) for files in ({"a": "1"}, {"b": "", "c": ""}, {"a": "2"})
    )

    async def objects(ahead, commit):
        return f"it has {sorted(path.name for path in second.top.glob('?'))}"

    await merging.merge(first, passes, "First", as_one_commit=True)
    with pytest.raises(merging.UnfitError) as unfit:
        await merging.merge(second, objects, "Second", as_one_commit=True)
    assert unfit.value.problem.endswith("it has ['a', 'b', 'c']") and not (second.top / "a").exists()
    assert (await merging.merge(second, passes, "Second", as_one_commit=True)).files == ["b", "c"]
    with pytest.raises(merging.UnfitError) as unfit:
        await merging.merge(third, passes, "Third", as_one_commit=True)
    assert unfit.value.problem.endswith(f"conflicts with {parent.branch} in a.")
    assert git(parent.top, "log", "--format=%s") == "Second\nFirst\nChange"
    assert git(project.folder, "log", "--format=%s") == "Change"


@pytest.mark.parametrize("plan", ["committed", "edited and committed", "edited", "untracked"])
async def test_ticks_never_conflict(project, loop, plan):
    project.commit_all()
    project.write("PLAN.md", text := "- [ ] Write a.txt\n- [ ] Write b.txt\n")
    if plan != "untracked":
        project.commit_all()
    ids = []
    for task, name in (("1", "a.txt"), ("2", "b.txt")):
        project.agent.play([write(name, "x"), "Done."])
        options = RunOptions(worktree=True, commit=True, tasks=(task,))
        ids.append(named := (await loop.do("plan", "PLAN.md", options=options)).status["id"])
        goal = await eventually(lambda named=named: not (now := loop.app.goal(named)).running and now)
        await loop.app.idle(Path(goal.folder))
    if plan != "committed":
        project.write("PLAN.md", text := text.replace("a.txt\n", "a.txt\n- [ ] Mine\n"))
    if plan == "edited and committed":
        project.commit_all()
    for named in ids:
        assert "Merged" in (await loop.do("merge", named)).text
    assert project.read("PLAN.md") == text.replace("[ ] Write", "[x] Write")
    left = {"edited": "M PLAN.md", "untracked": "?? PLAN.md"}.get(plan, "")
    assert git(project.folder, "status", "--short").strip() == left


async def test_a_failing_post_checkout_hook_is_a_warning(project, loop):
    project.commit_all()
    project.write(".git/hooks/post-checkout", "#!/bin/sh\necho no lfs here >&2; exit 1\n").chmod(0o755)
    project.agent.play([write("a.txt", "x"), "Done."])
    started = await loop.do("set", "Write a.txt", options=RunOptions(worktree=True))
    goal = await eventually(lambda: not (now := loop.app.goal(started.status["id"])).running and now)
    await loop.app.idle(Path(goal.folder))
    project.write("mine.txt", "")
    project.commit_all()
    merged = await loop.do("merge", goal.id)
    for said in (started.text, merged.text):
        assert "post-checkout hook failed" in said and "no lfs here" in said
    assert project.read("a.txt") == "x" and git(goal.folder, "branch", "--show-current") == goal.branch
