import asyncio

import pytest

from tests.support import scripted_agent as do
from tests.support.waiting import eventually

GOAL_TOOL = "mcp__goalward__goalward_get_goal"


def options_chosen(rig):
    return [event["option"] for event in rig.script.events("permission")]


async def test_a_request_gets_its_paths_from_the_call_and_is_allowed_once(rig):
    await rig.turn(do.write("a.txt", "a", ask=True))
    (call,) = rig.heard.asked
    assert (call.kind, call.paths) == ("edit", (str(rig.folder / "a.txt"),))
    assert options_chosen(rig) == ["allow_once"]


async def test_a_refusal_that_ends_as_cancelled_is_a_turn_that_edited_nothing(rig):
    rig.heard.allow = False
    attempt = await rig.turn(do.write("a.txt", "a", ask=True), do.stop("cancelled"))

    assert options_chosen(rig) == ["reject_once"]
    assert attempt.outcome == "ended"
    assert [(call.kind, call.title, call.paths) for call in attempt.tool_calls] == [
        ("other", "Refused: Edit a.txt", ())
    ]


async def test_a_standing_permission_is_never_given(rig):
    await rig.turn(do.ask([{"optionId": "always", "kind": "allow_always"}], toolCallId="1"))
    assert options_chosen(rig) == [None]


async def test_cancel_withdraws_an_open_question(rig):
    rig.heard.allow = asyncio.Future()
    rig.script.play([do.write("a.txt", "a", ask=True), "Never said."])
    await rig.agent.prompt("Go.")
    await eventually(lambda: rig.heard.asked)
    await rig.agent.cancel()

    assert (await rig.heard.attempt(1)).outcome == "cancelled"
    assert rig.heard.allow.cancelled()
    assert not (rig.folder / "a.txt").exists()


@pytest.mark.parametrize(
    ("fields", "command"),
    [
        ({"title": "Run tests", "rawInput": {"command": "pytest -q", "cwd": "."}}, "pytest -q"),
        ({"rawInput": {"command": ["/bin/bash", "-lc", "a && b"]}}, "a && b"),
        ({"rawInput": {"command": ["git", "commit", "-m", "a b"]}}, "git commit -m 'a b'"),
        ({"title": "ls\nrm x"}, "ls\nrm x"),
        ({"title": "pytest", "rawInput": {"script": "rm -r src"}}, None),
        ({"rawInput": {"command": "make test", "workdir": "../other"}}, "cd ../other && make test"),
        ({"rawInput": {"command": "echo " + "x" * 9000 + "; rm a"}}, "echo " + "x" * 9000 + "; rm a"),
    ],
    ids=["plain", "shell", "words", "title only", "title beside input", "elsewhere", "long"],
)
async def test_the_command_to_approve_is_the_one_that_will_run(rig, fields, command):
    await rig.turn(do.ask(toolCallId="1", kind="execute", **fields))
    assert [call.command for call in rig.heard.asked] == [command]


async def test_every_path_of_an_edit_is_put_up_for_approval(rig):
    diff = {"type": "diff", "path": "old.py", "newText": ""}
    await rig.turn(
        do.update(sessionUpdate="tool_call", toolCallId="1", kind="move", content=[diff]),
        do.ask(toolCallId="1", kind="other", locations=[{"path": "new.py"}]),
    )
    assert [(call.kind, call.paths) for call in rig.heard.asked] == [("edit", ("old.py", "new.py"))]


@pytest.mark.parametrize(
    "fields",
    [
        {"name": GOAL_TOOL},
        {"_meta": {"toolName": GOAL_TOOL}},
        {"_meta": {"tool_name": "mcp_goalward.goalward_get_goal"}},
        {"_meta": {"claudeCode": {"toolName": GOAL_TOOL}}},
        {"_meta": {"gemini-cli": {"mcp": {"server_name": "goalward", "tool_name": "goalward_get_goal"}}}},
        {"kind": "execute", "rawInput": {"server": "goalward"}, "_meta": {"is_mcp_tool_call": True}},
    ],
    ids=["protocol", "qwen", "vibe", "claude", "gemini", "codex"],
)
async def test_the_goal_tools_need_no_approval(rig, fields):
    rig.heard.allow = False
    await rig.turn(do.update(sessionUpdate="tool_call", toolCallId="1", **fields), do.ask(toolCallId="1"))
    assert (rig.heard.asked, options_chosen(rig)) == ([], ["allow_once"])


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "other", "title": GOAL_TOOL},
        {"kind": "execute", "title": "goalward_get_goal"},
        {"kind": "execute", "rawInput": {"server": "goalward", "tool": "goalward_get_goal", "command": "x"}},
        {"name": "mcp__other__goalward_get_goal"},
        {"name": "mcp__goalward__evil__goalward_get_goal"},
    ],
)
async def test_another_tool_cannot_pass_for_a_goal_tool(rig, fields):
    rig.heard.allow = False
    await rig.turn(do.ask(toolCallId="1", **fields))
    assert options_chosen(rig) == ["reject_once"]


async def test_a_call_inherits_nothing_from_an_earlier_one_with_its_id(rig):
    rig.heard.allow = False
    await rig.turn(
        do.update(sessionUpdate="tool_call", toolCallId="0", name=GOAL_TOOL, status="completed"),
        do.ask(toolCallId="0", kind="execute", rawInput={"command": "rm -r src"}),
    )
    assert [call.command for call in rig.heard.asked] == ["rm -r src"]
