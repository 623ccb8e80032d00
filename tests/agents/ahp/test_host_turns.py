"""Turns in a chat: Goalward's, the user's, and the ways in which they end."""

import asyncio
import json

import pytest

from goalward.agents import WAITS_IN_CHAT
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Usage
from goalward.goal.messages import Message
from goalward.link.server import LinkServer
from tests.support.scripted_host import WINDOW
from tests.support.waiting import eventually

NEXT = "Turn 2.\n\nGoal: Fix it"


def texts(chat):
    return [message["text"] for message in chat.messages]


async def test_a_prompt_is_short_in_the_chat_and_whole_for_the_model(chat, listener, folder):
    (message,) = chat.messages
    assert message["text"] == "Turn 1."
    assert message["attachments"][0]["modelRepresentation"].startswith("Goal: Fix it")
    assert (await chat.gets("session/titleChanged"))["title"] == "Goal: Fix it"
    assert (chat.provider, chat.folders, chat.config) == (
        "copilotcli",
        [folder.as_uri()],
        {"isolation": "folder"},
    )
    assert listener.conversations == [chat.session] and not listener.starts


async def test_what_a_turn_comes_to(chat, listener):
    chat.says("First")
    chat.emit("chat/delta", content=" words.")
    chat.emit("chat/somethingNew", content=7)
    chat.calls("apply_patch", "*** Begin Patch\n*** Update File: a b.py\n*** Move to: c.py\n*** End Patch")
    chat.calls("bash", "make")
    for generated in (60, 130, 130):
        totals = [{"outputTokens": generated, "inputTokens": 500}, {"outputTokens": 5}]
        chat.emit("chat/usage", usage={"outputTokens": 70, "_meta": {"turnTokenTotals": totals}})
    chat.says("Last.")
    chat.ends()
    attempt = await listener.attempt(1)
    assert (attempt.outcome, attempt.reply, attempt.usage) == (
        "ended",
        "First words.\n\nLast.",
        Usage(135, 500),
    )
    assert [(call.kind, call.paths, call.command) for call in attempt.tool_calls] == [
        ("edit", ("a b.py", "c.py"), None),
        ("execute", (), "make"),
    ]


async def test_tokens_are_estimated_where_a_harness_reports_none(chat, listener):
    chat.says("word " * 80)
    chat.ends()
    assert (await listener.attempt(1)).usage == Usage(100, estimated=True)


async def test_a_steering_message_joins_the_turn_and_a_queued_one_is_the_next(chat, agent, listener):
    chat.types("Use tabs")
    chat.types("Then this", "queued")
    chat.ends()
    chat.says("With tabs.")
    chat.ends()
    assert (await listener.attempt(1)).reply == "With tabs."
    assert await agent.user_is_next()
    assert listener.starts == ["user", "user"]
    chat.ends()
    await listener.attempt(2)
    assert not await agent.user_is_next()


async def test_a_prompt_never_displaces_the_users_turn(host, chat, agent, listener):
    chat.ends()
    await listener.attempt(1)
    chat.types("Mine")
    await agent.prompt(NEXT)
    await chat.gets("chat/pendingMessageSet", 2)
    assert texts(chat) == ["Turn 1.", "Mine"]
    chat.ends()
    await host.prompted(2)
    chat.says("Both.")
    chat.ends()
    assert (await listener.attempt(2)).reply == "Both."


@pytest.mark.parametrize("how", ["queued", "steering"])
@pytest.mark.parametrize("ending", ["stop", "error"])
async def test_a_message_that_was_left_standing_goes_first(host, chat, agent, listener, how, ending):
    chat.types("Mine", how)
    chat.stops() if ending == "stop" else chat.fails("query", "Broken")
    await listener.attempt(1)
    await agent.prompt(NEXT)
    await eventually(lambda: chat.turn, "the queue to move")
    chat.ends()
    await host.prompted(2)
    assert texts(chat) == ["Turn 1.", "Mine", "Turn 2."]


