"""What git alone would not carry out of a worktree: `merge` and `clear` name it, and lose none of it."""

import asyncio
import shutil
from pathlib import Path

import pytest

from goalward.commands.request import RunOptions
from tests.background.test_worktrees import checkout, refusal
from tests.support.plans import giving_up, making, plan_of, ticks
from tests.support.project import FIXED
from tests.support.scripted_agent import shell, write
from tests.support.waiting import eventually
from tests.support.workspaces import commit, git

NESTED = "git init -q tool && cd tool && echo mine > main.py && git add . && git commit -qm Start"


@pytest.fixture
def plan_in_worktree(project, loop):
    async def run(*turns):
        project.agent.play(*turns)
        started = await loop.do("plan", "PLAN.md", options=RunOptions(worktree=True, commit=True))
        goal = await eventually(lambda: not (now := loop.app.goal(started.status["id"])).running and now)
        await loop.app.idle(Path(goal.folder))
        return goal

    return run


async def removal(loop, goal_id):
    return (await loop.do("clear", "--remove-worktree", goal=goal_id)).text


async def test_an_ignored_file_that_the_agent_wrote_holds_up_the_merge(project, loop, in_worktree):
    project.write(".gitignore", "lib/\nnode_modules/\nvendor/\n")
    project.commit_all()
    install = "mkdir -p node_modules vendor && touch node_modules/a.js vendor/b.php"
    done = await in_worktree(write("calc.py", FIXED), write("lib/util.py", "X = 5\n"), checks=(install,))
    before = checkout(project)
    assert "git leaves out lib/util.py," in await refusal(loop, "merge")
    assert checkout(project) == before
    git(done["folder"], "add", "-f", "lib/util.py")
    said = (await loop.do("merge")).text + await removal(loop, done["id"])
    assert project.read("lib/util.py") == "X = 5\n"
    assert "leaves out" not in said and "-kept" not in said


async def test_other_ignored_files_are_named_and_outlast_the_worktree(project, loop, in_worktree):
    project.write(".gitignore", "lib/\n.env\n")
    project.commit_all()
    project.write(".env", "A=1")
    done = await in_worktree(shell(f"mkdir lib; echo mine > lib/x.py; touch a; cp {project.folder}/.env ."))
    assert "Not merged, because git leaves it out: lib/." in (await loop.do("merge")).text
    kept = Path(f"{done['folder']}-kept")
    assert f"{kept}: lib/." in await removal(loop, done["id"])
    assert (kept / "lib/x.py").read_text() == "mine\n"


@pytest.mark.parametrize("then", ["true", "cd .. && git add -A && git commit -qm Link"])
async def test_a_nested_repository_is_not_passed_off_as_merged(project, loop, in_worktree, then):
    project.commit_all()
    done = await in_worktree(write("calc.py", FIXED), shell(f"{NESTED} && {then}"))
    assert "git leaves out tool/," in await refusal(loop, "merge")
    assert "git leaves it out: tool/." in (await loop.do("merge", "--anyway")).text
    await removal(loop, done["id"])
    assert git(f"{done['folder']}-kept/tool", "show", "HEAD:main.py") == "mine"


@pytest.mark.parametrize("command", ["merge", "clear"])
async def test_a_checks_file_that_the_user_edited_is_work(project, loop, in_worktree, command):
    project.commit_all()
    done = await in_worktree(checks=("echo run >> check.log; test -f snap || echo auto > snap",))
    await loop.do("merge")
    Path(done["folder"], "snap").write_text("mine\n")
    if command == "merge":
        await loop.do("merge", done["id"])
    else:
        assert "unmerged work stays on the branch" in await removal(loop, done["id"])
    assert git(project.folder, "log", "-1", "--all", "--format=", "--name-only", "-Smine") == "snap"
    assert not git(project.folder, "log", "--all", "--", "check.log")


async def test_an_edited_plan_and_a_set_aside_task_outlast_the_worktree(project, loop, plan_in_worktree):
    project.commit_all()
    project.write("PLAN.md", plan_of("a"))
    goal = await plan_in_worktree(giving_up(write("half.txt", "half")))
    Path(goal.folder, "PLAN.md").write_text(plan_of("a", "mine"))
    patch = goal.plan.tasks[0].patch
    offer = (await loop.do("clear", goal=goal.id)).text
    assert "unmerged work: the changes to PLAN.md" in offer and patch in offer
    said = (await loop.do("clear", "--remove-worktree --purge", goal=goal.id)).text
    kept = Path(f"{goal.folder}-kept")
    assert (kept / "PLAN.md").read_text() == plan_of("a", "mine")
    assert str(kept / Path(patch).name) in said and "+half" in (kept / Path(patch).name).read_text()


