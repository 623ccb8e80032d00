"""How each call ended and what it printed, in the shapes of the host's harnesses."""

from pathlib import Path

import pytest

from goalward.agents.ahp.turn import Turn


def said(text):
    return {"type": "text", "text": text}


def terminal(**result):
    return {"type": "terminal", "result": result}


@pytest.mark.parametrize(
    ("kind", "result", "ending"),
    [
        (
            "terminal",
            {"success": True, "content": [said("41 ms"), terminal(exitCode=0)]},
            ("completed", 0, "41 ms"),
        ),
        ("terminal", {"success": True, "content": [terminal(exitCode=2, preview="no")]}, ("failed", 2, "no")),
        ("search", {"success": False, "error": {"message": "Bad pattern"}}, ("failed", None, "Bad pattern")),
        ("read", {"success": True, "content": [said("KEY=1")]}, ("completed", None, "")),
    ],
)
def test_a_call_has_its_ending(kind, result, ending):
    turn = Turn(lambda _: None, Path.cwd())
    named = {"toolCallId": "c", "toolName": "tool", "_meta": {"toolKind": kind}}
    turn.apply({"type": "chat/toolCallStart", **named}, from_subagent=False)
    turn.apply({"type": "chat/toolCallComplete", "toolCallId": "c", "result": result}, from_subagent=False)
    (call,) = turn.attempt(None).tool_calls
    assert (call.outcome, call.exit_code, call.output) == ending
