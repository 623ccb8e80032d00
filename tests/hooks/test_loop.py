"""A goal's turns in a chat, and every way in which one ends."""

import asyncio
import subprocess
import sys

import psutil
import pytest
from pygls.exceptions import JsonRpcException

from tests.hooks.extension import Chat, verdict
from tests.support.waiting import eventually

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_goal_from_the_palette_opens_a_chat_and_goes_on_in_it(vscode, chat, folder):
    vscode.verdicts = [verdict("continue", "Нет заметок 😀"), verdict("done")]
    await vscode.goal(folder)  # an earlier test's paused chat is listed until the server looks at a goal
    assert not (vscode.hooks / "listening").exists()
    await vscode.command("set", "/api/login returns 500")
    assert "/api/login returns 500" in await chat.woken()
    assert (vscode.hooks / "listening").exists()

    assert "Нет заметок 😀" in await chat.reply("It is all done, честно.")
    assert "It is all done, честно." in vscode.questions[0]
    await chat.use("create_file", filePath=str(folder / "notes.md"), content="x" * 400)
    (folder / "notes.md").write_text("заметки\n", encoding="utf-8")
    assert await chat.reply("Now it is.") is None

    status = await vscode.reaches("done", turns_used=2, tokens_estimated=True)
    assert status["tokens_used"] > 100
    assert await vscode.ask("versions", folder=folder.as_uri(), turn=2, path="notes.md") == [
        None,
        "заметки\n",
    ]
    assert not (vscode.hooks / "listening").exists()


async def test_a_second_chat_is_left_alone(vscode, chat):
    await chat.type("/goal Tidy up\nboundaries: src/")
    other = Chat(vscode)
    assert await other.type("Hello") == {}
    assert await other.use("create_file", filePath="outside.txt") == {}
    assert await other.reply("Hello.") is None
    with pytest.raises(JsonRpcException, match="no goal"):
        await vscode.ask("tool", name="update_goal", input={"status": "unmet"}, conversation=other.id)
    status = await vscode.ask("tool", name="get_goal", input={}, conversation=chat.id)
    assert (status["phase"], status["turns_used"], status["tokens_used"]) == ("working", 0, 0)


async def test_a_call_that_lands_in_another_chat_is_blocked_and_a_lost_chat_is_replaced(vscode, chat):
    await chat.type("/goal Tidy up")
    await vscode.command("stop")
    await vscode.reaches("paused", phase=None)
    assert vscode.cancelled == [chat.id]
    await vscode.command("resume")
    for _ in range(2):
        call = await vscode.next_call()
        assert call["conversation"] == chat.id
        assert (await Chat(vscode).type(call["text"]))["decision"] == "block"
        call["end"].set_result({"kind": "cancelled"})
    fresh = Chat(vscode)
    assert "Tidy up" in await fresh.woken()
    await fresh.reply("Tidied.")
    await vscode.reaches("done")


async def test_the_request_is_given_up_every_few_turns_and_a_queued_message_goes_first(vscode, chat, folder):
    vscode.verdicts = [verdict("continue", "More.")]
    await chat.type("/goal Tidy up")
    for _ in range(3):
        await chat.work()
        assert await chat.reply("Some is done.")
    await chat.work()
    assert await chat.reply("Some is done.") is None
    assert "Tidy up" in (await chat.type("Mind the docs"))["additionalContext"]
    vscode.verdicts = [verdict("done")]
    await chat.reply("I minded them.")
    await vscode.reaches("done", turns_used=5)
    assert (await vscode.goal(folder))["turns"][-1]["origin"] == "user"


async def test_a_goal_outlasts_the_request_limit(vscode, chat):
    vscode.lsp.protocol.notify("goalward/vscode/options", vscode.options(requestLimit=3))
    vscode.verdicts = [verdict("continue"), verdict("continue"), verdict("done")]
    await vscode.command("set", "Tidy up")
    await chat.woken()
    await chat.work()
    assert await chat.reply("Near the limit.") is None
    await chat.woken()
    await chat.work()
    chat.end_request("limit")
    await chat.woken()
    await chat.reply("Tidied.")
    await vscode.reaches("done", turns_used=3)


async def test_the_stop_button_during_an_assessment(vscode, chat):
    vscode.verdicts = [asyncio.Future()]
    await chat.type("/goal Tidy up")
    held = asyncio.create_task(chat.reply("Tidied."))
    await eventually(lambda: vscode.questions, "the judge")
    held.cancel()
    await vscode.reaches("paused", cause="user", phase=None)


async def test_no_tool_runs_while_the_chat_is_being_stopped(vscode, chat):
    await chat.type("/goal Tidy up")
    vscode.cancel_ends = asyncio.Future()
    await vscode.command("stop")
    await eventually(lambda: vscode.cancelled, "the cancel")
    answer = await chat.hook("PreToolUse", tool_name="run_in_terminal", tool_input={"command": "git push"})
    assert answer["permissionDecision"] == "deny"
    vscode.cancel_ends.set_result(None)
    await vscode.reaches("paused", cause="user", phase=None)


