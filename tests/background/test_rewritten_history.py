"""The user amends, resets or rebases while a goal has a worktree. What they dropped never comes back."""

import random
import re
import shlex
from pathlib import Path

import pytest

from goalward.commands.request import RunOptions
from tests.background.test_nothing_lost import removal
from tests.background.test_worktrees import checkout, refusal
from tests.support.plans import making, plan_of, ticks
from tests.support.project import BROKEN, CHECK, FIXED
from tests.support.scripted_agent import shell, write
from tests.support.waiting import eventually
from tests.support.workspaces import commit, git

MINE = "def add(a, b):\n    return b + a\n"


def slip(project, **more):
    """A commit with a file that should not be in it."""
    commit(project.folder, {"secret.txt": "key", "mine.txt": "mine", **more})
    return git(project.folder, "rev-parse", "HEAD")


def amend(project):
    project.git("rm", "-q", "secret.txt")
    project.git("commit", "-q", "--amend", "-m", "Amended")


def reset(project):
    project.git("reset", "-q", "--hard", "HEAD~")


def rebase(project):
    commit(project.folder, {"later.txt": "later"})
    project.git("rebase", "-q", "--onto", "HEAD~2", "HEAD~")


def scrub(project):
    amend(project)
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")


def rename(project):
    amend(project)
    project.git("branch", "-m", "trunk")


def is_clean(project, revision="HEAD"):
    """No commit of its history has the file."""
    return not git(project.folder, "log", "--full-history", revision, "--", "secret.txt")


def subjects(project, span):
    return git(project.folder, "log", "--reverse", "--format=%s", span).splitlines()


@pytest.mark.parametrize("rewrite", [amend, reset, rebase, scrub, rename])
async def test_only_the_goals_commits_come_in(project, loop, in_worktree, rewrite):
    project.commit_all()
    dropped = slip(project)
    await in_worktree(write("calc.py", FIXED), shell("git commit -qam Mend"), write("notes.md", "more"))
    rewrite(project)
    before = git(project.folder, "rev-parse", "HEAD")
    said = (await loop.do("merge")).text
    assert "Merged 2 changed files" in said and f"dropped or rewritten them: {dropped[:12]}." in said
    assert subjects(project, f"{before}..") == ["Mend", "Fix add()"] and is_clean(project)
    merged = checkout(project)
    await loop.do("merge")
    assert checkout(project) == merged and project.read("calc.py") == FIXED


async def test_a_detached_checkout_is_merged_into_as_well(project, loop, in_worktree):
    project.commit_all()
    project.git("checkout", "-q", "--detach")
    done = await in_worktree(commit=True)
    slip(project)
    git(done["folder"], "merge", "-m", "Update", git(project.folder, "rev-parse", "HEAD"))
    amend(project)
    await loop.do("merge")
    assert project.read("calc.py") == FIXED and is_clean(project)


@pytest.mark.parametrize("committed", [False, True])
@pytest.mark.parametrize("update", ["merge --no-edit", "rebase --autostash"])
@pytest.mark.parametrize("again", [False, True])
async def test_what_the_worktree_took_from_the_users_branch_is_not_the_goals(
    project, loop, in_worktree, committed, update, again
):
    project.commit_all()
    done = await in_worktree(commit=committed)
    slip(project)
    git(done["folder"], *update.split(), "main")
    amend(project)
    if again:
        git(done["folder"], *update.split(), "main")
    before = git(project.folder, "rev-parse", "HEAD")
    await loop.do("merge")
    assert subjects(project, f"{before}..") == ["Fix add()"] and is_clean(project)
    assert project.read("calc.py") == FIXED


async def test_what_was_changed_in_a_merge_commit_is_work(project, loop, in_worktree):
    project.commit_all()
    done = await in_worktree(commit=True)
    slip(project, **{"calc.py": MINE})
    git(done["folder"], "merge", "main", check=False)
    commit(Path(done["folder"]), {"calc.py": FIXED, "extra.txt": "needed"})
    amend(project)
    await loop.do("merge")
    assert (project.read("calc.py"), project.read("extra.txt")) == (FIXED, "needed") and is_clean(project)


async def test_a_branch_that_the_goal_merged_on_purpose_comes_in(project, loop, in_worktree):
    project.commit_all()
    project.git("checkout", "-q", "-b", "feature")
    commit(project.folder, {"feature.txt": "wanted"})
    project.git("checkout", "-q", "main")
    slip(project)
    await in_worktree(shell("git merge --no-edit feature"), write("calc.py", FIXED))
    amend(project)
    await loop.do("merge")
    assert project.read("feature.txt") == "wanted" and is_clean(project)


@pytest.mark.parametrize("first_is_copied", [False, True])
async def test_a_second_merge_respects_how_the_first_was_amended(project, loop, in_worktree, first_is_copied):
    project.commit_all()
    commit(project.folder, {"early.txt": ""})
    done = await in_worktree(write("calc.py", FIXED), write("secret.txt", "key"))
    if first_is_copied:
        reset(project)
    await loop.do("merge")
    amend(project)
    assert "nothing new" in (await loop.do("merge")).text and is_clean(project)
    Path(done["folder"], "more.txt").write_text("more")
    assert "Merged 1 changed file" in (await loop.do("merge")).text and is_clean(project)
    assert "Removed the worktree and its branch" in await removal(loop, done["id"])


