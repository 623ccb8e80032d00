import asyncio
import shlex
import sys

import pytest

from goalward.goal.errors import GoalwardError
from goalward.processes.tree import identify, marked
from tests.support import scripted_agent as do
from tests.support.processes import with_argument
from tests.support.waiting import eventually


@pytest.mark.parametrize("how", ["load", "resume"])
async def test_a_conversation_is_reloaded_without_its_history_counting(rig, how):
    rig.script.behave(reloads=how)
    await rig.agent.connect()
    (conversation,) = rig.heard.conversations
    await rig.restart(conversation=conversation)
    attempt = await rig.turn("New words.")

    assert rig.script.sessions == [("new", conversation), (how, conversation)]
    assert (attempt.reply, attempt.tool_calls) == ("New words.", ())
    assert (rig.heard.shown("message"), rig.heard.starts) == (["New words."], [])


@pytest.mark.parametrize("reloads", ["load", None])
async def test_a_conversation_that_cannot_be_reloaded_gives_way_to_a_new_one(rig, reloads):
    rig.script.behave(reloads=reloads)
    await rig.restart(conversation="forgotten")
    await rig.agent.connect()

    assert rig.script.sessions == [("new", *rig.heard.conversations)]
    assert "could not reload" in rig.heard.shown("thought")[0]


@pytest.mark.parametrize(
    ("name", "modes", "chosen"),
    [
        ("@agentclientprotocol/codex-acp", ["agent", "read-only"], ["read-only"]),
        ("@agentclientprotocol/claude-agent-acp", ["bypassPermissions", "default"], ["default"]),
        ("qwen-code", ["auto", "default"], ["default"]),
        ("gemini-cli", ["yolo", "default"], ["default"]),
        ("gemini-cli", ["default", "yolo"], []),
        ("@mistralai/mistral-vibe", ["accept-edits", "ask"], ["ask"]),
        ("unknown", ["code", "ask", "default"], []),
    ],
)
async def test_a_known_agent_is_put_in_the_mode_in_which_it_asks(rig, name, modes, chosen):
    rig.script.behave(name=name, modes=modes)
    await rig.agent.connect()
    assert [event["mode"] for event in rig.script.events("mode")] == chosen


@pytest.mark.parametrize(
    ("name", "fix"), [("scripted", "Run `scripted login`"), ("codex-acp", "codex login")]
)
async def test_a_missing_login_names_the_fix_and_leaves_no_process(rig, name, fix):
    rig.script.behave(login_required=True, name=name)
    with pytest.raises(GoalwardError, match=fix):
        await rig.agent.connect()
    assert identify(rig.script.pids[0]) is None
    assert (await rig.turn("Unreached.")).outcome == "unusable"


async def test_a_missing_program_is_unusable(rig):
    await rig.restart("no-such-agent --acp")
    attempt = await rig.turn("Unreached.")
    assert attempt.outcome == "unusable"
    assert "`no-such-agent` was not found" in attempt.error


async def test_a_program_that_is_no_agent_is_quoted(rig):
    await rig.restart("sh -c 'printf \"\\033[31munknown flag --acp\\n\" >&2; exit 2'")
    with pytest.raises(GoalwardError, match="It exited with code 2: unknown flag --acp"):
        await rig.agent.connect()


async def test_close_gives_up_a_connection_in_progress(rig):
    await rig.restart("sh -c 'echo $$ > pid; exec sleep 600'")
    connecting = asyncio.create_task(rig.agent.connect())
    pid = await eventually(lambda: (rig.folder / "pid").exists() and (rig.folder / "pid").read_text())
    await rig.agent.close()
    await asyncio.wait([connecting])
    assert connecting.cancelled() and identify(int(pid)) is None


async def test_an_endless_message_is_refused(rig):
    await rig.restart(shlex.join([sys.executable, "-c", "while True: print('x' * 99999, end='')"]))
    with pytest.raises(GoalwardError, match="message of over 64 MB"):
        await rig.agent.connect()


async def test_death_in_mid_turn_is_a_failure_even_while_a_child_holds_the_pipes(rig):
    await rig.restart(shlex.join(["sh", "-c", f"sleep 600 & exec {rig.script.command}"]))
    attempt = await rig.turn(
        do.write("a.txt", "a"), do.emit("noise ", times=50_000), do.die(3, "out of memory")
    )

    assert (attempt.outcome, len(attempt.tool_calls)) == ("failed", 1)
    assert attempt.error.startswith("The agent exited with code 3") and attempt.error.endswith(
        "out of memory"
    )
    assert len(attempt.error) < 1000
    assert (await rig.turn("Back.")).outcome == "ended"
    assert [how for how, _ in rig.script.sessions] == ["new", "load"]


async def test_processes_are_the_agents_work_and_not_its_helpers(rig):
    rig.script.behave(helper="sleep 601")
    judge = rig.make()
    await judge.connect()
    await rig.turn(
        do.background("sh -c 'echo building; exec sleep 603'", output="build.log"),
        do.shell("sleep 604 > /dev/null 2>&1 &"),
    )
    # Until each shell has become its `sleep`, it has the shell's command line.
    await eventually(lambda: all(with_argument(word, marked(rig.goal_id)) for word in ("603", "604")))
    work = await rig.agent.processes()
    await judge.close()

    assert [process.command.split()[-1].strip("'") for process in work] == ["603", "604"]
    assert work[0].output.strip() == "building"


async def test_a_helper_that_starts_late_is_told_by_its_session(rig):
    rig.script.behave(name="qwen-code")
    rig.script.play([do.background("sleep 605"), do.shell("touch started; exec sleep 606")])
    await rig.agent.prompt("Go.")
    await eventually((rig.folder / "started").exists)
    assert [process.command for process in await rig.agent.processes()] == ["sleep 605"]


async def test_close_ends_the_agent_and_its_helpers_but_not_its_work(rig):
    rig.script.behave(helper="sh -c 'echo $$ > helper; exec sleep 607'")
    await rig.turn(do.background("sleep 608"))
    helper = await eventually(
        lambda: (rig.folder / "helper").exists() and (rig.folder / "helper").read_text()
    )
    await rig.agent.close()

    assert identify(rig.script.pids[0]) is None and identify(int(helper)) is None
    assert identify(rig.script.background_pids[0]) is not None
