"""What VS Code's "Other Goals" is told, and what its buttons send, on a real server."""

import os
import signal
from pathlib import Path

import pytest

from tests.lsp.window import Window
from tests.support.processes import detached_owners
from tests.support.project import CHECK, FIXED
from tests.support.scripted_agent import hang, write
from tests.support.waiting import eventually


@pytest.fixture
async def window(project):
    project.commit_all()
    vscode = {"hookFolder": str(project.root / "hooks"), "judgeKey": "key", "hasModel": False}
    options = {"ownPrompts": True, "vscode": {**vscode, "requestLimit": 50}}
    window = await Window("vscode", project.home.state).start(project.folder, options=options)
    yield window
    await window.close()


async def listed(window, **wanted):
    (goal,) = await eventually(
        lambda: [row for row in window.others if wanted.items() <= row.items()], wanted
    )
    return goal


async def test_a_goal_in_a_worktree_is_followed_from_its_start_to_its_removal(project, window):
    project.agent.play(hang(), [write("calc.py", FIXED), "Fixed."])
    started = await window.command("set", {"text": f'Fix add() --check "{CHECK}"', "worktree": True})
    named = {"goal": started["id"]}
    assert (await listed(window, status="active"))["here"]
    await window.command("show", named)
    page = await window.shown()

    await eventually(lambda: project.agent.holding("hang"))
    os.kill(*detached_owners(project), signal.SIGKILL)
    await listed(window, cause="interrupted")
    await window.command("resume", named)
    await listed(window, status="done", spare=False, detached=True)
    assert "done" in page.read_text(encoding="utf-8").lower().partition("## ")[0]
    assert (await window.command("list"))["message"].endswith(" · ready to merge")

    project.write("calc.py", "add = None\n")
    project.git("commit", "-qam", "Break it")
    refused = await window.refusal("merge", named)
    assert refused.message == "Nothing was merged: it conflicts with main in calc.py."
    fix, visit = refused.data["buttons"]
    assert "resolve the conflicts" in fix["text"] and fix["goal"] == visit["goal"] == started["id"]
    project.git("reset", "-q", "--hard", "HEAD~")
    await window.command("merge", named)
    await listed(window, spare=True)
    assert (await window.command("list"))["message"].endswith(f"still with a worktree: {started['id']}.")
    await window.command("clear", {**named, "text": "--remove-worktree"})
    await eventually(lambda: window.others == [])
    assert project.read("calc.py") == FIXED and {each["status"] for each in window.statuses} == {"none"}


async def press(window, said, title):
    assert "`goalward" not in said["message"] and said["message"].endswith(".")
    (button,) = (each for each in said["buttons"] if each["title"] == title)
    argument = {key: button[key] for key in ("text", "goal") if key in button}
    return await window.command(button["command"].removeprefix("goalward."), argument)


@pytest.mark.parametrize("command", ["merge", "clear"])
async def test_unfinished_work_is_merged_and_its_worktree_removed_by_buttons(project, window, command):
    assert 'button of "Set Goal" makes one' in (await window.refusal("merge", {})).data["message"]
    project.agent.play([write("calc.py", FIXED), hang()])
    started = await window.command("set", {"text": f'Fix add() --check "{CHECK}"', "worktree": True})
    named = {"goal": started["id"]}
    await eventually(lambda: project.agent.holding("hang"))
    refused = await window.refusal("merge", named)
    assert refused.data == {"message": "This goal is still running.", "buttons": []}
    await window.command("stop", named)
    await listed(window, status="paused")

    if command == "merge":
        said = (await window.refusal("merge", named)).data
    else:
        said = await window.command("clear", named)
    merged = await press(window, said, "Merge Anyway")
    assert project.read("calc.py") == FIXED
    await press(window, merged, "Remove Worktree")
    await eventually(lambda: window.others == [])
    assert not Path(started["folder"]).exists()


async def test_a_replaced_goal_is_returned_to_by_a_button(project, window):
    project.agent.play(hang())
    first = await window.command("set", {"text": "The first goal"})
    await window.command("stop")
    await window.command("set", {"text": "The second goal"})
    await window.command("stop")
    refused = await window.refusal("say", {"goal": first["id"], "text": "Go on"})
    resumed = await press(window, refused.data, "Return to It")
    assert (resumed["id"], resumed["status"]) == (first["id"], "active")


async def test_an_unknown_id_offers_buttons_that_show_ids(project, window):
    project.agent.play(hang())
    started = await window.command("set", {"text": "The only goal"})
    refused = await window.refusal("status", {"goal": "nonesuch"})
    for title in ("List Goals", "Show History"):
        assert started["id"] in (await press(window, refused.data, title))["message"]


async def test_a_flag_that_was_typed_into_the_objective_is_pointed_out(project, loop):
    project.agent.play(hang())
    for text, warned in (("Fix it --worktree --max-turns 1", True), ("Add a --detach option", False)):
        warnings = (await loop.do("set", text)).status["warnings"]
        assert any("part of the objective" in each for each in warnings) == warned
        await loop.do("stop")
