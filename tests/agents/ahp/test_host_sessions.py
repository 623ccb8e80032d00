"""Finding the host, and opening, losing and regaining a chat."""

import json
import os
import subprocess
import sys

import pytest

from goalward.agents.ahp.connection import Connection
from goalward.agents.ahp.discovery import ENTRIES, Address, HostFinder
from goalward.config.values import READERS
from goalward.goal.errors import GoalwardError
from tests.support.waiting import eventually

PROMPT = "Turn 2.\n\nGoal: Fix it"


def publish(user_data, host, name="one", **changes):
    entry = {"schemaVersion": 2, "type": "editor", "pid": os.getpid(), "connectionToken": host.token}
    entry["endpoint"] = {"type": "tcp", "host": "127.0.0.1", "port": host.port}
    (user_data / ENTRIES).mkdir(parents=True, exist_ok=True)
    (file := user_data / ENTRIES / f"{name}.json").write_text(json.dumps(entry | changes))
    return file


def ended_pid():
    with subprocess.Popen([sys.executable, "-c", ""]) as process:
        return process.pid


@pytest.mark.parametrize(
    ("changes", "told"),
    [
        ({"pid": "12"}, "is malformed"),
        ({"endpoint": None}, "is malformed"),
        ({"endpoint": {"type": "socket", "path": "a\0b"}}, "is malformed"),
        ({"endpoint": {"type": "tcp", "host": "127.0.0.1", "port": 70_000}}, "is malformed"),
        ({"endpoint": {"type": "tcp", "host": "elsewhere.invalid", "port": 1}}, "names another machine"),
        ({"schemaVersion": 3}, "format that this Goalward does not know"),
        ({"connectionToken": "wrong"}, "refused the connection token"),
    ],
)
async def test_a_bad_entry_is_named_and_hides_no_good_one(host, tmp_path, changes, told):
    finder = HostFinder(user_data=tmp_path)
    publish(tmp_path, host, **changes)
    with pytest.raises(GoalwardError, match=told) as refusal:
        await Connection.open(finder)
    assert host.token not in str(refusal.value)
    publish(tmp_path, host, "two", type="standalone")
    await (await Connection.open(finder)).close()


async def test_no_entry_a_stale_one_and_one_that_nobody_answers(host, tmp_path):
    finder = HostFinder(user_data=tmp_path)
    with pytest.raises(GoalwardError, match=r"There is no entry in .* Copilot CLI"):
        await Connection.open(finder)
    publish(tmp_path, host, pid=ended_pid())
    with pytest.raises(GoalwardError, match="is stale"):
        await Connection.open(finder)
    publish(tmp_path, host, endpoint={"type": "socket", "path": str(tmp_path / "gone")})
    with pytest.raises(GoalwardError, match="does not answer"):
        await Connection.open(finder)
    assert not finder.reachable()


@pytest.mark.skipif(sys.platform != "linux", reason="the usual folder differs")
async def test_a_shell_looks_in_the_usual_folders(host, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    publish(tmp_path / "Code - Insiders", host)
    assert HostFinder().reachable()
    assert not HostFinder(user_data=tmp_path / "Code").reachable()


@pytest.mark.skipif(sys.platform != "linux", reason="the usual folder differs")
@pytest.mark.parametrize("product", ["Code", "code-server"])
async def test_a_remote_window_finds_the_host_of_its_server(host, tmp_path, monkeypatch, product):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(config := tmp_path / ".config"))
    remote = HostFinder(user_data=tmp_path / ".vscode-server" / "data")
    publish(config / product, host, "desktop")
    assert not remote.reachable(), "a desktop's chats would not show in this window"
    publish(config / product, host, type="standalone")
    assert remote.reachable()
    assert not HostFinder(user_data=config / "Cursor").reachable()


async def test_protocol_versions(host):
    host.version = "1.0.0"
    await (await Connection.open(HostFinder(host.setting))).close()
    host.version = "2.0.0"
    with pytest.raises(GoalwardError, match=r"speaks protocol version 2\.0\.0"):
        await Connection.open(HostFinder(host.setting))