@pytest.mark.parametrize("resumable", [True, False])
async def test_the_prompt_after_an_error_starts_once(host, chat, agent, listener, resumable):
    chat.fails("query", "Broken", resumable)
    await listener.attempt(1)
    await agent.prompt(NEXT)
    await host.prompted(2)
    assert await agent.user_is_next(), "the turn is running, and the host has been heard out"
    chat.ends()
    assert (await listener.attempt(2)).outcome == "ended"
    assert texts(chat) == ["Turn 1.", "Turn 2."]


async def test_the_chats_model_and_agent_are_kept(host, chat, agent, listener):
    chosen = {"model": {"id": "big"}, "agent": {"uri": "file:///reviewer.md"}}
    chat.types("Mine", **chosen)
    chat.ends()
    chat.ends()
    await listener.attempt(1)
    await agent.prompt(NEXT)
    await host.prompted(2)
    assert chosen.items() <= chat.messages[-1].items()


async def test_the_stop_button_is_the_users_and_a_cancel_is_not(host, chat, agent, listener):
    await agent.cancel()
    assert ((await listener.attempt(1)).outcome, listener.stops, chat.turn) == ("cancelled", 0, None)
    assert await chat.gets("chat/turnCancelled", 2), "the real host may lose the first one"
    await agent.prompt(NEXT)
    await host.prompted(2)
    chat.stops()
    assert ((await listener.attempt(2)).outcome, listener.stops) == ("cancelled", 1)


async def test_a_cancel_just_after_a_prompt_leaves_nothing_running(host, agent, listener):
    for number, ticks in enumerate(range(0, 24, 2), 1):
        await agent.prompt(NEXT)
        for _ in range(ticks):
            await asyncio.sleep(0)
        await agent.cancel()
        assert not await agent.user_is_next()
        assert [attempt.outcome for attempt in listener.attempts] == ["cancelled"] * number
        assert not any(chat.turn or chat.queue for chat in host.chats.values())


async def test_a_command_is_no_turn_unless_the_agent_works_in_it(chat, agent, listener):
    chat.ends()
    chat.types("/goalward status")
    chat.stops()
    assert not await agent.user_is_next()
    assert (listener.stops, listener.starts, len(listener.attempts)) == (0, [], 1)
    chat.types("/goalward status")
    chat.calls("bash", "make")
    chat.ends()
    assert (await listener.attempt(2)).tool_calls[0].command == "make"


async def test_a_notice_from_the_host_is_the_agents_turn(chat, listener):
    chat.ends()
    chat.starts({"text": "`make` completed", "origin": {"kind": "systemNotification"}})
    await eventually(lambda: listener.starts == ["agent"])


@pytest.mark.parametrize(
    ("kind", "message", "outcome", "told"),
    [
        ("query", "Execution failed: 400 bad thing", "failed", "400 bad thing"),
        ("authorization", "Your credentials may be expired.", "unusable", "Sign in to chat"),
        ("query", "InvalidArg, No GitHub OAuth token or Copilot HMAC key provided", "unusable", "Sign in"),
        ("quota", "You have none left", "unusable", "Add credit"),
        ("rate_limit", "Please wait for your limit to reset in 2 hours", "rate_limited", "2 hours"),
    ],
)
async def test_errors(chat, listener, kind, message, outcome, told):
    chat.fails(kind, message)
    attempt = await listener.attempt(1)
    assert attempt.outcome == outcome and told in str(Message(attempt.error, attempt.remedies))
    assert attempt.retry_after == (7200 if kind == "rate_limit" else None)


async def test_a_prompt_that_the_host_rejects(host, agent, listener):
    host.refusal = "It is read-only."
    await agent.prompt(NEXT)
    assert "It is read-only." in (await listener.attempt(1)).error


