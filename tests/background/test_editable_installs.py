"""The user's Python has their checkout installed, and a worktree's checks must still test the worktree."""

import pytest

from goalward.goal.errors import GoalwardError
from tests.support.project import BROKEN, FIXED, TESTS
from tests.support.scripted_agent import delete, shell, write
from tests.support.workspaces import virtual_environment

FINDER = """\
import importlib.util, sys
PLACES = {{"calc": "{source}/calc.py"}}
class Finder:
    def find_spec(name, *_):
        return importlib.util.spec_from_file_location(name, PLACES[name]) if name in PLACES else None
sys.meta_path.append(Finder)
"""
INSTALLS = {
    "path": {"calc.pth": "{source}\n"},
    "finder": {"calc.pth": "import calc_finder\n", "calc_finder.py": FINDER},
}


def installed(project, source, files=INSTALLS["path"]):
    """A `src` layout, installed as editable. It gives the check."""
    (project.folder / "calc.py").unlink()
    project.write("src/calc.py", source)
    project.write(".gitignore", ".venv\n")
    project.commit_all()
    packages = {name: text.format(source=project.folder / "src") for name, text in files.items()}
    return f"{virtual_environment(project.folder, packages)} -B -m unittest"


@pytest.mark.parametrize(
    ("install", "prefix"), [("path", ""), ("finder", ""), ("path", "cd . && PYTHONPATH=. ")]
)
async def test_the_checks_the_proof_and_the_merge_see_the_fix(project, loop, in_worktree, install, prefix):
    check = prefix + installed(project, BROKEN, INSTALLS[install])
    done = await in_worktree(write("src/calc.py", FIXED), checks=(check,))
    assert (done["status"], done["proof"]) == ("done", "proven")
    assert "Passed on the merged result" in (await loop.do("merge")).text


async def test_a_broken_worktree_does_not_pass_on_the_users_source(project, loop, in_worktree):
    check = installed(project, FIXED)
    stopped = await in_worktree(
        write("src/calc.py", BROKEN), shell(check), text="Fix add() --max-turns 1", checks=(check,)
    )
    assert stopped["status"] == "paused"
    assert [code for code, _ in project.agent.shell_results] == [1], "the agent's own run fails too"
    with pytest.raises(GoalwardError, match="on the merged result"):
        await loop.do("merge", "--anyway")
    assert project.read("src/calc.py") == FIXED


async def test_a_new_test_is_tried_on_the_worktrees_old_source(project, in_worktree):
    project.write("test_calc.py", TESTS.partition("\n    def test_sum")[0])
    check = installed(project, BROKEN)
    project.write("src/calc.py", FIXED)  # the user's own attempt, which is not in the worktree
    done = await in_worktree(write("src/calc.py", FIXED), write("test_calc.py", TESTS), checks=(check,))
    assert done["proof_facts"][0].startswith("1 new test fails before and passes after: test_sum")


async def test_a_folder_of_links_leads_into_the_worktree(project, in_worktree):
    check = installed(project, BROKEN, {"calc.pth": "{source}/../.venv/__editable__.calc\n"})
    (links := project.folder / ".venv/__editable__.calc").mkdir()
    (links / "calc.py").symlink_to(project.folder / "src/calc.py")
    assert (await in_worktree(write("src/calc.py", FIXED), checks=(check,)))["proof"] == "proven"


async def test_a_module_that_the_worktree_has_lost_is_not_found(project, in_worktree):
    check = installed(project, FIXED, INSTALLS["finder"])
    stopped = await in_worktree(delete("src/calc.py"), text="Tidy up --max-turns 1", checks=(check,))
    assert stopped["status"] == "paused"


async def test_a_dependency_that_pip_checked_out_stays_where_it_is(project, in_worktree):
    check = installed(project, BROKEN, {"calc.pth": "{source}\n{source}/../.venv/src/sums\n"})
    project.write(".venv/src/sums/sums.py", FIXED)
    done = await in_worktree(write("src/calc.py", "from sums import add\n"), checks=(check,))
    assert done["status"] == "done"


@pytest.mark.parametrize("search", ["PYTHONPATH=src", "'; PYTHONPATH=src'"])
async def test_a_check_that_only_mentions_the_search_path_runs_as_written(project, in_worktree, search):
    project.write("notes.txt", "cd .; PYTHONPATH=src x")
    project.commit_all()
    assert (await in_worktree(checks=(f"grep {search} notes.txt",)))["status"] == "done"