def test_the_setting_names_this_machine():
    read = READERS["agent.host"]
    assert HostFinder(read("unix:/run/a b.sock")).addresses() == [Address("/run/a b.sock")]
    assert HostFinder(read("ws://127.0.0.1:81/?tkn=a%2Bb")).addresses() == [
        Address("", "127.0.0.1", 81, "a+b")
    ]
    for bad in (
        "ws://elsewhere.invalid:81",
        "ws://127.0.0.1",
        "ws://127.0.0.1:99999",
        "unix:relative",
        "/a.sock",
    ):
        with pytest.raises(GoalwardError, match="unix:PATH"):
            read(bad)


async def test_any_harness_and_model_that_the_host_offers(host, make_agent):
    await make_agent("claude", model="M").prompt(PROMPT)
    chat = await host.prompted(1)
    assert (chat.provider, chat.messages[0]["model"]) == ("claude", {"id": "m"})
    with pytest.raises(GoalwardError, match=r"no harness codex\. It has: claude, copilotcli"):
        await make_agent("codex").connect()


async def test_a_new_chat_keeps_the_harness_and_model_of_the_one_it_follows(host, make_agent, folder):
    old = host.new_chat(folder, provider="claude")
    old.types("Mine", model={"id": "big"})
    await make_agent(follows=old.session).prompt(PROMPT)
    chat = await host.prompted(1)
    assert chat is not old
    assert (chat.provider, chat.messages[0]["model"]) == ("claude", {"id": "big"})


@pytest.mark.parametrize(
    ("config", "told"), [({"mode": "plan"}, "Plan mode"), ({"isolation": "worktree"}, "worktree")]
)
async def test_a_chat_that_cannot_change_the_folder_is_refused(host, make_agent, folder, config, told):
    chat = host.new_chat(folder, **config)
    with pytest.raises(GoalwardError, match=told):
        await make_agent(conversation=chat.session).connect()
    with pytest.raises(GoalwardError, match="another folder"):
        await make_agent(conversation=host.new_chat(folder / "below").session).connect()


async def test_a_deleted_chat_stops_the_turn_and_a_new_one_follows(host, chat, agent, listener):
    chat.delete()
    assert ((await listener.attempt(1)).outcome, listener.stops) == ("cancelled", 1)
    await agent.prompt(PROMPT)
    new = await host.prompted(1)
    assert listener.conversations == [chat.session, new.session] and new is not chat


async def test_a_host_that_restarts(host, chat, agent, listener):
    await host.__aexit__()
    attempt = await listener.attempt(1)
    assert attempt.outcome == "failed" and "was lost" in attempt.error
    chat.turn = None
    await agent.prompt(PROMPT)
    await host.__aenter__()
    assert await host.prompted(2) is chat


async def test_a_turn_that_is_running_or_was_missed_is_reported_on_joining(
    host, make_agent, listener, folder
):
    chat = host.new_chat(folder)
    for name in ("old.py", "missed.py"):
        chat.types("Edit")
        chat.calls("create", {"path": name})
        chat.ends()
    chat.types("More")
    chat.calls("bash", "make", asking=True)
    await make_agent(conversation=chat.session, missed=chat.turns[1]["id"]).connect()
    assert listener.starts == ["user", "user"]
    assert [call.paths for attempt in listener.attempts for call in attempt.tool_calls] == [("missed.py",)]
    assert (await chat.gets("chat/toolCallConfirmed"))["approved"]


async def test_closing_ends_goalwards_turn_and_not_the_users(host, chat, agent, make_agent, listener):
    await agent.close()
    await eventually(lambda: chat.turn is None)
    chat.types("Mine")
    again = make_agent(conversation=chat.session)
    await again.connect()
    await again.close()
    await chat.gets("session/activeClientRemoved", 2)
    assert chat.turn and len(listener.attempts) == 2


async def test_a_chat_with_no_goal_is_hidden_and_deleted(host, make_agent):
    judge = make_agent(tools_command=())
    await judge.prompt(PROMPT)
    chat = await eventually(lambda: next((chat for chat in host.chats.values() if chat.turn), None))
    assert chat.hidden and chat.messages[0]["text"] == PROMPT
    await judge.close()
    assert not host.chats
