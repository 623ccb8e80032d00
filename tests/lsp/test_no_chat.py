"""An editor that is built on VS Code and has no chat that Goalward can drive."""

import os

import pytest

from tests.lsp.project import GOAL

pytestmark = pytest.mark.asyncio(loop_scope="session")


@pytest.mark.parametrize("has_local_chat", [False, True], ids=["no chat", "a chat with no model"])
async def test_a_new_goal_offers_the_agents_that_are_installed(
    new_window, project, monkeypatch, has_local_chat
):
    (programs := project.root / "bin").mkdir()
    (programs / "codex-acp").touch(0o755)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.defpath}")
    facts = {
        "hookFolder": str(project.root / "hooks"),
        "judgeKey": None,
        "hasModel": False,
        "requestLimit": 9,
    }
    window = await new_window("vscode", vscode=facts | {"hasLocalChat": has_local_chat}, settings={})

    refusal = await window.refusal("set", GOAL)
    assert ("found no Agent Host" in refusal.message) == has_local_chat
    buttons = refusal.data["buttons"]
    choosing = {"command": "goalward.chooseAgent", "then_retry": True}
    assert buttons[0] == {"title": "Use codex", "text": "use codex", **choosing}
    assert buttons[-1] == {"title": "Choose Agent", **choosing}
    present = await window.lsp.protocol.send_request_async("goalward/vscode/chatAgents", {})
    assert present == ["chat"] * has_local_chat
