"""A goal in a worktree, and the ways back from it: `merge` and `clear`."""

import asyncio
import os
import shutil
from pathlib import Path

import pytest

from goalward.commands.request import Request, RunOptions
from goalward.goal.errors import GoalwardError
from goalward.workspace.git.checkout import head
from goalward.worktrees import rehearsal
from goalward.worktrees.making import add_worktree, new_worktree
from goalward.worktrees.own_commits import commits_ahead
from goalward.worktrees.records import worktree_at
from goalward.worktrees.work import commit_work
from tests.support.project import BROKEN, CHECK, FIXED
from tests.support.scripted_agent import delete, shell, write
from tests.support.scripted_model import verdict
from tests.support.waiting import eventually
from tests.support.workspaces import commit, git, repository, tree


def checkout(project):
    """All that a user could notice of their checkout."""
    return tree(project.folder), git(project.folder, "status", "--porcelain=v2", "--branch")


async def refusal(loop, name, text="", **details):
    with pytest.raises(GoalwardError) as raised:
        await loop.do(name, text, **details)
    return str(raised.value)


async def test_the_checkout_is_untouched_until_merge_brings_in_the_work_alone(project, loop, in_worktree):
    project.write("old.txt", "old")
    project.commit_all()
    project.write("mine.txt", "not committed")
    before = checkout(project)
    litter = f"{CHECK} && echo run >> check.log && mkdir -p __pycache__ && touch __pycache__/x.pyc"
    done = await in_worktree(
        write("calc.py", FIXED), write("[new] é.py", ""), delete("old.txt"), checks=(litter,)
    )
    assert done["status"] == "done" and not Path(done["folder"]).is_relative_to(project.folder)
    assert checkout(project) == before

    assert "Merged 3 changed files into main" in (await loop.do("merge")).text
    assert git(project.folder, "ls-files", "-z").split("\0")[:-1] == ["[new] é.py", "calc.py", "test_calc.py"]
    assert (project.read("calc.py"), git(project.folder, "status", "--short")) == (FIXED, "?? mine.txt")
    assert git(project.folder, "log", "--format=%s") == "Fix add()\nChange"
    assert "already merged" in (await loop.do("merge", done["id"][:6])).text
    assert (await loop.do("list")).records == []

    assert (
        "Removed the worktree and its branch"
        in (await loop.do("clear", "--remove-worktree", goal=done["id"])).text
    )
    assert (git(project.folder, "branch"), Path(done["folder"]).exists()) == ("* main", False)
    assert done["id"] in (await loop.do("history")).text
    assert "+    return a + b" in (await loop.do("diff", f"--goal {done['id']}")).text


async def test_commits_made_in_the_worktree_are_kept(project, loop, in_worktree):
    project.commit_all()
    await in_worktree(write("calc.py", FIXED), shell("git commit -qam Mend"), write("notes.md", "more"))
    commit(project.folder, {"other.txt": "meanwhile"})
    await loop.do("merge")
    subjects = git(project.folder, "log", "--format=%s").splitlines()
    branch = git(project.folder, "branch", "--list", "--format=%(refname:short)", "goalward/*")
    assert sorted(subjects) == ["Change", "Change", "Fix add()", "Mend", f"Merge branch '{branch}'"]
    assert (project.read("notes.md"), project.read("other.txt")) == ("more", "meanwhile")


async def test_a_conflict_changes_nothing_and_both_ways_on_work(project, loop, in_worktree):
    project.commit_all()
    done = await in_worktree(checks=(CHECK,))
    folder = Path(done["folder"])
    commit(project.folder, {"calc.py": "def add(a, b):\n    return b + a\n"})
    before, work = checkout(project), tree(folder)
    said = await refusal(loop, "merge")
    assert "conflicts with main in calc.py" in said and f"`git merge main` in {folder}" in said
    assert (checkout(project), tree(folder)) == (before, work)

    git(folder, "merge", "main", check=False)
    assert "still marked" in await refusal(loop, "merge")
    project.agent.play([write("calc.py", FIXED), "Resolved."])
    await loop.do("subgoal", f"--goal {done['id']} Merge main into this branch, and resolve the conflicts")
    loop.folder = folder
    assert (await loop.stopped())["status"] == "done"
    await loop.do("merge")
    assert (project.read("calc.py"), git(project.folder, "status", "--short")) == (FIXED, "")


async def test_checks_that_fail_only_on_the_merged_result_refuse_it(project, loop, in_worktree):
    project.commit_all()
    done = await in_worktree(checks=(CHECK,))
    relies_on_the_bug = "from calc import add\nassert add(3, 1) == 2\n"
    commit(project.folder, {"test_more.py": relies_on_the_bug})
    before, work = checkout(project), tree(Path(done["folder"]))
    said = await refusal(loop, "merge")
    assert "on the merged result, the check" in said and "AssertionError" in said
    assert (checkout(project), tree(Path(done["folder"]))) == (before, work)
    commit(project.folder, {"test_more.py": None})
    assert "Merged" in (await loop.do("merge")).text


