"""Merging one worktree into another, as the tasks of a plan do."""

import pytest

from goalward.worktrees import making, merging
from goalward.worktrees.work import commit_work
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
