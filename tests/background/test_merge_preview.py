"""What a goal in a worktree is called, and what its diff shows."""

from pathlib import Path

import pytest

from tests.support.project import BROKEN, CHECK, FIXED
from tests.support.scripted_agent import delete, shell, write
from tests.support.workspaces import commit, git

THEIRS = "def add(a, b):\n    return b + a\n"


def changed_lines(diff):
    return [line for line in diff.splitlines() if line[:1] in "+-" and not line.startswith("--- ")]


@pytest.mark.parametrize("text", ["Fix add() --max-turns 3 --prove", "--max-turns 3 Fix add()\ncheck: true"])
async def test_the_branch_is_named_after_the_objective_alone(project, in_worktree, text):
    project.commit_all()
    done = await in_worktree(text=text)
    assert git(Path(done["folder"]), "branch", "--show-current")[:-7] == "goalward/fix-add"


@pytest.mark.parametrize("ending", ["true", "git commit -qam Resolve"], ids=["uncommitted", "committed"])
async def test_after_a_conflict_is_resolved_the_diff_is_what_the_merge_does(
    project, loop, in_worktree, ending
):
    project.write("old.txt", "old\n")
    project.commit_all()
    work = write("calc.py", FIXED), write("new.txt", "new\n"), delete("old.txt")
    done = await in_worktree(*work, shell("git commit -qam Mend"), checks=(f"{CHECK} && date >> check.log",))
    commit(project.folder, {"calc.py": THEIRS, "other.txt": "another goal's work\n"})
    project.agent.play([shell("git merge main"), write("calc.py", FIXED), shell(ending), "Resolved."])
    await loop.do("subgoal", f"--goal {done['id']} Merge main into this branch, and resolve the conflicts")
    loop.folder = Path(done["folder"])
    await loop.stopped()
    commit(project.folder, {"later.txt": "yours, since then\n"})
    state = git(loop.folder, "status", "--porcelain=v2")

    diff = (await loop.do("diff")).text
    assert changed_lines(diff) == [
        *("+++ b/calc.py", "-    return b + a", "+    return a + b"),
        *("+++ b/new.txt", "+new"),
        *("+++ /dev/null", "-old"),
    ]
    assert git(loop.folder, "status", "--porcelain=v2") == state
    before = git(project.folder, "rev-parse", "HEAD")
    await loop.do("merge")
    assert changed_lines(git(project.folder, "diff", before)) == changed_lines(diff)


async def test_a_commit_that_you_have_dropped_is_not_shown_as_the_goals(project, loop, in_worktree):
    project.commit_all()
    commit(project.folder, {"slip.txt": "a slip\n"})
    done = await in_worktree()
    project.git("reset", "-q", "--hard", "HEAD^")
    diff = (await loop.do("diff", goal=done["id"])).text
    assert changed_lines(diff) == ["+++ b/calc.py", f"-{BROKEN.splitlines()[1]}", f"+{FIXED.splitlines()[1]}"]
