"""What the user sees in a goal's chats, and what becomes of the words that they type there."""

import pytest

from tests.agents.ahp.test_host_chats import works
from tests.hooks.extension import verdict
from tests.support.plans import plan_of, statuses
from tests.support.scripted_host import WINDOW, user_message
from tests.support.waiting import eventually

PROVABLE = "Write it\ncheck: test -e a.txt"


def brief(chat):
    message = chat.messages[-1]
    return message["text"] + message["attachments"][0]["modelRepresentation"]


def gives_up(chat):
    chat.says("I need a password.")
    chat.calls("view", {"path": "secrets"})
    chat.ends()


async def test_the_outcome_and_each_answer_stand_in_the_chat(vscode, host, folder):
    await vscode.command("set", PROVABLE)
    works(chat := await host.prompted(1), folder, "a.txt")
    assert "/goalward diff" in await chat.is_told("Goal done, proven")

    chat.types("/goalward status")
    await chat.is_told("Write it")
    chat.types("/goalward stauts")
    await chat.is_told("Did you mean")
    assert (await vscode.command("status"))["turns_used"] == 1
    assert not (vscode.answers or vscode.refusals)

    chat.types("/goalward subgoal [Add](command:evil) notes")
    await host.prompted(2)
    await eventually(lambda: "Add" in "".join(chat.notes) or vscode.answers, "the subgoal's answer")
    assert "[Add](" not in "".join(chat.notes)


async def test_the_first_turn_runs_on_the_model_in_the_picker(vscode, host):
    host.picker = None
    await vscode.command("set", "Tidy up")
    await vscode.reaches("active", phase="working")
    (chat,) = (chat for chat in host.chats.values() if not chat.hidden)
    await chat.is_told("follows the goal")
    chat.apply({"type": "chat/draftChanged", "draft": user_message("", model={"id": "auto"})}, WINDOW)
    await host.prompted(1)
    assert chat.messages[0]["model"] == {"id": "auto"}


async def test_a_note_does_not_set_a_standing_queue_moving(vscode, host, folder):
    await vscode.command("set", "Tidy up")
    chat = await host.prompted(1)
    # Goalward nudges the queue after each prompt. If that arrived after the stop, it would start "Later".
    await eventually(lambda: "chat/queuedMessagesReordered" in [each["type"] for each in chat.received])
    chat.types("Later", "queued")
    chat.stops()
    await vscode.reaches("paused", phase=None)
    chat.types("/goalward status")
    await eventually(lambda: vscode.answers, "the answer beside the chat")
    assert [each["message"]["text"] for each in chat.queue] == ["Later"] and not chat.notes


@pytest.mark.parametrize("words", ["stop that, it is wrong", "set Another goal", "plan PLAN.md"])
async def test_no_words_replace_an_unfinished_goal_without_a_yes(vscode, host, folder, words):
    (folder / "PLAN.md").write_text(plan_of("a"))
    first = (await vscode.command("set", "Tidy up"))["id"]
    chat = await host.prompted(1)
    chat.stops()
    await vscode.reaches("paused", phase=None)
    chat.types(f"/goalward {words}")
    assert "`/goalward replace`" in await chat.is_told("Nothing was changed")
    assert (await vscode.command("status"))["id"] == first

    chat.types("/goalward replace")
    await host.prompted(2)
    assert (await vscode.command("status"))["id"] != first
    with pytest.raises(Exception, match="no new goal"):
        await vscode.command("replace")


async def test_a_yes_stops_the_running_turn(vscode, host, folder):
    await vscode.command("set", "Tidy up")
    await host.prompted(1)
    (other := host.new_chat(folder)).types("/goalward Another goal")
    await other.is_told("is not finished")
    assert (await vscode.command("status"))["phase"] == "working"
    assert (await vscode.command("replace"))["objective"] == "Another goal"
    assert await host.prompted(2) is other