@pytest.mark.parametrize("kind", ["edited", "staged", "untracked", "ignored", "unsaved"])
async def test_uncommitted_work_in_the_way_changes_nothing(project, loop, in_worktree, kind):
    project.commit_all()
    await in_worktree(write("calc.py", FIXED), write("new.txt", "the agent's"))
    name = "new.txt" if kind in ("untracked", "ignored") else "calc.py"
    if kind == "unsaved":
        loop.unsaved.add(project.folder / name)
    else:
        project.write(name, "mine")
    if kind == "staged":
        project.git("add", name)
    if kind == "ignored":
        project.write(".gitignore", "new.txt")
    before = checkout(project)
    said = await refusal(loop, "merge")
    assert said.startswith("Nothing was merged") and f"in {name}. " in said
    assert checkout(project) == before


async def test_a_commit_that_lands_during_the_checks_is_checked_too(project, loop, in_worktree):
    project.commit_all()
    armed = project.root / "armed"
    sneak = f"cd {project.folder} && touch late.txt && git add late.txt && git commit -qm Late"
    await in_worktree(checks=(f"if rm {armed}; then {sneak}; else ls >> {project.root}/seen; fi",))
    armed.touch()
    await loop.do("merge")
    assert "late.txt" in (project.root / "seen").read_text() and project.read("calc.py") == FIXED


async def test_a_goal_that_is_not_done_is_merged_only_on_request(project, loop, in_worktree):
    project.commit_all()
    project.judge.play(verdict("blocked"))
    await in_worktree(checks=(CHECK,))
    assert "not done: it is blocked" in await refusal(loop, "merge")
    assert project.read("calc.py") == BROKEN
    await loop.do("merge", "--anyway")
    assert project.read("calc.py") == FIXED


async def test_merge_respects_the_branch_the_hooks_and_a_merge_under_way(project, loop, in_worktree):
    project.commit_all()
    project.git("branch", "older")
    commit(project.folder, {"newer.txt": ""})
    await in_worktree()
    project.git("checkout", "older")
    assert "Switch to main first" in await refusal(loop, "merge")
    project.git("checkout", "main")
    project.write(".git/MERGE_HEAD", "")
    assert "A merge is under way" in await refusal(loop, "merge")
    (project.folder / ".git/MERGE_HEAD").unlink()
    project.write(".git/hooks/pre-commit", "#!/bin/sh\necho no secrets; exit 1\n").chmod(0o755)
    assert "no secrets" in await refusal(loop, "merge")
    assert project.read("calc.py") == BROKEN


async def test_a_merge_that_was_killed_is_put_right_by_the_next_command(project, loop, in_worktree):
    project.commit_all()
    done = await in_worktree()
    commit(project.folder, {"other.txt": ""})
    worktree = worktree_at(project.home.state, Path(done["folder"]))
    commit_work(worktree, "Work", ())
    target = head(project.folder)
    rehearsal.begin(worktree, commits_ahead(worktree, head(worktree.top), target), target, "Work")
    (worktree.top / "mine.txt").write_text("written since")
    kept = (await loop.do("resume", goal=done["id"])).text.partition("on the branch ")[2].partition(".")[0]
    assert git(project.folder, "show", f"{kept}:mine.txt") == "written since"
    loop.folder = worktree.folder
    assert (await loop.stopped())["status"] == "done"
    assert not (worktree.top / "other.txt").exists()


async def test_an_edit_in_the_worktree_during_a_merge_is_kept(project, loop, in_worktree):
    project.commit_all()
    waits = f"[ ! -e {project.root}/slow ] || {{ rm {project.root}/slow; read line < {project.root}/go; }}"
    done = await in_worktree(checks=(f"{waits}; {CHECK}",))
    (project.root / "slow").touch()
    os.mkfifo(project.root / "go")
    merge = asyncio.ensure_future(loop.do("merge"))
    await eventually(lambda: not (project.root / "slow").exists())
    Path(done["folder"], "mine.txt").write_text("written meanwhile")
    await asyncio.to_thread((project.root / "go").write_text, "\n")
    kept = (await merge).text.partition("on the branch ")[2].partition(".")[0]
    assert git(project.folder, "show", f"{kept}:mine.txt") == "written meanwhile"
    assert project.read("calc.py") == FIXED and not (project.folder / "mine.txt").exists()


