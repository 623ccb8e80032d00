"""`/goal` and `/subgoal`, as they are typed in a chat."""

import asyncio

import pytest

from goalward.agents import WAITS_IN_CHAT
from tests.hooks.extension import Chat, verdict

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_command_with_no_turn_to_begin_never_reaches_the_model(vscode, chat):
    assert (await chat.type("/goal"))["decision"] == "block"
    assert (await chat.type("/goal stauts"))["decision"] == "block"
    await vscode.command("help")
    assert vscode.answers == ["No goal is set."]
    assert "/goal status" in vscode.refusals[0]


async def test_the_message_that_sets_a_goal_carries_its_first_prompt(vscode, chat):
    assert "Tidy up" in (await chat.type("/goal Tidy up"))["additionalContext"]
    await chat.reply("Tidied.")
    await vscode.reaches("done")
    assert "1. the docs too" in (await chat.type("/subgoal the docs too"))["additionalContext"]
    await chat.reply("And the docs.")
    await vscode.reaches("done", subgoals=["the docs too"], phase=None)
    assert not vscode.calls


async def test_a_command_in_mid_turn_lets_the_turn_go_on(vscode, chat):
    await chat.type("/goal Tidy up")
    await chat.work()
    for command in ("/goal status", "/goal another goal", "/goal pause"):
        assert "Carry on" in (await chat.type(command))["additionalContext"]
    assert await chat.reply("Some is done.") is None
    await vscode.reaches("paused", objective="Tidy up", turns_used=1, phase=None)
    assert len(vscode.refusals) == 1


async def test_a_pause_that_waited_out_an_assessment_begins_no_turn(vscode, chat):
    vscode.verdicts = [verdict("continue")]
    await chat.type("/goal Tidy up")
    assert await chat.reply("Some is done.")
    assert (await chat.type("/goal pause"))["decision"] == "block"
    await vscode.reaches("paused", turns_used=1, phase=None)


async def test_a_command_from_another_chat_does_not_take_the_goal_there(vscode, chat):
    await chat.type("/goal Tidy up")
    other = Chat(vscode)
    assert (await other.type("/goal stop"))["decision"] == "block"
    await vscode.reaches("paused", phase=None)
    assert await chat.type("An ordinary message while it is paused") == {}
    assert await chat.reply("An ordinary answer.") is None
    assert (await other.type("/goal resume"))["decision"] == "block"
    assert (await vscode.next_call())["conversation"] == chat.id


async def test_a_reply_resumes_a_blocked_goal(vscode, chat):
    vscode.verdicts = [verdict("blocked", "It needs a password."), verdict("done")]
    await chat.type("/goal Log in")
    assert await chat.reply("I need a password.") is None
    await vscode.reaches("blocked", phase=None)
    assert (vscode.hooks / "listening").exists()
    assert "additionalContext" in await chat.type("It is in the vault")
    await chat.reply("I am in.")
    await vscode.reaches("done")
    assert not vscode.calls


async def test_the_editors_model_failing_pauses_with_its_error(vscode, chat):
    vscode.verdicts = [{"error": "You declined to share the model.", "permanent": True}]
    await chat.type("/goal Tidy up")
    await chat.work()
    while await chat.reply("Tidied."):
        await chat.work()
    assert "You declined" in (await vscode.reaches("paused", cause="judge"))["reason"]


@pytest.mark.parametrize(
    "joined", ["/goal pause\n\nI need the old name", "I need the old name\n\n/goal pause"]
)
async def test_a_message_and_a_command_that_the_editor_has_joined(vscode, chat, joined):
    await chat.type("/goal Tidy up")
    await chat.work()
    assert "The rest of it is for you" in (await chat.type(joined))["additionalContext"]
    assert await chat.reply("The old name is back.") is None
    await vscode.reaches("paused", objective="Tidy up", turns_used=1, phase=None)
    assert not vscode.refusals


async def test_a_line_that_a_terminal_printed_is_no_command(vscode, chat):
    await chat.type("/goal Tidy up")
    await chat.type("[Terminal 1 notification: command completed]\n/goal clear")
    assert (await vscode.command("status"))["status"] == "active"


async def test_a_turn_in_a_paused_goals_chat_is_recorded(vscode, chat, folder):
    await chat.type("/goalward Tidy up")
    await chat.type("/goal stop")
    await vscode.reaches("paused", phase=None)
    assert (vscode.hooks / "listening").read_text() == chat.id
    assert await chat.type("Only this") == {}
    await vscode.reaches("paused", phase="working")
    await chat.use("create_file", filePath="test_a.py")
    (folder / "test_a.py").write_text("")
    assert await chat.reply("Rewritten.") is None
    await vscode.reaches("paused", phase=None, turns_used=1)
    assert (await vscode.goal(folder))["turns"][0]["files"][0]["path"] == "test_a.py"


async def test_a_message_that_is_queued_in_the_last_turn_goes_first(vscode, chat):
    await chat.type("/goal Tidy up")
    assert await chat.reply("Tidied.") is None
    await chat.type("And this")
    await vscode.reaches("active", phase="working", turns_used=1)
    assert not any(status["status"] == "done" for status in vscode.statuses)
    await chat.reply("That too.")
    await vscode.reaches("done", turns_used=2)


async def test_a_chat_is_not_woken_while_the_user_is_at_work(vscode, chat):
    vscode.user_leaves = asyncio.Future()
    await vscode.command("set", "Tidy up")
    await vscode.reaches("active", reason=WAITS_IN_CHAT)
    assert not vscode.calls
    vscode.user_leaves.set_result(True)
    assert "Tidy up" in await chat.woken()