@pytest.mark.parametrize("command", ["merge", "clear"])
async def test_a_merge_that_was_taken_back_whole_is_unmerged_again(project, loop, in_worktree, command):
    project.commit_all()
    done = await in_worktree()
    await loop.do("merge")
    reset(project)
    if command == "merge":
        await loop.do("merge")
    else:
        project.git("merge", re.search(r"on the branch (\S+):", await removal(loop, done["id"]))[1])
    assert project.read("calc.py") == FIXED


async def test_a_goal_without_work_does_not_bring_back_a_commit(project, loop, in_worktree):
    project.commit_all()
    done = await in_worktree(shell("true"))
    slip(project)
    git(done["folder"], "merge", "main")
    reset(project)
    await loop.do("merge", "--anyway")
    assert is_clean(project) and "Removed the worktree and its branch" in await removal(loop, done["id"])


async def test_a_plan_keeps_a_commit_for_each_task(project, loop):
    project.write("PLAN.md", plan_of("a", "b", "c"))
    project.commit_all()
    slip(project)
    project.agent.play(*map(making, "abc"))
    started = await loop.do("plan", "PLAN.md", options=RunOptions(worktree=True, commit=True))
    goal = await eventually(lambda: not (now := loop.app.goal(started.status["id"])).running and now)
    await loop.app.idle(Path(goal.folder))
    amend(project)
    await loop.do("merge")
    assert subjects(project, "HEAD")[1:] == [
        "Amended",
        *subjects(project, f"{goal.base_commit}..{goal.branch}"),
    ]
    assert len(subjects(project, "HEAD")) == 5 and ticks(project) == [True] * 3 and is_clean(project)


@pytest.mark.parametrize("who", ["agent", "user"])
async def test_the_advice_after_a_conflict_works(project, loop, in_worktree, who):
    project.commit_all()
    slip(project, **{"calc.py": "def add(a, b):\n    return 0\n"})
    done = await in_worktree(checks=(CHECK,))
    reset(project)
    said = await refusal(loop, "merge")
    assert "conflicts with main in calc.py" in said and project.read("calc.py") == BROKEN
    command = re.search("run `(git merge .*?)` in", said)[1]
    if who == "user":
        git(done["folder"], *command.split()[1:], check=False)
        Path(done["folder"], "calc.py").write_text(FIXED)
    else:
        subgoal = shlex.split(said.partition("have the agent do it: ")[2].splitlines()[0])[-1]
        assert command.split()[-1] in subgoal
        project.agent.play([shell(f"{command}; true"), write("calc.py", FIXED), "Resolved."])
        await loop.do("subgoal", f"--goal {done['id']} {subgoal}")
        loop.folder = Path(done["folder"])
        assert (await loop.stopped())["status"] == "done"
    assert not Path(done["folder"], "secret.txt").exists()
    await loop.do("merge")
    assert project.read("calc.py") == FIXED and is_clean(project)
    assert subjects(project, "HEAD") == ["Change", "Fix add()"]


@pytest.mark.parametrize("since", [{}, {"calc.py": MINE}])
async def test_the_branch_that_clear_keeps_has_only_the_goals_commits(project, loop, in_worktree, since):
    project.commit_all()
    slip(project)
    done = await in_worktree(commit=True)
    amend(project)
    commit(project.folder, since)
    assert "unmerged work: 1 commit." in (await loop.do("clear", goal=done["id"])).text
    branch = re.search(r"on the branch (\S+):", await removal(loop, done["id"]))[1]
    assert subjects(project, f"main..{branch}") == ["Fix add()"] and is_clean(project, branch)
    assert git(project.folder, "show", f"{branch}:calc.py") == FIXED.strip()


async def test_clear_keeps_work_that_cannot_be_parted_from_a_dropped_commit(project, loop, in_worktree):
    project.commit_all()
    slip(project, **{"calc.py": "def add(a, b):\n    return 0\n"})
    done = await in_worktree()
    reset(project)
    said = await removal(loop, done["id"])
    project.git("cherry-pick", "-X", "theirs", *re.search("`git cherry-pick (.*?)`", said)[1].split())
    assert "would bring those back" in said and project.read("calc.py") == FIXED and is_clean(project)


@pytest.mark.parametrize("seed", range(6))
async def test_in_any_order_a_merge_adds_the_goals_new_files_and_nothing_else(
    project, loop, in_worktree, seed
):
    dice, yours = random.Random(seed), project.folder
    project.commit_all()
    commit(yours, {"first-a": "", "first-b": ""})
    there, unmerged = Path((await in_worktree(commit=True))["folder"]), set()

    def files():
        return set(git(yours, "ls-files").split())

    for step in range(14):
        new = {f"{step}-{half}": f"{half} of step {step}\n" * 3 for half in "ab"}
        action = (
            dice.choice(["commit", "amend", "reset", "update", "work", "merge"]) if step < 13 else "merge"
        )
        added = git(yours, "show", "--format=", "--name-only", "--diff-filter=A", "--first-parent").split()
        if action == "commit":
            commit(yours, new)
        elif action == "amend" and added and "calc.py" not in added:
            git(yours, "rm", "-q", added[0])
            git(yours, "commit", "-q", "--amend", "--allow-empty", "-m", f"Amended in step {step}")
        elif action == "reset" and added and "calc.py" not in added:
            reset(project)
        elif action == "update":
            git(there, "merge", "--no-edit", "main")
        elif action in ("work", "merge"):
            commit(there, new)
            unmerged |= set(new)
        if action == "merge":
            had, head = files(), git(yours, "rev-parse", "HEAD")
            await loop.do("merge")
            touched = set(git(yours, "log", "--no-merges", "--format=", "--name-only", f"{head}..").split())
            assert (files(), touched - {"calc.py"}) == (had | unmerged, unmerged)
            unmerged = set()