async def test_a_deleted_worktree_is_rebuilt_from_the_checkpoints(project, loop, in_worktree):
    project.write("old.txt", "old")
    project.commit_all()
    done = await in_worktree(
        write("calc.py", FIXED), delete("old.txt"), write("a/b.txt", "b"), checks=(CHECK,)
    )
    shutil.rmtree(done["folder"])
    project.git("worktree", "prune")
    assert "folder was deleted" in (await loop.do("list")).text
    assert "rebuilt" in (await loop.do("merge")).text
    assert git(project.folder, "ls-files").split() == ["a/b.txt", "calc.py", "test_calc.py"]
    assert project.read("calc.py") == FIXED


async def test_clear_never_drops_unmerged_work(project, loop, in_worktree):
    project.commit_all()
    done = await in_worktree()
    assert "with unmerged work: 1 uncommitted file" in (await loop.do("clear", goal=done["id"])).text
    assert (Path(done["folder"]) / "calc.py").read_text() == FIXED
    said = (await loop.do("clear", "--remove-worktree", goal=done["id"])).text
    branch = git(project.folder, "branch", "--list", "goalward/*").strip()
    assert f"stays on the branch {branch}" in said and not Path(done["folder"]).exists()
    assert git(project.folder, "show", f"{branch}:calc.py") == FIXED.strip()
    assert f"Its work is on the branch {branch}" in await refusal(loop, "merge", done["id"])


async def test_a_check_that_names_the_users_folder_is_pointed_out(project, loop):
    project.commit_all()
    options = RunOptions(worktree=True, checks=(f"test -d {project.folder}-other", f"ls {project.folder}/"))
    said = (await loop.do("set", "Fix add()", options=options)).text
    assert "may test your folder instead of the worktree, through `ls " in said


async def test_setup_runs_in_the_worktree_only_once_it_is_trusted(project, loop, in_worktree):
    project.commit_all()
    project.write(".goalward.yaml", "setup: echo ready > prepared\n")
    untrusted = await in_worktree()
    assert [question[:21] for question in loop.asked] == ["Trust .goalward.yaml?"]
    assert not (Path(untrusted["folder"]) / "prepared").exists()
    await loop.do("trust")
    done = await in_worktree(checks=("test -f prepared",))
    assert done["status"] == "done"
    await loop.do("merge", done["id"])
    assert not (project.folder / "prepared").exists()


async def test_a_failing_setup_pauses_before_the_first_turn(project, loop, in_worktree):
    project.write(".goalward.yaml", "setup: echo no network; exit 1\n")
    project.commit_all()
    await loop.do("trust")
    paused = await in_worktree()
    assert (paused["status"], project.agent.prompts) == ("paused", [])
    assert "no network" in paused["reason"]
    project.write(".goalward.yaml", "setup: touch prepared\n")
    await loop.do("trust")
    await loop.do("resume", goal=paused["id"])
    loop.folder = Path(paused["folder"])
    assert (await loop.stopped())["status"] == "done" and (loop.folder / "prepared").exists()


async def test_a_workspace_inside_its_repository_keeps_its_place(project, loop, in_worktree):
    project.write("pkg/calc.py", BROKEN)
    project.commit_all()
    loop.folder = project.folder / "pkg"
    done = await in_worktree(checks=("grep -q + calc.py && touch by-product",))
    assert Path(done["folder"]).name == "pkg"
    await loop.do("merge")
    assert git(project.folder, "show", "--format=", "--name-only") == "pkg/calc.py"


def test_a_worktree_stays_out_of_the_dot_folders_of_the_users_home(project, monkeypatch):
    project.commit_all()
    monkeypatch.setattr(Path, "home", lambda: project.root)
    state = project.root / ".local" / "state"
    add_worktree(worktree := new_worktree(state, project.folder, "Fix add()"))
    assert worktree.top.parent == project.root / "goalward-worktrees"
    shutil.rmtree(worktree.top.parent)
    assert worktree_at(state, worktree.top / "src") == worktree


async def test_a_refused_start_leaves_no_worktree(project, loop):
    async def refused(folder=project.folder, **options):
        with pytest.raises(GoalwardError) as raised:
            await loop.app.execute(
                Request("set", "Tidy up", folder, options=RunOptions(worktree=True, **options))
            )
        return str(raised.value)

    assert "needs a git repository" in await refused()
    repository(project.folder)
    assert "has none yet" in await refused()
    project.commit_all()
    assert "Nothing in" in await refused(project.write("new/file", "").parent)
    assert "was not found" in await refused(agent="no-such-agent")
    assert (git(project.folder, "branch"), list((project.home.state / "worktrees").iterdir())) == (
        "* main",
        [],
    )
    assert "nothing to merge" in await refusal(loop, "merge")
