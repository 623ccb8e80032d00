"""What a commit keeps out, and what it leaves as it was: hidden lines, stray links and escape codes."""

import pytest

from goalward.goal.errors import GoalwardError
from tests.plans.test_committing import COMMIT, FIX, GOAL
from tests.support import scripted_agent as do
from tests.support.plans import ready_to_commit
from tests.support.project import BROKEN, FIXED
from tests.support.workspaces import commit, git

LINES = "".join(f"# line {number}\n" for number in range(9))


async def committed(project, loop, *actions, goal=GOAL):
    project.agent.play([*actions, "Done."])
    await loop.do("set", goal, options=COMMIT)
    status = await loop.stopped()
    assert status["status"] == "done", status["reason"]
    return status


@pytest.mark.parametrize(("mark", "tag"), [("--skip-worktree", "S"), ("--assume-unchanged", "h")])
@pytest.mark.parametrize("hidden", [LINES, LINES.replace("line 0", "my password")])
async def test_a_marked_file_keeps_its_mark_and_its_hidden_lines(project, loop, mark, tag, hidden):
    project.write("calc.py", LINES + BROKEN)
    project.write("local.cfg", "shared\n")
    ready_to_commit(project)
    project.git("update-index", mark, "calc.py", "local.cfg")
    project.write("calc.py", hidden + BROKEN)
    project.write("local.cfg", "mine\n")
    await committed(project, loop, do.write("calc.py", hidden + FIXED))
    assert git(project.folder, "show", "HEAD:calc.py") == (LINES + FIXED).strip()
    assert git(project.folder, "show", "--format=", "--name-only") == "calc.py"
    assert git(project.folder, "ls-files", "-v", "calc.py", "local.cfg") == f"{tag} calc.py\n{tag} local.cfg"
    assert (project.read("calc.py"), git(project.folder, "status", "--short")) == (hidden + FIXED, "")


async def test_a_change_to_a_hidden_line_is_left_out_and_named(project, loop):
    project.write("local.cfg", "shared\n")
    ready_to_commit(project)
    project.git("update-index", "--skip-worktree", "local.cfg")
    project.write("local.cfg", "mine\n")
    status = await committed(project, loop, FIX, do.write("local.cfg", "mine, changed\n"))
    assert git(project.folder, "show", "HEAD:local.cfg") == "shared"
    assert any("local.cfg" in warning for warning in status["warnings"])


@pytest.mark.parametrize("operation", ["cherry-pick", "revert"])
async def test_nothing_is_committed_between_two_commits_of_a_series(project, loop, operation):
    ready_to_commit(project)
    for text in "123":
        commit(project.folder, {"a.txt": text})
    git(project.folder, operation, "HEAD~2", "HEAD~", check=False)
    commit(project.folder, {"a.txt": "resolved"})
    with pytest.raises(GoalwardError, match=f"A {operation} is in progress"):
        await loop.do("set", GOAL, options=COMMIT)


@pytest.mark.parametrize(
    ("name", "target"),
    [("data", "{root}"), ("data", "../elsewhere"), ("data", "{root}/project/lib"), ("vendor", "lib")],
)
async def test_a_stray_link_is_left_out_and_named(project, loop, name, target):
    project.write(".gitignore", "vendor/\n")
    project.write("lib/a.txt", "")
    ready_to_commit(project)
    links = do.shell(f"ln -s {target.format(root=project.root)} {name} && ln -s lib/a.txt fine")
    status = await committed(project, loop, FIX, links)
    assert git(project.folder, "show", "--format=", "--name-only").split() == ["calc.py", "fine"]
    assert any("it is a link" in warning and name in warning for warning in status["warnings"])


@pytest.mark.parametrize(
    ("target", "files"), [("..", ["lib/a.txt", "old/b.txt"]), ("lib", ["lib/a.txt", "old"])]
)
async def test_a_folder_is_replaced_by_a_link_only_if_the_link_is_committed(project, loop, target, files):
    project.write("lib/a.txt", "")
    project.write("old/b.txt", "")
    ready_to_commit(project)
    await committed(project, loop, FIX, do.shell(f"rm -r old && ln -s {target} old"))
    assert git(project.folder, "ls-tree", "-r", "--name-only", "HEAD", "lib", "old").split() == files


async def test_escape_codes_reach_the_message_as_text(project, loop):
    ready_to_commit(project)
    offer = "Commit message: Fix \x1b]0;title\x07\x1b[31madd\x9b\u202e\n"
    await committed(project, loop, FIX, offer, goal=GOAL.replace("Fix", "Fix\x1b[2J\x08"))
    message = git(project.folder, "log", "-1", "--format=%B")
    assert message.replace("\n", "").isprintable()
    assert message.startswith(r"Fix \x1b]0;title\x07\x1b[31madd") and r"Fix\x1b[2J" in message
