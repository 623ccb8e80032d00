"""Each harness words a call in its own way, and it must mean the same to Goalward.

The shapes are those of VS Code 1.151, except where 1.139 is named.
"""

import base64
import json
import os
import subprocess
import sys
import uuid
from datetime import UTC, datetime

import pytest

from goalward.goal.errors import GoalwardError
from goalward.runner.approvals.commands import Allowances, missing_grants
from tests.support.waiting import eventually

PROMPT = "Turn 2.\n\nGoal: Fix it"
CHECK = "python -m pytest"
TERMINAL = {"toolKind": "terminal"}
COPILOT = TERMINAL | {"language": "shellscript"}


@pytest.fixture
def host(host):
    host.version = "1.0.0"
    return host


def call(chat, tool, given, meta=None, *, asking=None, result=None):
    """`asking` is what the request for approval adds to the call."""
    named = {"toolCallId": str(uuid.uuid4()), "_meta": meta or {}}
    chat.emit("chat/toolCallStart", **named, toolName=tool)
    chat.emit("chat/toolCallReady", **named, toolInput=given, confirmed="not-needed")
    if asking is not None:
        chat.emit("chat/toolCallReady", **named | asking)
    if result is not None:
        chat.emit("chat/toolCallComplete", **named, result={"content": [{"type": "text", "text": result}]})


def arguments(command, **more):
    return json.dumps({"command": command, "description": "Run it", **more}, indent=2)


async def asked(chat, listener):
    await chat.gets("chat/toolCallConfirmed")
    return listener.asked[0]


def passes(request, folder):
    return bool(request.command) and missing_grants(request.command, Allowances(folder, [CHECK])) == []


@pytest.mark.parametrize(
    ("tool", "given", "meta"),
    [
        ("bash", arguments(CHECK), COPILOT),
        ("bash", arguments(CHECK, description="Run `pytest` for $(reasons)", initial_wait=30), COPILOT),
        ("powershell", arguments(CHECK, mode="sync"), TERMINAL | {"language": "powershell"}),
        ("Bash", CHECK, TERMINAL),
        ("shell", CHECK, TERMINAL),
        ("a_shell_to_come", json.dumps({"command": CHECK, "timeout": 5.0, "pty": False}), TERMINAL),
    ],
)
async def test_the_goals_check_is_known_in_any_shape(chat, listener, folder, tool, given, meta):
    call(chat, tool, given, meta, asking={"toolInput": given})
    request = await asked(chat, listener)
    assert (request.kind, request.command) == ("execute", CHECK) and passes(request, folder)


@pytest.mark.parametrize(("version", "meta"), [("0.9.0", COPILOT), ("1.0.0", TERMINAL)])
@pytest.mark.parametrize(
    "command",
    [
        arguments(CHECK, description="$(touch more)"),
        arguments(CHECK, description="`touch more`"),
        arguments("echo '$(touch more)'"),
        arguments(CHECK, more=["reboot"]),
        '{\n"touch" : "more", "command": "ls"\n}',
    ],
)
async def test_a_command_that_only_looks_like_json_is_asked_about_whole(
    host, make_agent, listener, folder, version, meta, command
):
    host.version = version
    await make_agent().prompt(PROMPT)
    call(chat := await host.prompted(1), "bash", command, meta, asking={"toolInput": command})
    request = await asked(chat, listener)
    assert request.command == command and not passes(request, folder)


@pytest.mark.parametrize(
    ("tool", "given", "meta"),
    [
        ("bash", arguments(CHECK, directory="/elsewhere"), COPILOT),
        ("bash", arguments(CHECK, env={"PATH": "/elsewhere"}), COPILOT),
        ("bash", arguments(CHECK, args=["--basetemp", "/"]), COPILOT),
        ("bash", arguments(CHECK, cwd={"uri": "file:///elsewhere"}), COPILOT),
        ("bash", json.dumps({"command": CHECK.split()}), COPILOT),
        ("bash", json.dumps({"script": CHECK}), COPILOT),
        ("a_shell_to_come", arguments(CHECK, shell="/elsewhere/sh"), TERMINAL),
        ("a_shell_to_come", arguments(CHECK), {"toolKind": "a_kind_to_come"}),
        ("an_editor_to_come", json.dumps({"path": "a.py"}), {}),
    ],
)
async def test_a_shape_that_is_not_known_is_asked_about_whole(chat, listener, folder, tool, given, meta):
    call(chat, tool, given, meta, asking={"toolInput": given})
    request = await asked(chat, listener)
    assert request.kind in ("execute", "other") and not passes(request, folder)
    assert given.split() == (request.command or request.title.removeprefix(tool)).split()


