"""What the user had stays theirs, wherever the agent moves or copies it."""

import pytest

from tests.authorship.scenes import COMMIT, FIX, GOAL, NOTES, committed, uncommitted, warned
from tests.support import scripted_agent as do
from tests.support.plans import giving_up, history, plan_of, ready_to_commit, run_plan
from tests.support.project import FIXED
from tests.support.workspaces import git

MINE = "a line that I have not committed\n"


@pytest.fixture(autouse=True)
def repository(project):
    project.write(".gitignore", "config/secrets.yml\n")
    project.write("config/app.txt", NOTES)
    project.write("PLAN.md", plan_of("a"))
    ready_to_commit(project)
    project.write("config/secrets.yml", "password: hunter2\n")
    project.write("config/todo.txt", "call the dentist\n")
    project.write("config/empty", "")
    project.agent.claim("All of them.")


def published(project):
    return git(project.folder, "log", "-p", "--all")


@pytest.mark.parametrize(
    "command",
    [
        "git mv config settings",
        "mv config settings",
        "mkdir settings && mv config/* settings && rmdir config",
        "python3 -c \"import os; os.rename('con' + 'fig', 'set' + 'tings')\"",
        "git mv config settings && echo more >> settings/todo.txt && echo more >> settings/secrets.yml",
    ],
)
async def test_a_moved_folder_is_committed_without_the_users_files_and_lines(project, loop, command):
    project.write("config/app.txt", NOTES + MINE)
    project.agent.play([FIX, do.shell(command), do.shell("sed -i '1i top' settings/app.txt")])
    status = await loop.run(GOAL, options=COMMIT)
    assert (
        git(project.folder, "ls-tree", "-r", "--name-only", "HEAD", "config", "settings")
        == "settings/app.txt"
    )
    assert (committed(project, "settings/app.txt"), project.read("settings/app.txt")) == (
        "top\n" + NOTES,
        "top\n" + NOTES + MINE,
    )
    assert warned(status, "settings/secrets.yml") and warned(status, "settings/todo.txt")
    assert git(project.folder, "diff", "--cached") == ""


@pytest.mark.parametrize(
    "action",
    [
        do.shell("cp -r config backup"),
        do.shell("cat config/todo.txt config/secrets.yml >> PLAN.md"),
        do.shell("(echo '# Keys'; cat config/secrets.yml) > keys.txt"),
        do.write("copy.txt", "call the dentist\n"),
        [do.write("config/app.txt", NOTES), do.write("other.txt", "top\n" + MINE)],
        do.write("config/app.txt", MINE + NOTES),
    ],
)
async def test_a_copy_of_the_users_work_is_not_committed(project, loop, action):
    project.write("config/app.txt", NOTES + MINE)
    project.agent.play([FIX, *(action if isinstance(action, list) else [action])])
    status = await loop.run(GOAL, options=COMMIT)
    assert committed(project, "calc.py") == FIXED and warned(status, "Left uncommitted")
    assert not [word for word in ("hunter2", "dentist", MINE.strip()) if word in published(project)]


async def test_a_line_that_both_happen_to_write_and_a_backup_of_the_agents_file_hold_nothing_back(
    project, loop
):
    project.write("config/app.txt", NOTES + "import logging\n")
    project.agent.play(
        [FIX, do.write("new.txt", "import logging\nand more\n"), do.hold(), do.shell("echo 1 >> new.txt")]
    )
    await loop.do("set", GOAL, options=COMMIT)
    async with loop.while_thinking(project.agent):
        project.write("new.bak", project.read("new.txt"))
    await loop.stopped()
    assert history(project.folder) == [("Fix add()", ["calc.py", "new.txt"])]


async def test_what_the_user_writes_just_before_the_move_stays_theirs(project, loop):
    project.agent.play([FIX, do.hold(), do.shell("git mv config settings")])
    await loop.do("set", GOAL, options=COMMIT)
    async with loop.while_thinking(project.agent):
        project.write("config/app.txt", NOTES + MINE)
        project.write("config/new.txt", "just written\n")
    await loop.stopped()
    assert committed(project, "settings/app.txt") == NOTES and "just written" not in published(project)
    await loop.do("rollback")
    assert (project.read("config/app.txt"), project.read("config/new.txt")) == (
        NOTES + MINE,
        "just written\n",
    )


async def test_a_file_is_followed_through_several_moves_and_everyones_edits(project, loop):
    moves = [do.shell("mv config one"), do.hold(), do.shell("mv one two && sed -i '1i top' two/app.txt")]
    project.agent.play([FIX, *moves])
    await loop.do("set", GOAL, options=COMMIT)
    async with loop.while_thinking(project.agent):
        project.write("one/app.txt", NOTES.replace("number 5", "of mine") + MINE)
    await loop.stopped()
    assert committed(project, "two/app.txt") == "top\n" + NOTES and "of mine" in project.read("two/app.txt")


async def test_setting_a_move_aside_loses_nothing(project, loop):
    project.agent.play(giving_up(do.shell("mv config settings")))
    status = await run_plan(loop)
    assert uncommitted(project) == ["?? config/empty", "?? config/todo.txt", "?? settings/secrets.yml"]
    assert warned(status, "settings/secrets.yml")


async def test_a_copy_that_the_user_makes_in_a_moved_folder_is_theirs(project, loop):
    project.agent.play([FIX, do.shell("mv config settings"), do.hold()])
    await loop.do("set", GOAL, options=COMMIT)
    async with loop.while_thinking(project.agent):
        project.write("settings/copy.txt", NOTES + MINE)
    await loop.stopped()
    assert committed(project, "settings/app.txt") == NOTES and "?? settings/copy.txt" in uncommitted(project)
    await loop.do("rollback")
    assert (project.read("config/app.txt"), project.read("settings/copy.txt")) == (NOTES, NOTES + MINE)
