"""How each call ended and what it printed, in the shapes that real agents report."""

import sys

import pytest

from goalward.agents.call_endings import OUTPUT_CHARS
from tests.support import scripted_agent as do


def content(text):
    return [{"type": "content", "content": {"type": "text", "text": text}}]


def call(*updates, kind="execute"):
    start = do.update(sessionUpdate="tool_call", toolCallId="c", kind=kind, content=content("Times it"))
    return [start, *(do.update(sessionUpdate="tool_call_update", toolCallId="c", **each) for each in updates)]


def delta(data):
    return {"_meta": {"terminal_output_delta": {"data": data}}}


@pytest.mark.parametrize(
    ("actions", "ending"),
    [
        ([do.shell("echo 41 ms")], ("completed", 0, "41 ms")),
        ([do.shell("echo no; exit 3")], ("failed", 3, "no")),
        (
            call(
                delta("\x1b[31m41"),
                delta(" ms"),
                {"status": "failed", "_meta": {"terminal_exit": {"exit_code": 2}}},
            ),
            ("failed", 2, "41 ms"),
        ),
        (call({"status": "completed", "rawOutput": "41 ms"}), ("completed", None, "41 ms")),
        (call({"status": "completed", "rawOutput": [{"text": "41 ms"}]}), ("completed", None, "41 ms")),
        (call({"status": "failed", "rawOutput": {"stdout": "a", "stderr": "b"}}), ("failed", None, "a\nb")),
        (call({"status": "in_progress"}), ("", None, "")),
        (
            call({"status": "completed", "content": content("a.py:1")}, kind="search"),
            ("completed", None, "a.py:1"),
        ),
        (call({"status": "completed", "content": content("KEY=1")}, kind="read"), ("completed", None, "")),
        (
            call({"status": "failed", "content": content("Not found")}, kind="read"),
            ("failed", None, "Not found"),
        ),
    ],
)
async def test_a_call_has_its_ending(rig, actions, ending):
    (made,) = (await rig.turn(*actions)).tool_calls
    assert (made.outcome, made.exit_code, made.output) == ending


async def test_a_denied_call_says_so(rig):
    rig.heard.allow = False
    (made,) = (await rig.turn(do.shell("echo hi", ask=True))).tool_calls
    assert (made.outcome, made.output) == ("denied", "")


async def test_long_output_keeps_its_last_whole_lines(rig):
    lines = [delta(f"line {number} {'x' * 90}\n") for number in range(500)]
    (made,) = (await rig.turn(*call(*lines, {"status": "completed"}))).tool_calls
    assert made.output.startswith("…line ") and "line 499" in made.output
    assert len(made.output) <= OUTPUT_CHARS


async def test_the_login_probe_of_claude_is_no_job(rig):
    rig.script.behave(name="claude-agent-acp")
    sleeper = f"{sys.executable} -c 'import time; time.sleep(60)'"
    await rig.turn(do.background(f"{sleeper} auth status --json"), do.background(f"{sleeper} build"))
    assert [each.process.pid for each in await rig.agent.processes()] == rig.script.background_pids[1:]