@pytest.mark.parametrize(
    ("tool", "given"),
    [
        ("ask_user", {"question": "Which\nport?", "choices": ["80", "8080"]}),
        ("ask_user", {"message": "Which port?", "requestedSchema": {"properties": {}}}),
        ("AskUserQuestion", {"questions": [{"header": "Port", "question": "Which port?", "options": []}]}),
    ],
)
async def test_a_tool_that_asks_the_user_is_titled_by_its_question(chat, listener, tool, given):
    call(chat, tool, json.dumps(given))
    chat.ends()
    assert [each.title for each in (await listener.attempt(1)).tool_calls] == [f"{tool} Which port?"]


@pytest.mark.parametrize("encoding", ["utf-8", "base64"])
async def test_an_input_that_is_given_by_reference(host, chat, listener, encoding):
    data = arguments(CHECK) if encoding == "utf-8" else base64.b64encode(arguments(CHECK).encode()).decode()
    host.resources["input:/1"] = {"data": data, "encoding": encoding}
    call(chat, "bash", {"uri": "input:/1"}, COPILOT, asking={})
    assert (await asked(chat, listener)).command == CHECK


async def test_an_input_that_cannot_be_read_does_not_pass_for_the_one_before(chat, listener):
    call(chat, "bash", arguments(CHECK), COPILOT, asking={"toolInput": {"uri": "input:/gone"}})
    request = await asked(chat, listener)
    assert request.command is None and "input:/gone" in request.title


@pytest.mark.parametrize(
    ("place", "command", "passing"),
    [
        ("{folder}", "cat note.txt", True),
        ("{folder}/a b", "cd 'a b' && cat note.txt", True),
        ("{folder}-other", "cd {folder}-other && cat note.txt", False),
        ("{folder}/..", "cd .. && cat note.txt", False),
    ],
)
async def test_a_command_is_judged_where_it_runs(chat, listener, folder, place, command, passing):
    (folder / "a b").mkdir()
    there = TERMINAL | {"vscode.terminalWorkingDirectory": place.format(folder=folder)}
    call(chat, "shell", "cat note.txt", TERMINAL, asking={"toolInput": "cat note.txt", "_meta": there})
    request = await asked(chat, listener)
    assert (request.command, passes(request, folder)) == (command.format(folder=folder), passing)


async def test_a_command_for_another_environment_is_no_ordinary_one(chat, listener):
    there = TERMINAL | {"vscode.terminalEnvironment": "staging"}
    call(chat, "shell", CHECK, TERMINAL, asking={"toolInput": CHECK, "_meta": there})
    request = await asked(chat, listener)
    assert (request.kind, request.command) == ("other", None) and f"staging: {CHECK}" in request.title


@pytest.mark.parametrize(
    ("tool", "given", "paths"),
    [
        ("apply_patch", json.dumps("*** Begin Patch\n*** Add File: a.py\n+add: b.py\n"), ("a.py",)),
        ("Edit", json.dumps({"file_path": "/p/a.py", "old_string": "add: /p/b.py"}), ("/p/a.py",)),
        ("NotebookEdit", json.dumps({"notebook_path": "/p/a.ipynb"}), ("/p/a.ipynb",)),
        (
            "file_edit",
            "add: /p/a b.py\nupdate: /p/c: d.py\ndelete: /p/e",
            ("/p/a b.py", "/p/c: d.py", "/p/e"),
        ),
        ("file_edit", "rename from /p/new: one.py: /p/old.py", ("/p/new: one.py", "/p/old.py")),
        ("file_edit", r"rename from C:\p\new.py: C:\p\old.py", (r"C:\p\new.py", r"C:\p\old.py")),
    ],
)
async def test_an_edit_names_its_files(chat, listener, tool, given, paths):
    call(chat, tool, given)
    chat.ends()
    (edit,) = (await listener.attempt(1)).tool_calls
    assert (edit.kind, edit.paths) == ("edit", paths)


