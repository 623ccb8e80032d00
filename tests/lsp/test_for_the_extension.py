"""What the server words, lists and checks for the VS Code extension, and what it spares it."""

import pytest
from pygls.exceptions import JsonRpcException

from tests.lsp.project import GOAL
from tests.support.scripted_agent import hold
from tests.support.scripted_model import HttpError
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_buttons_checks_as_typed_and_one_done(new_window, project):
    facts = {
        "hookFolder": str(project.root / "hooks"),
        "judgeKey": None,
        "hasModel": False,
        "requestLimit": 9,
    }
    window = await new_window("vscode", vscode=facts, ownPrompts=True)

    async def ask(method, **params):
        params["folder"] = project.folder.as_uri()
        return await window.lsp.protocol.send_request_async(f"goalward/vscode/{method}", params)

    assert "--max-turns" in (await ask("checkGoal", text="Fix it --max-turns ten"))["error"]
    assert await ask("checkGoal", text="Fix it --max-turns 10") == {"warning": ""}
    assert "`opencod` was not found" in (await ask("checkAgent", text="opencod"))["error"]
    assert "opencode" in [agent["name"] for agent in await ask("agents")]

    file = window.open(project.goal_file, GOAL)
    await window.act(file, "Run")
    await window.reaches("done")
    await window.command("show")
    page = window.open(await window.shown())
    await window.command("help")
    assert (page.name, len(window.diagnostics(file, "verdict")), window.diagnostics(page)) == (
        "goal-page.md",
        1,
        [],
    )
    assert await ask("changed") == ["app.py"]
    rolled_back = await window.command("rollback", "--yes")
    assert "`" not in rolled_back["message"]
    assert rolled_back["buttons"] == [{"title": "Undo", "command": "goalward.rollback", "text": "undo"}]
    assert await ask("changed") == []

    project.agent.play([hold()])
    await window.command("resume")
    await eventually(project.agent.holding)
    with pytest.raises(JsonRpcException, match=r"A turn is running\.$") as refusal:
        await window.command("set", "Another goal")
    assert [(each["command"], each["then_retry"]) for each in refusal.value.data["buttons"]] == [
        ("goalward.stop", True)
    ]


async def test_a_stored_key_that_is_refused_gets_the_button_that_replaces_it(new_window, project):
    facts = {
        "hookFolder": str(project.root / "hooks"),
        "judgeKey": "old",
        "hasModel": False,
        "requestLimit": 9,
    }
    window = await new_window("vscode", vscode=facts, ownPrompts=True)
    project.judge.play(HttpError(401, "Incorrect API key provided"))
    await window.command("set", GOAL)
    status = await window.reaches("paused", cause="judge")
    assert [button["command"] for button in status["buttons"]] == ["goalward.setJudgeKey"]