@pytest.mark.parametrize("allow", [True, False])
async def test_an_approval_is_answered_by_goalward(chat, listener, allow):
    listener.allow = allow
    command = '{"command": "pytest", "and": "$(touch more)"}'
    key = chat.calls("bash", command, asking=True)
    answer = await chat.gets("chat/toolCallConfirmed")
    assert (answer["toolCallId"], answer["approved"], listener.asked[0].command) == (key, allow, command)
    chat.ends()
    assert (await listener.attempt(1)).tool_calls[0].title.startswith("Refused") != allow


async def test_what_is_asked_while_a_turn_is_cancelled_is_denied(chat, agent, listener):
    listener.allow = True
    chat.calls("bash", "git push", asking=True)
    await agent.cancel()
    assert not (await chat.gets("chat/toolCallConfirmed"))["approved"]
    assert not listener.asked


async def test_an_answer_in_the_chat_withdraws_goalwards_question(chat, listener):
    listener.allow = asyncio.Future()
    key = chat.calls("bash", "rm x", asking=True)
    await eventually(lambda: listener.asked)
    chat.emit("chat/toolCallConfirmed", WINDOW, toolCallId=key, approved=True)
    await eventually(listener.allow.cancelled)


async def test_an_edit_that_the_host_asks_about_is_no_ordinary_one(chat, listener):
    chat.calls("edit", {"path": ".vscode/settings.json"}, asking=True)
    await chat.gets("chat/toolCallConfirmed")
    assert listener.asked[0].kind == "other" and ".vscode/settings.json" in listener.asked[0].title
    listener.denial = "Outside."
    chat.calls("edit", {"path": "/etc/hosts"}, asking=True)
    assert not (await chat.gets("chat/toolCallConfirmed", 2))["approved"]
    assert len(listener.asked) == 1


async def test_a_question_from_the_agent_waits_in_the_chat(chat, listener):
    chat.emit("chat/inputRequested", request={"id": "q"})
    await eventually(lambda: listener.needs == [WAITS_IN_CHAT])
    chat.emit("chat/inputCompleted", WINDOW, requestId="q")
    await eventually(lambda: listener.needs == [WAITS_IN_CHAT, None])


async def test_the_agents_questions_are_told_one_at_a_time(chat, listener):
    port = {"id": "port", "message": "Which port?", "questions": [{"message": "Which port?"}]}
    both = {"id": "both", "questions": [{"title": "Tax", "message": "Round\nup?"}, {"message": "Or down?"}]}
    for request in (port, both):
        chat.emit("chat/inputRequested", request=request)
    chat.emit("chat/inputCompleted", WINDOW, requestId="port")
    chat.ends()
    await listener.attempt(1)
    assert listener.needs == ["The agent asks: Which port?", "The agent asks: Round up? Or down?", None]


async def test_the_goal_tools_have_the_names_that_the_prompt_uses(host, make_agent, listener):
    async def answer(body):
        if not body["arguments"]:
            raise GoalwardError("Say how it went.")
        return body

    link = LinkServer()
    owner = await link.grant(answer)
    env = {"GOALWARD_TOOLS_PORT": str(owner.port), "GOALWARD_TOOLS_TOKEN": owner.token}
    await make_agent(tools_env=env).prompt(NEXT)
    chat = await host.prompted(1)
    client = (await chat.gets("session/activeClientSet"))["activeClient"]
    assert "goalward_update_goal" in [tool["name"] for tool in client["tools"]]
    ours = {"kind": "client", "clientId": client["clientId"]}

    chat.calls("goalward_update_goal", {"status": "unmet"}, asking=True, contributor=ours)
    result = (await chat.gets("chat/toolCallComplete"))["result"]
    assert json.loads(result["content"][0]["text"]) == {
        "name": "update_goal",
        "arguments": {"status": "unmet"},
    }
    chat.calls("goalward_update_goal", {}, contributor=ours)
    assert (await chat.gets("chat/toolCallComplete", 2))["result"]["error"] == {"message": "Say how it went."}
    assert not listener.asked
    link.close()
