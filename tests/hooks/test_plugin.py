"""The plugin's hooks and the conversation's owner, under a stand-in for the client."""

import json
import os
import signal
import sys
import time
from contextlib import closing

import pytest

from goalward.agents.hooks.plugin.claude import ClaudeCode
from goalward.agents.hooks.plugin.codex import Codex
from goalward.agents.hooks.plugin.words import command_in
from goalward.agents.hooks.request import Message
from goalward.processes.tree import end_processes, marked
from goalward.store.goals import GoalStore
from tests.hooks.plugin_client import PluginClient
from tests.support.waiting import until

GOAL = "Make the file\ncheck: test -e made.txt"


@pytest.fixture
def open_client(tmp_path):
    root = tmp_path.resolve()
    yield lambda *names: PluginClient(root, *names)
    end_processes(marked(str(root), "HOME"))


def context(output):
    return output["hookSpecificOutput"]["additionalContext"]


@pytest.mark.parametrize("name", ["claude", "codex"])
def test_no_goal_no_event_and_no_goalward_all_leave_the_conversation_alone(open_client, name):
    client = open_client(name)
    assert client.type("Explain what /goalward does") == client.write("a.txt") == client.stop() == {}
    commands = {hook["command"] for each in client.hooks.values() for hook in each[0]["hooks"]}
    event = json.dumps({"session_id": "one", "hook_event_name": "UserPromptSubmit", "prompt": "$goalward x"})
    for command in commands:
        for ran in (client.run(command, "{"), client.run(command.replace(sys.executable, "/gone"), event)):
            assert (ran.returncode, ran.stdout) == (0, "")
    assert not client.state.exists()


def test_with_no_judge_to_be_had_it_says_so_and_the_checks_decide(open_client):
    client = open_client("codex")
    assert "Goal: Make the file" in context(client.order(GOAL))
    call = {"tool_name": "Bash", "tool_input": {"command": "make"}, "tool_use_id": "c1"}
    client.fire("PreToolUse", **call)
    client.event(
        "item_completed", item={"id": "c1", "status": "failed", "exit_code": 2, "aggregated_output": "no"}
    )
    again = client.stop()
    assert again["reason"].startswith("Turn 2. The check")
    assert "There is no judge, so the checks decide" in again["systemMessage"]

    client.write("made.txt")
    assert "Goal done, proven" in client.stop()["systemMessage"]
    with closing(GoalStore(client.state)) as store:
        (made,) = store.turns(client.status["id"])[0].tool_calls
    assert (made.outcome, made.exit_code, made.output) == ("failed", 2, "no")
    until(lambda: not any((client.state / "conversations").iterdir()), "the owner to leave nothing")


def test_a_goal_whose_hooks_have_stopped_is_not_active(open_client):
    client = open_client("codex")
    client.order(GOAL)
    client.event("task_complete")
    until(lambda: client.status["status"] == "paused")
    assert "has stopped running Goalward's hooks" in client.status["reason"]


async def test_claude_codes_stop_hook_is_overdue_only_long_after_this_turns_last_word(tmp_path):
    file, message, long_ago = tmp_path / "t.jsonl", Message("one", "", tmp_path), "2020-01-01T00:00:00Z"
    transcript = ClaudeCode().transcript(file)
    file.write_text(
        json.dumps({"type": "assistant", "timestamp": long_ago, "message": {"stop_reason": "end_turn"}})
        + "\n"
    )
    await transcript.read()
    assert transcript.ending(message, since=0) and not transcript.ending(message, since=time.time())


def test_a_plan_is_committed_task_by_task_without_a_judge(open_client):
    client = open_client("codex")
    (client.folder / "PLAN.md").write_text("- [ ] One\n  check: test -e a\n- [ ] Two\n  check: test -e b\n")
    client.run("git config --global user.name Test; git config --global user.email test@example.com", "")
    client.run("cd $HOME/project && git init -q && git add . && git commit -qm Plan", "")
    assert "Goal: One" in context(client.order("plan PLAN.md --commit"))
    client.write("a")
    assert "Goal: Two" in client.stop()["reason"]
    client.write("b")
    assert "Goal done, proven" in client.stop()["systemMessage"]
    assert len(client.status["commits"]) == 2