async def test_an_approval_and_a_cancel_are_seen_in_a_turn_that_was_typed(vscode, chat):
    await chat.type("/goal Tidy up")
    vscode.seen = {"kind": "waiting"}
    await vscode.reaches("active", reason="The agent waits for you in the chat.")
    vscode.seen = {"kind": "cancelled"}
    await vscode.reaches("paused", cause="user", turns_used=0, phase=None)


async def test_a_model_error_is_no_turn_and_ends_in_a_pause_that_names_it(vscode, chat):
    await vscode.command("set", "Tidy up")
    for _ in range(3):
        await chat.woken()
        assert await chat.reply(None) is None
        chat.end_request("failed", "HTTP 500 from the provider")
    status = await vscode.reaches("paused", cause="agent", turns_used=0)
    assert "HTTP 500 from the provider" in status["reason"]
    assert not vscode.questions


async def test_a_chat_that_runs_no_hooks_says_so(vscode):
    vscode.obstacle = {"text": "Turn on chat.useHooks.", "remedies": ["choose_agent"]}
    with pytest.raises(JsonRpcException, match=r"Turn on chat\.useHooks") as refusal:
        await vscode.command("set", "Tidy up")
    assert "goalward.chooseAgent" in str(refusal.value.data)
    vscode.obstacle = None
    await vscode.command("set", "Tidy up")
    (await vscode.next_call())["end"].set_result({"kind": "finished"})
    assert "did not run Goalward's hooks" in (await vscode.reaches("paused", cause="agent"))["reason"]


async def test_a_wait_on_a_terminal_wakes_once_with_the_editors_notice(vscode, chat):
    job = "import subprocess, sys; subprocess.run([sys.executable, '-c', 'input()']); input()"
    with subprocess.Popen([sys.executable, "-c", job], stdin=subprocess.PIPE) as shell:
        (build,) = await eventually(psutil.Process(shell.pid).children, "the build")
        vscode.terminals = [
            {"pid": shell.pid, "command": "make all", "output": "compiling 3 of 9"},
            {"pid": psutil.Process().pid, "command": "another chat's job", "output": "none of ours"},
        ]
        vscode.verdicts = [verdict("wait", wait_on_pid=build.pid), verdict("done")]
        await chat.type("/goal Build it")
        await chat.use("run_in_terminal", command="cd . && make all")
        assert await chat.reply("It is building.") is None
        await vscode.reaches("waiting")
        assert "compiling 3 of 9" in vscode.questions[0]
        assert "none of ours" not in vscode.questions[0]

        build.kill()
        await vscode.reaches("active")
        await chat.type("[Terminal 1 notification: command completed.]")
        await chat.reply("It is built.")
        await vscode.reaches("done", turns_used=2)
        assert not vscode.calls
        shell.kill()


async def test_an_edit_outside_the_boundaries_is_denied(vscode, chat, folder):
    await chat.type("/goal Tidy up\nboundaries: src/")
    assert await chat.use("create_file", filePath=str(folder / "src" / "a.py")) == {}
    assert await chat.use("read_file", filePath=str(folder / "secret.py")) == {}
    denied = await chat.use("create_file", filePath=str(folder / "src" / ".." / "b.py"))
    assert denied["permissionDecision"] == "deny"
    assert "b.py" in denied["permissionDecisionReason"]
    own_command = await chat.use("run_vscode_command", commandId="goalward.answer", args=["allow"])
    assert own_command["permissionDecision"] == "deny"


async def test_a_subagents_prompt_is_not_the_users(vscode, chat, folder):
    await chat.type("/goal Tidy up")
    await chat.use("runSubagent", prompt="/goal clear")
    assert await chat.type("/goal clear") == {}
    await chat.reply("Tidied.")
    await vscode.reaches("done")
    assert (await vscode.goal(folder))["turns"][0]["origin"] == "goalward"


async def test_unsaved_lines_that_the_agent_saves_with_its_edit_survive_a_rollback(vscode, chat, folder):
    notes = vscode.open(folder / "notes.txt", "1\n2\n3\n")
    vscode.retype(notes, "1\n2\n3\nmine\n")
    await chat.type("/goal Tidy up")
    await chat.use("replace_string_in_file", filePath=str(notes))
    vscode.retype(notes, "agent\n2\n3\nmine\n")
    vscode.save(notes)
    await vscode.command("status")
    await chat.reply("Done.")
    await vscode.reaches("done", folder)

    assert "+agent\n 2\n 3\n mine" in (await vscode.command("diff"))["message"]
    await vscode.command("rollback")
    assert notes.read_text() == "1\n2\n3\nmine\n"


async def test_each_call_has_its_outcome_and_output(vscode, chat):
    await chat.type("/goal Time it")
    await chat.run("./time", "41 ms")
    await chat.run("./lint", "2 errors\n\nCommand exited with code 3")
    await chat.run("./broken", None)
    await chat.reply("It is fast.")
    await vscode.reaches("done")
    for ending in (
        "./time\ncompleted:\n41 ms",
        "./lint\nFAILED with exit code 3:\n2 errors",
        "./broken\nFAILED",
    ):
        assert ending in vscode.questions[0]