async def test_a_message_in_an_old_conversation_reaches_the_goal(vscode, host, folder):
    await vscode.command("set", "Tidy up")
    old = await host.prompted(1)
    old.stops()
    await vscode.reaches("paused", phase=None)
    await vscode.command("resume", "--fresh")
    new = await host.prompted(2)
    assert new.session.replace(":/", "/") in await old.is_told("a new chat")

    old.types("Use tabs", attachments=[{"type": "resource", "uri": (folder / "style.md").as_uri()}])
    await old.is_told("gets your message")
    assert old.turns[-2]["state"] == "cancelled" and old.turn is None
    works(new, folder, "a.txt")
    await eventually(lambda: len(new.messages) == 2, "the message")
    assert "Use tabs" in new.messages[1]["text"] and "style.md" in new.messages[1]["text"]


async def test_a_message_in_a_finished_tasks_chat_reaches_the_task_in_hand(vscode, host, folder):
    (folder / "PLAN.md").write_text(plan_of("a", "b"))
    await vscode.command("plan", "PLAN.md")
    works(first := await host.prompted(1), folder, "a.txt")
    second = await host.prompted(2)
    assert "proven" in await first.is_told("Task 1")
    first.types("Use tabs")
    await first.is_told("in task 2")
    works(second, folder, "b.txt")
    await eventually(lambda: len(second.messages) == 2, "the message")
    assert "Use tabs" in second.messages[1]["text"]
    assert await vscode.ask("chat", folder=folder.as_uri(), task="1") == first.session


@pytest.mark.parametrize("how", ["in its chat", "by name", "unnamed"])
async def test_a_blocked_task_goes_on_with_its_answer_and_the_other_takes_no_turn(vscode, host, folder, how):
    (folder / "PLAN.md").write_text(plan_of("a", "b"))
    vscode.verdicts = [verdict("blocked"), verdict("done")]
    await vscode.command("plan", "PLAN.md")
    gives_up(blocked := await host.prompted(1))
    other = await host.prompted(2)
    if how == "in its chat":
        blocked.types("It is swordfish")
        await blocked.is_told("Task 1 goes on with your message, after task 2")
    else:
        await vscode.command("say", "For task 1 use swordfish" if how == "by name" else "It is swordfish")
    works(other, folder, "b.txt")
    again = await host.prompted(3)
    assert again is not other and "swordfish" in again.messages[0]["text"] and "a.txt" in brief(again)
    works(again, folder, "a.txt")
    assert statuses(await vscode.reaches("done")) == ["done", "done"] and len(other.messages) == 1


async def test_an_answer_in_the_last_tasks_chat_takes_a_blocked_plan_on(vscode, host, folder):
    (folder / "PLAN.md").write_text(plan_of("a"))
    vscode.verdicts = [verdict("blocked"), verdict("done")]
    await vscode.command("plan", "PLAN.md")
    gives_up(chat := await host.prompted(1))
    await chat.is_told("Reply here")
    chat.types("It is swordfish")
    again = await host.prompted(2)
    assert "swordfish" in again.messages[-1]["text"]
    works(again, folder, "a.txt")
    await vscode.reaches("done")


@pytest.mark.parametrize("over_at_once", [False, True])
async def test_try_again_is_a_turn_of_the_goal(vscode, host, folder, over_at_once):
    await vscode.command("set", PROVABLE)
    chat = await host.prompted(1)
    chat.fails("authorization", "Your credentials may be expired.")
    await vscode.reaches("paused", cause="agent", phase=None)
    await eventually(lambda: not host.subscribers[chat.uri], "the idle chat to be let go of")
    assert not chat.notes, "a note would take the button away"
    chat.tries_again()
    if not over_at_once:
        await vscode.reaches("active", phase="working")
    works(chat, folder, "a.txt")
    await vscode.reaches("done", proof="proven", turn_number=1)


async def test_a_pause_after_a_failure_outlasts_the_users_next_turn(vscode, host, folder):
    await vscode.command("set", PROVABLE)
    chat = await host.prompted(1)
    chat.fails("authorization", "Your credentials may be expired.")
    await vscode.reaches("paused", cause="agent", phase=None)
    await vscode.command("pause")
    await eventually(lambda: not host.subscribers[chat.uri], "the idle chat to be let go of")
    chat.tries_again()
    works(chat, folder, "a.txt")
    await vscode.reaches("paused", cause="user", turn_number=1, phase=None)
