import asyncio
import tracemalloc

import pytest

from goalward.agents.acp.turn import MOST_CALLS, Turn
from goalward.agents.reply import REPLY_CHARS
from goalward.processes.tree import identify
from tests.support import scripted_agent as do
from tests.support.waiting import DEADLINE, eventually


async def test_a_turn_reports_its_reply_calls_and_activity(rig):
    attempt = await rig.turn(
        do.think("Hmm."), "I will ", "write it.", do.write("a.txt", "a"), do.shell("echo hi"), "Done."
    )

    assert (attempt.outcome, attempt.reply) == ("ended", "I will write it.\n\nDone.")
    assert [(call.kind, call.paths, call.command) for call in attempt.tool_calls] == [
        ("edit", (str(rig.folder / "a.txt"),), None),
        ("execute", (), "echo hi"),
    ]
    assert rig.heard.shown("thought") == ["Hmm."]
    assert rig.heard.shown("tool") == ["Edit a.txt", "echo hi"]
    assert "".join(rig.heard.shown("message")) == attempt.reply


async def test_the_agent_gets_the_users_environment_and_the_marker(rig, monkeypatch):
    monkeypatch.setenv("USERS_OWN", "kept")
    await rig.turn(do.shell("echo $USERS_OWN $GOALWARD_GOAL"))
    assert rig.script.shell_results == [(0, f"kept {rig.goal_id}\n")]


async def test_equal_calls_have_equal_digests(rig):
    attempt = await rig.turn(do.write("a.txt", "1"), do.write("a.txt", "2"), do.write("a.txt", "1"))
    first, second, third = (call.digest for call in attempt.tool_calls)
    assert first == third != second


@pytest.mark.parametrize("reason", ["max_tokens", "refusal", "a_reason_from_the_future", None])
async def test_any_stop_reason_ends_the_turn(rig, reason):
    attempt = await rig.turn("Partly done.", do.stop(reason))
    assert (attempt.outcome, attempt.reply) == ("ended", "Partly done.")


async def test_noise_and_strange_updates_do_no_harm(rig):
    attempt = await rig.turn(
        do.emit("a log line\n[1, 2]\n", to="stdout"),
        do.emit("a warning\n", times=200_000),
        do.update(sessionUpdate="something_new", content=7),
        do.update(sessionUpdate="agent_message_chunk", content={"type": "image"}),
        do.update(sessionUpdate="tool_call", toolCallId=5, kind="novel", locations="x", rawInput=[1]),
        "Half a pair: \ud83d",
    )
    assert (attempt.outcome, attempt.reply) == ("ended", "Half a pair: ?")


async def test_a_huge_reply_keeps_both_ends_in_bounded_memory(rig):
    await rig.agent.connect()
    rig.heard.activity = lambda activity: None
    tracemalloc.start()
    try:
        attempt = await rig.turn("First.", do.say("x" * 100_000, times=400), "The result.")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()

    assert attempt.reply.startswith("First.") and attempt.reply.endswith("The result.")
    assert f"{40_000_017 - REPLY_CHARS:,} characters cut" in attempt.reply
    assert peak < 15_000_000


def test_only_the_latest_calls_are_kept(tmp_path):
    turn = Turn(tmp_path, lambda activity: None)
    for number in range(MOST_CALLS + 5):
        call = {"toolCallId": str(number % 7), "title": str(number), "status": "completed"}
        turn.apply({"sessionUpdate": "tool_call", **call})
    assert [call.title for call in turn.tool_calls()] == [str(number + 5) for number in range(MOST_CALLS)]


async def test_cancel_ends_the_turn_and_keeps_the_process(rig, monkeypatch):
    monkeypatch.setattr("goalward.agents.acp.run.CANCEL_SECONDS", DEADLINE)
    rig.script.play(["So far.", do.hang()])
    await rig.agent.prompt("Go.")
    await eventually(lambda: rig.script.holding("hang"))
    await rig.agent.cancel()

    attempt = await rig.heard.attempt(1)
    assert (attempt.outcome, attempt.reply) == ("cancelled", "So far.")
    assert (await rig.turn("Again.")).outcome == "ended"
    assert len(rig.script.pids) == 1


async def test_an_agent_that_ignores_cancel_is_ended_and_its_conversation_reloaded(rig):
    rig.script.play(do.hang(obey_cancel=False))
    await rig.agent.prompt("Go.")
    await eventually(lambda: rig.script.holding("hang"))
    await rig.agent.cancel()

    assert (await rig.heard.attempt(1)).outcome == "cancelled"
    assert identify(rig.script.pids[0]) is None
    assert (await rig.turn("Back.")).reply == "Back."
    assert [how for how, _ in rig.script.sessions] == ["new", "load"]


@pytest.mark.parametrize("way", ["cancel", "close"])
async def test_a_turn_stopped_at_once_ends_without_a_prompt(rig, way):
    await rig.agent.prompt("Go.")
    await getattr(rig.agent, way)()
    assert (await rig.heard.attempt(1)).outcome == "cancelled"
    assert rig.script.prompts == []


async def test_cancel_does_not_wait_for_an_agent_that_never_starts(rig):
    await rig.restart("sh -c 'echo $$ > pid; exec sleep 600'")
    await rig.agent.prompt("Go.")
    pid = await eventually(lambda: (rig.folder / "pid").exists() and (rig.folder / "pid").read_text())
    await rig.agent.cancel()
    assert (await rig.heard.attempt(1)).outcome == "cancelled"
    await eventually(lambda: identify(int(pid)) is None)


async def test_closing_in_mid_turn_ends_the_agent_before_the_turn_is_reported(rig):
    rig.script.play(do.hang(obey_cancel=False))
    await rig.agent.prompt("Go.")
    await eventually(lambda: rig.script.holding("hang"))
    reports = []
    rig.heard.turn_ended = lambda attempt: reports.append((attempt.outcome, identify(rig.script.pids[0])))
    await rig.agent.close()
    assert reports == [("cancelled", None)]


async def test_work_that_nobody_asked_for_is_a_turn(rig):
    await rig.turn(do.unrequested("A notice.", do.write("late.txt", "x", ask=True), "The job ended."))
    rig.script.release("unrequested")

    attempt = await rig.heard.attempt(2)
    assert rig.heard.starts == ["agent"]
    assert (attempt.outcome, attempt.reply, len(attempt.tool_calls)) == ("ended", "The job ended.", 1)
    assert (rig.folder / "late.txt").exists()


async def test_a_prompt_during_an_unrequested_turn_joins_it(rig):
    await rig.turn(do.unrequested(do.write("late.txt", "x", ask=True)))
    rig.heard.allow = asyncio.Future()
    rig.script.release("unrequested")
    await eventually(lambda: rig.heard.asked)

    attempt = await rig.turn("Both.")
    assert (attempt.reply, len(attempt.tool_calls), len(rig.heard.attempts)) == ("Both.", 1, 2)
