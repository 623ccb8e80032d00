"""A real server between the scripted host and an editor: /goalward, and turns that it did not ask for."""

import pytest

from tests.hooks.extension import verdict
from tests.lsp.window import Window
from tests.support.waiting import eventually


def works(chat, folder, name, ending=True):
    chat.calls("create", {"path": str(folder / name)})
    (folder / name).write_text(name)
    chat.says(f"I wrote {name}.")
    if ending:
        chat.ends()


async def changed_files(vscode, folder):
    turns = (await vscode.goal(folder))["turns"]
    return [(turn["origin"], [file["path"] for file in turn["files"]]) for turn in turns]


async def test_goalward_sets_a_goal_in_its_chat_and_takes_the_control_words(vscode, host, folder):
    chat = host.new_chat(folder)
    chat.types("/goalward Tidy up")
    assert await host.prompted(1) is chat
    assert chat.turns[0]["state"] == "cancelled"

    chat.types("/goalward status", "queued")
    chat.types("/goalward another goal")
    await eventually(lambda: vscode.answers and vscode.refusals, "both answers")
    assert not chat.queue and "is not finished" in vscode.refusals[0]
    chat.ends()
    chat.types("/goalward pause")
    await vscode.reaches("paused", phase="working")
    chat.ends()
    works(chat, folder, "a.txt")
    await vscode.reaches("paused", objective="Tidy up", turns_used=1, phase=None)

    chat.types("/goalward continue")
    await host.prompted(2)
    await vscode.reaches("active", phase="working")  # or the last pause could pass for the stop
    chat.types("/goalward stop")
    await vscode.reaches("paused", phase=None)
    assert (chat.turn, chat.steering, len(vscode.refusals)) == (None, None, 1)


async def test_a_goal_that_is_queued_waits_for_its_turn(vscode, host, folder):
    chat = host.new_chat(folder)
    chat.types("Explain the code")
    chat.types("/goalward Tidy up", "queued")
    await eventually(lambda: chat.uri in host.subscribed)
    chat.ends()
    await host.prompted(1)
    assert [turn["state"] for turn in chat.turns[:2]] == ["complete", "cancelled"]


async def test_other_chats_are_left_alone(vscode, host, folder, tmp_path):
    elsewhere, private = host.new_chat(tmp_path / "other"), host.new_chat(folder)
    elsewhere.types("/goalward Not for this window")
    private.types("/goal is the editor's own, and my secret is swordfish")
    await eventually(lambda: host.subscribers.get(private.uri), "a look into the busy chat")
    private.ends()
    private.starts({"text": "/goalward Written by an agent", "origin": {"kind": "agent"}})
    private.ends()
    await eventually(lambda: not host.subscribers[private.uri], "the idle chat to be let go of")
    assert (await vscode.command("status"))["status"] == "none"
    assert not (private.received or elsewhere.received or elsewhere.session in host.subscribed)
    assert not any(b"swordfish" in file.read_bytes() for file in vscode.home.rglob("*") if file.is_file())


async def test_a_line_in_goalwards_own_prompt_is_no_command(vscode, host, folder):
    await vscode.command("set", "Tidy up")
    chat = await host.prompted(1)
    await vscode.command("say", "The log reads:\n/goalward clear")
    works(chat, folder, "a.txt")
    await eventually(lambda: len(chat.messages) == 2, "the message")
    works(chat, folder, "b.txt")
    await vscode.reaches("done")
    assert not vscode.answers


async def test_goalward_in_a_worktree_is_refused(vscode, host, folder):
    (chat := host.new_chat(folder, isolation="worktree")).types("/goalward Tidy up")
    await chat.is_told("worktree of its own")
    assert (await vscode.command("status"))["status"] == "none"


async def test_two_windows_run_a_command_once(vscode, open_window, host, folder):
    second = await open_window()
    await eventually(lambda: len(host.subscribers["ahp-root://"]) == 2)
    chat = host.new_chat(folder)
    chat.types("/goalward Tidy up")
    await host.prompted(1)
    works(chat, folder, "a.txt")
    await vscode.reaches("done", phase=None)
    await second.reaches("done", phase=None)
    await chat.is_told("Goal done")
    assert len(chat.notes + vscode.answers + second.answers + vscode.refusals + second.refusals) == 2