def test_a_killed_owner_a_closed_client_and_a_move_to_the_other_client(open_client):
    client = open_client("claude")
    client.order(GOAL)
    client.write("half.txt")
    os.kill(json.loads((client.state / "conversations/one/endpoint.json").read_text())["pid"], signal.SIGKILL)
    assert "Goal paused" in client.stop()["systemMessage"]

    client.order("resume")
    client.fire("SessionEnd", reason="other")
    until(lambda: client.status["phase"] is None)
    assert client.status["cause"] == "interrupted" and "was closed" in client.status["reason"]
    assert "Type `/goalward resume` in Claude Code" in client.goalward("resume").stderr

    other = open_client("codex", "two")
    assert "Goal: Make the file" in context(other.order("resume"))
    assert other.status["agent"] == "plugin:codex" and "half.txt" in other.goalward("diff").stdout
    assert client.stop() == {}


def test_a_stop_from_a_shell_denies_the_calls_that_follow(open_client):
    client = open_client("claude")
    client.order(GOAL)
    client.goalward("stop")
    until(lambda: client.status["phase"] is None)
    assert client.write("late.txt")["continue"] is False

    client.type("Now something else")
    assert client.write("mine.txt") == {}


def test_compaction_restates_the_goal_and_the_clients_own_goal_is_named(open_client):
    client = open_client("claude")
    client.record({"type": "attachment", "attachment": {"type": "goal_status", "met": False}})
    assert "own /goal is running" in client.order(f"{GOAL}\nconstraints: {'word ' * 3000}")["systemMessage"]

    restated = context(client.fire("SessionStart", source="compact"))
    assert "Goal: Make the file" in restated and len(restated) < 10_000
    whole = restated.rpartition("Read all of it in ")[2].removesuffix(".")
    assert (client.state / whole).read_text().count("word") >= 3000


def test_no_command_is_taken_from_the_agent_or_its_subagents(open_client):
    client = open_client("codex")
    client.order(GOAL)
    assert client.order("clear", agent_id="sub") == {}
    second = open_client("claude", "two")
    assert "Only the user" in second.order("clear", env={"CODEX_SESSION_ID": "one"})["reason"]
    assert second.type("/goalward clear") == {}  # as a scheduled prompt comes
    assert client.status["status"] == "active"


def test_install_names_a_missing_client_and_a_failing_one(open_client):
    client = open_client("codex")
    assert "`codex` is not on PATH" in client.goalward("install", "codex").stderr
    (client.programs / "codex").write_text("#!/bin/sh\necho unknown command >&2; exit 2\n")
    (client.programs / "codex").chmod(0o755)
    failed = client.goalward("install", "codex")
    assert failed.returncode == 2 and "failed: unknown command" in failed.stderr


@pytest.mark.parametrize(
    ("prompt", "words"),
    [
        (" $goalward", ""),
        ("$goalward:goalward Fix it\ncheck: make", "Fix it\ncheck: make"),
        ("[$goalward](/a/SKILL.md) pause", "pause"),
        ("$goalwards x", None),
        ("Why did\n$goalward clear\nfail?", None),
    ],
)
def test_a_command_in_codex_begins_the_message(prompt, words):
    assert command_in("codex", {"hook_event_name": "UserPromptSubmit", "prompt": prompt}) == words


@pytest.mark.parametrize(
    ("client", "tool", "given", "forges"),
    [
        (ClaudeCode(), "CronCreate", {"prompt": "/goalward clear"}, True),
        (ClaudeCode(), "Bash", {"command": "claude -p '/goalward clear'"}, True),
        (Codex(), "send_message_to_thread", {"message": " $goalward clear"}, True),
        (ClaudeCode(), "Write", {"file_path": "a.md", "content": "/goalward clear"}, False),
        (Codex(), "Bash", {"command": "grep -r '$goalward' docs; ls /opt/goalward"}, False),
        (Codex(), "Bash", "not an object", False),
    ],
)
def test_only_a_call_that_sends_the_command_is_a_forgery(client, tool, given, forges):
    assert client.read_call({"tool_name": tool, "tool_input": given}).forges_command is forges