async def test_calls_are_equal_when_they_do_the_same(chat, listener):
    call(chat, "bash", arguments("make", description="Build"), COPILOT)
    call(chat, "bash", arguments("make", description="Build again", detach=True), COPILOT)
    for change in ("+a", "+b"):
        call(chat, "file_edit", "update: /p/a", result=change)
    chat.ends()
    build, again, *edits = (await listener.attempt(1)).tool_calls
    assert build.request == again.request and (build.leaves_job, again.leaves_job) == (False, True)
    assert edits[0].paths == edits[1].paths and edits[0].request != edits[1].request


@pytest.fixture
def start_job(folder):
    started = []

    def start(marker, cwd=folder):
        command = [sys.executable, "-c", "input()"]
        clean = {name: value for name, value in os.environ.items() if name in ("PATH", "SYSTEMROOT")}
        started.append(subprocess.Popen(command, cwd=cwd, env=clean | marker, stdin=subprocess.PIPE))
        return started[-1].pid

    yield start
    for job in started:
        job.communicate(b"\n")


@pytest.mark.parametrize("marker", [{"CLAUDECODE": "1"}, {"CODEX_THREAD_ID": "t"}])
async def test_a_job_is_what_a_command_left_running_in_the_folder(
    chat, agent, listener, folder, start_job, marker
):
    own = start_job(marker)
    assert not await agent.processes(), "the chat has run no command"
    call(chat, "shell", "serve", TERMINAL)
    start_job({})
    start_job(marker, cwd=folder.parent)
    chat.ends()
    await listener.attempt(1)
    assert [job.process.pid for job in await agent.processes()] == [own]


async def test_a_job_that_the_host_lists_is_found_on_joining(host, make_agent, folder, start_job):
    chat, own = host.new_chat(folder), start_job({"COPILOT_AGENT_SESSION_ID": "unheard-of"})
    for began, found in ((datetime.now(UTC), [own]), (datetime(2020, 1, 1, tzinfo=UTC), [])):
        chat.own = {"backgroundWork": [{"kind": "shell", "id": "shell:1", "startedAt": began.isoformat()}]}
        await (agent := make_agent(conversation=chat.session)).connect()
        assert [job.process.pid for job in await agent.processes()] == found


@pytest.mark.parametrize("key", ["mode", "permissionMode"])
async def test_a_chats_own_mode_overrules_its_sessions(host, make_agent, listener, folder, key):
    chat = host.new_chat(folder, **{key: "plan"})
    with pytest.raises(GoalwardError, match="Plan mode"):
        await make_agent(conversation=chat.session).connect()
    chat.own = {"config": {"values": {key: "default"}}}
    await (agent := make_agent(conversation=chat.session)).connect()

    chat.config, chat.own = {}, {"config": {"values": {key: "plan"}}}
    await agent.prompt(PROMPT)
    assert "Plan mode" in (await listener.attempt(1)).error and not chat.messages


async def test_a_chat_that_has_left_for_a_worktree_is_refused(chat, agent, listener, folder):
    chat.ends()
    worktree = folder.with_name("worktree")
    chat.folders.append(worktree.as_uri())
    chat.own = {"workingDirectories": [worktree.as_uri()]}
    await listener.attempt(1)
    await agent.prompt(PROMPT)
    attempt = await listener.attempt(2)
    assert attempt.outcome == "unusable" and f"another folder ({worktree})" in attempt.error


async def test_archiving_the_chat_stops_its_turn_and_a_new_chat_follows(host, chat, agent, listener):
    chat.archive()
    assert ((await listener.attempt(1)).outcome, listener.stops) == ("cancelled", 1)
    await eventually(lambda: chat.turn is None)
    await agent.prompt(PROMPT)
    assert await host.prompted(2) is not chat


async def test_a_chat_that_is_moved_is_followed(host, chat, make_agent, agent, listener):
    chat.ends()
    await listener.attempt(1)
    first = chat.session
    chat.move()
    await eventually(lambda: listener.conversations == [first, chat.session])
    await agent.prompt(PROMPT)
    assert await host.prompted(2) is chat and not listener.stops

    await make_agent(conversation=f"{first} {chat.uri}").connect()
    assert listener.conversations[-1] == chat.session