async def test_clearing_a_deleted_worktree_keeps_its_work(project, loop, in_worktree):
    project.commit_all()
    done = await in_worktree()
    shutil.rmtree(done["folder"])
    branch = (await removal(loop, done["id"])).partition("on the branch ")[2].partition(":")[0]
    assert git(project.folder, "show", f"{branch}:calc.py") == FIXED.strip()


@pytest.mark.parametrize("since", ["nothing", "staged", "committed", "edited"])
async def test_a_plan_with_uncommitted_edits_is_merged(project, loop, plan_in_worktree, since):
    project.write("PLAN.md", "- [ ] Write a.txt\n")
    project.commit_all()
    project.write("PLAN.md", "- [ ] Write a.txt\n- [ ] Write b.txt\n")
    await plan_in_worktree(making("a"), making("b"))
    if since == "staged":
        project.git("add", "PLAN.md")
    elif since == "committed":
        project.git("commit", "-qam", "Plan")
    elif since == "edited":
        project.write("PLAN.md", "- [ ] Mine\n")
    said = (await loop.do("merge")).text
    assert project.read("b.txt") == "b\n" and ("left as it is" in said) == (since == "edited")
    assert ticks(project) == ([False] if since == "edited" else [True, True])
    assert git(project.folder, "diff", "--cached") == ""


async def test_a_conflict_can_be_resolved_after_the_plan_was_committed(project, loop, plan_in_worktree):
    project.commit_all()
    project.write("PLAN.md", "- [ ] Write a.txt\n")
    goal = await plan_in_worktree(making("a"))
    commit(project.folder, {"a.txt": "mine\n"})
    assert "conflicts with main in a.txt." in await refusal(loop, "merge")
    git(goal.folder, "merge", "main", check=False)
    git(goal.folder, "checkout", "--ours", "a.txt", "PLAN.md")
    await loop.do("merge")
    assert (project.read("a.txt"), ticks(project)) == ("a\n", [True])


async def test_a_hook_that_wants_conventional_commits_is_satisfied(project, loop, in_worktree):
    project.commit_all()
    await in_worktree(write("calc.py", FIXED), "Commit message: fix: add\n")
    commit(project.folder, {"other.txt": ""})
    project.write(".git/hooks/commit-msg", "#!/bin/sh\ngrep -q '^fix: ' \"$1\"\n").chmod(0o755)
    project.write(".git/hooks/pre-merge-commit", "#!/bin/sh\necho not now; exit 1\n").chmod(0o755)
    said = await refusal(loop, "merge")
    assert "not now" in said and "run `git merge main` in" in said
    (project.folder / ".git/hooks/pre-merge-commit").unlink()
    await loop.do("merge")
    assert project.read("calc.py") == FIXED


async def test_an_interrupted_merge_says_where_an_edit_went(project, loop, in_worktree):
    project.commit_all()
    slow = project.root / "slow"
    done = await in_worktree(checks=(f"if rm {slow}; then tail -f /dev/null; fi",))
    slow.touch()
    merge = asyncio.ensure_future(loop.do("merge"))
    await eventually(lambda: not slow.exists())
    Path(done["folder"], "mine.txt").write_text("written meanwhile")
    merge.cancel()
    with pytest.raises(asyncio.CancelledError, match="-kept-"):
        await merge
    assert "-kept-" in (await loop.do("merge")).text
    assert "only on the worktree" in (await loop.do("rollback", "--yes", goal=done["id"])).text
    assert "-kept-" in await removal(loop, done["id"])


@pytest.mark.parametrize("since", [{".gitignore": ""}, {".gitignore": "", ".env": "the team's"}])
async def test_an_ignored_file_outlasts_a_merge_with_other_ignore_rules(project, loop, in_worktree, since):
    project.write(".gitignore", ".env\n")
    project.commit_all()
    done = await in_worktree()
    Path(done["folder"], ".env").write_text("my password")
    commit(project.folder, since)
    assert "-kept-" not in (await loop.do("merge")).text
    assert Path(done["folder"], ".env").read_text() == "my password"
    assert not git(project.folder, "log", "--all", "-Smy password")