async def test_set_goal_continues_an_idle_chat_of_the_folder(vscode, host, folder, tmp_path):
    idle, busy, _ = host.new_chat(folder), host.new_chat(folder), host.new_chat(tmp_path)
    busy.types("Working")
    assert [chat["id"] for chat in await vscode.ask("chats", folder=folder.as_uri())] == [idle.session]
    await vscode.command("set", {"text": "Tidy up", "chat": idle.session})
    assert await host.prompted(1) is idle
    assert await vscode.ask("chat", folder=folder.as_uri()) == idle.session


@pytest.mark.parametrize("over_at_once", [False, True])
async def test_a_turn_in_a_paused_goals_chat_is_recorded(vscode, host, folder, over_at_once):
    await vscode.command("set", "Tidy up")
    chat = await host.prompted(1)
    chat.stops()
    await vscode.reaches("paused", phase=None)
    chat.types("Only this")
    if not over_at_once:
        await vscode.reaches("paused", phase="working")
    works(chat, folder, "test_a.py")
    await vscode.reaches("paused", phase=None, turns_used=1)
    assert await changed_files(vscode, folder) == [("user", ["test_a.py"])]


async def test_a_reply_resumes_a_blocked_goal(vscode, host, folder):
    vscode.verdicts = [verdict("blocked"), verdict("done")]
    await vscode.command("set", "Tidy up")
    works(chat := await host.prompted(1), folder, "a.txt", ending=False)
    chat.says(" I need a password.")
    chat.ends()
    await vscode.reaches("blocked", phase=None)
    chat.types("Here is the password")
    await vscode.reaches("active", phase="working")
    works(chat, folder, "b.txt")
    await vscode.reaches("done")


async def test_a_message_that_is_sent_in_the_last_turn_goes_first(vscode, host, folder):
    await vscode.command("set", "Tidy up")
    chat = await host.prompted(1)
    chat.types("And this", "queued")
    works(chat, folder, "a.txt")
    await vscode.reaches("active", phase="working", turns_used=1)
    works(chat, folder, "b.txt")
    await vscode.reaches("done", turns_used=2)
    assert {status["turns_used"] for status in vscode.statuses if status["status"] == "done"} == {2}


async def test_a_reload_carries_on_and_a_pause_holds(vscode, open_window, host, folder):
    vscode.verdicts = [verdict("continue")]
    await vscode.command("set", "Tidy up")
    works(chat := await host.prompted(1), folder, "a.txt")
    await host.prompted(2)
    await vscode.close()
    reloaded = await open_window()
    assert await host.prompted(3) is chat
    await reloaded.reaches("active", phase="working", turns_used=1)

    await reloaded.command("pause")
    await reloaded.close()
    assert (await (await open_window()).command("status"))["cause"] == "user"


async def test_with_no_host_the_local_agent_serves_and_with_neither_another_is_offered(open_window):
    vscode = await open_window({}, hasLocalChat=False)
    with pytest.raises(Exception, match=r"cannot reach a chat in this editor"):
        await vscode.command("set", "Tidy up")
    vscode.lsp.protocol.notify("goalward/vscode/options", vscode.options())
    assert (await vscode.command("set", "Tidy up"))["agent"] == "chat"


async def test_from_neovim(host, folder, tmp_path):
    settings = {"agent": {"command": "vscode", "host": host.setting}}
    settings["auxiliary"] = {"goal_judge": {"provider": "none"}}
    neovim = await Window("neovim", tmp_path / "home").start(folder, options={"settings": settings})
    try:
        other = host.new_chat(folder)
        other.types("/goalward Not for Neovim")
        await neovim.command("set", "Write it\ncheck: test -e a.txt")
        chat = await host.prompted(1)
        chat.types("/goalward status", "queued")
        await neovim.told("Write it")
        works(chat, folder, "a.txt")
        await neovim.reaches("done", agent="vscode")
        assert other.session not in host.subscribed
    finally:
        await neovim.close()
