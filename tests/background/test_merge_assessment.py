"""`merge` assesses what it brings in."""

from pathlib import Path

import pytest

from goalward.goal.errors import GoalwardError
from tests.support import scripted_agent as do
from tests.support.project import BROKEN, CHECK, FIXED, TESTS
from tests.support.workspaces import git, write

GOAL = f"Fix add()\ncheck: {CHECK}"
ONLY_ZERO = TESTS.partition("\n    def test_sum")[0]
GUTTED = TESTS.replace("self.assertEqual(add(2, 3), 5)", "pass")


def messages(project):
    return git(project.folder, "log", "--format=%B")


async def test_work_that_is_as_it_was_proven_is_merged_as_proven(project, loop, in_worktree):
    project.commit_all()
    status = await in_worktree(text=GOAL)

    await loop.do("merge", status["id"])

    assert "Proven: " in messages(project) and project.read("calc.py") == FIXED


@pytest.mark.parametrize("commit", [False, True])
@pytest.mark.parametrize(("tests", "why"), [(TESTS, "needs a review"), (ONLY_ZERO, "no longer proven")])
async def test_work_that_was_undone_after_it_was_done_is_assessed_again(
    project, loop, in_worktree, tests, why, commit
):
    project.write("test_calc.py", tests)
    project.commit_all()
    status = await in_worktree(
        do.write("calc.py", FIXED), do.write("test_calc.py", TESTS), text=GOAL, commit=commit
    )
    write(Path(status["folder"]), {"calc.py": BROKEN, "test_calc.py": GUTTED})

    with pytest.raises(GoalwardError, match=why):
        await loop.do("merge", status["id"])

    assert project.read("test_calc.py") == tests
    await loop.do("merge", f"{status['id']} --anyway")
    assert project.read("test_calc.py") == GUTTED
    assert "Proven" not in git(project.folder, "log", "-1", "--format=%B")


async def test_a_harmless_change_after_it_was_done_is_proven_again(project, loop, in_worktree):
    project.commit_all()
    status = await in_worktree(text=GOAL)
    write(Path(status["folder"]), {"calc.py": FIXED.replace("a + b", "b + a")})

    assert "assessed again, without the judge. Proven: " in (await loop.do("merge", status["id"])).text


async def test_work_that_a_command_put_where_git_ignores_it_is_not_merged(project, loop, in_worktree):
    project.write(".gitignore", "lib/\n")
    project.commit_all()
    generate = do.shell("mkdir lib && cd lib && sed s/-/+/ ../calc.py > sums.py")
    status = await in_worktree(generate, do.write("calc.py", "from lib.sums import add\n"), text=GOAL)

    for _ in range(2):
        with pytest.raises(GoalwardError, match="git ignores lib/"):
            await loop.do("merge", status["id"])

    await loop.do("merge", f"{status['id']} --anyway")
    assert "Proven" not in messages(project)
