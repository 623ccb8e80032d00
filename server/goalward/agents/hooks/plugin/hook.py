"""What the plugin runs for every hook of every conversation, with a goal or without.

It decides nothing. Without a goal it looks for one file and ends, and has imported nothing that Python had
not. Otherwise it forwards the event to the conversation's owner, which it starts if need be.
"""

import os
import sys
import time

# In a conversation's folder.
MARK, ENDPOINT, WAITER, WAKE = "goal.json", "endpoint.json", "waiter", "wake"

# Only these are worth starting an owner for. The others concern a turn, which has one.
_STARTING = ("UserPromptSubmit", "UserPromptExpansion", "Stop")
_STARTS = 4
_MESSAGE_SECONDS, _TOOL_SECONDS, _START_SECONDS = 120, 20, 30
# A waiter that is older than this lets itself be replaced, since Claude Code ends it after a day.
_YOUTH_SECONDS, _SILENT_SECONDS = 3600, 2
# The owner runs the checks and the judge, which are no part of the client's session.
_SESSION_VARIABLES = (
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_CHILD_",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_MESSAGING_",
    "CLAUDE_CODE_SESSION_",
    "CLAUDE_ENV_FILE",
    "CLAUDE_PID",
    "CLAUDE_PLUGIN_",
    "CLAUDE_PROJECT_DIR",
    "PLUGIN_DATA",
    "PLUGIN_ROOT",
)


def folder_of(state: str, conversation: str) -> str:
    return os.path.join(state, "conversations", conversation)


def main() -> None:
    client, config_file, state, *role = sys.argv[1:]
    given = sys.stdin.buffer.read()
    conversation = given.partition(b'"session_id"')[2].split(b'"', 2)[1].decode()
    if not conversation.replace("-", "").replace("_", "").isalnum():
        return
    folder = folder_of(state, conversation)
    has_goal = os.path.exists(os.path.join(folder, MARK))
    if not has_goal and not (b"UserPrompt" in given and b"oalward" in given):
        return
    import json

    from goalward.agents.hooks.plugin.words import command_in, ref_in

    event = json.loads(given)
    name, prompt = event["hook_event_name"], event.get("prompt", "")
    is_command = command_in(client, event) is not None
    if role:
        if (has_goal or is_command) and _runs_in_background():
            _wait_for_wake(folder)
    elif has_goal or is_command or ref_in(prompt):
        body = {"event": event, "pid": os.getpid(), "project": os.environ.get("CLAUDE_PROJECT_DIR")}
        owner = [client, conversation, config_file, state] if name in _STARTING else None
        patience = None if is_command or name == "Stop" else _MESSAGE_SECONDS if owner else _TOOL_SECONDS
        if answer := ask_owner(folder, body, owner, patience, dict(os.environ)):
            print(json.dumps(answer))  # as ASCII, which survives any console's code page


def ask_owner(
    folder: str, body: object, owner: list[str] | None, patience: float | None, env: dict[str, str]
) -> object:
    """None if nobody answers. `owner` holds the arguments to start one with, if it is to be started."""
    for _ in range(_STARTS if owner else 0):
        if (answer := _ask(folder, body, patience)) is not None:
            return answer
        _start_owner(folder, owner or [], env)
    return _ask(folder, body, patience)


def _ask(folder: str, body: object, patience: float | None) -> object:
    """The connection stays open while the owner thinks: closing it says that the user pressed Esc."""
    import json
    import socket

    try:
        with open(os.path.join(folder, ENDPOINT), "rb") as file:
            endpoint = json.load(file)
        if not _is_alive(endpoint["pid"]):  # its port may be another program's by now
            return None
        with socket.create_connection(("127.0.0.1", endpoint["port"]), patience) as connection:
            connection.sendall(json.dumps({"token": endpoint["token"], "body": body}).encode() + b"\n")
            line = connection.makefile("rb").readline()
    except (FileNotFoundError, ConnectionError):
        return None
    answer = json.loads(line) if line else {"result": None}
    return answer["result"] if "result" in answer else {"systemMessage": answer["error"]}


def _start_owner(folder: str, arguments: list[str], env: dict[str, str]) -> None:
    """It closes its output once it listens, or has found that another does."""
    import subprocess

    os.makedirs(folder, mode=0o700, exist_ok=True)
    with open(os.path.join(folder, "owner.log"), "ab") as log:
        child = subprocess.Popen(
            # -P: a workspace file must not be able to pose as one of our modules.
            [sys.executable, "-P", "-m", "goalward.app.conversation_owner", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=log,
            cwd=arguments[-1],
            env={name: value for name, value in env.items() if not name.startswith(_SESSION_VARIABLES)},
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
    assert child.stdout
    with child.stdout:
        child.stdout.readline()
    child.poll()


def _runs_in_background() -> bool:
    """A Claude Code that takes one prompt waits for every hook, so a waiter would hold it up for ever."""
    import psutil

    from goalward.agents.hooks.plugin.words import takes_one_prompt

    unattended = os.environ.get("CLAUDE_CODE_SESSION_ATTENDED") == "0"
    return not takes_one_prompt(psutil.Process(int(os.environ["CLAUDE_PID"])).cmdline(), unattended)


def _wait_for_wake(folder: str) -> None:
    """Claude Code runs this in the background, and wakes the conversation if it exits with 2.

    Each prompt and stop starts another, which leaves at once if a waiter keeps touching the file. The old
    one is kept, because one that was started around an Esc does not always wake the conversation.
    """
    waiter, wake, mark = (os.path.join(folder, name) for name in (WAITER, WAKE, MARK))
    began, me = time.monotonic(), str(os.getpid())
    while (
        not os.path.isdir(folder) and time.monotonic() < began + _START_SECONDS
    ):  # the command's hook makes it
        time.sleep(0.05)
    if _text_of(waiter) and os.path.getmtime(waiter) > time.time() - _SILENT_SECONDS:
        return
    with open(waiter, "w") as file:
        file.write(me)
    while _text_of(waiter) == me:
        age, call = time.monotonic() - began, _text_of(wake)
        is_over = age > _START_SECONDS and not os.path.exists(mark)
        if call or is_over or not _is_alive(int(os.environ["CLAUDE_PID"])):
            os.unlink(waiter)
        elif age < _YOUTH_SECONDS:
            os.utime(waiter)
        if call:
            os.unlink(wake)
            sys.stderr.write(call)
            sys.exit(2)
        time.sleep(0.2)


def _text_of(path: str) -> str:
    try:
        with open(path, encoding="utf-8") as file:
            return file.read()
    except OSError:
        return ""


def _is_alive(pid: int) -> bool:
    if sys.platform != "win32":  # there, signal 0 is Ctrl-C
        try:
            os.kill(pid, 0)
        except OSError:
            return False
    return True
