"""The server as a process: how it starts, shares a folder and ends."""

import json
import os
import signal
import subprocess
import sys

import psutil
import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from tests.lsp.project import FIX, GOAL
from tests.support.scripted_agent import hold, say
from tests.support.waiting import eventually, until

on_the_shared_loop = pytest.mark.asyncio(loop_scope="session")


def framed(*messages):
    bodies = [json.dumps({"jsonrpc": "2.0", **message}).encode() for message in messages]
    return b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)


def hello(project, **options):
    params = {"capabilities": {}, "rootUri": project.folder.as_uri()}
    params["initializationOptions"] = {"settings": project.settings(), **options}
    return {"id": 1, "method": "initialize", "params": params}, {"method": "initialized", "params": {}}


def command(name, *arguments):
    params = {"command": f"goalward.{name}", "arguments": arguments}
    return {"id": name, "method": "workspace/executeCommand", "params": params}


def serve(project, *flags):
    return subprocess.Popen(
        [sys.executable, *flags, "-m", "goalward", "serve"],
        env={**os.environ, "GOALWARD_HOME": str(project.root / "home")},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def test_start_up_is_light_and_survives_nonsense(project):
    item = {"uri": project.goal_file.as_uri(), "languageId": "markdown", "version": 1, "text": GOAL}
    opened = {"method": "textDocument/didOpen", "params": {"textDocument": item}}
    asked = {"id": "status", "method": "goalward/goal", "params": {"folder": project.folder.as_uri()}}
    ending = {"id": "end", "method": "shutdown"}, {"method": "exit"}
    server = serve(project, "-X", "importtime")
    output, log = server.communicate(
        framed(*hello(project), opened) + b"Content-Length: 3\r\n\r\n{{{" + framed(asked, *ending)
    )
    imported = {line.rpartition("|")[2].strip() for line in log.decode().splitlines()}
    assert "goalward.lsp.session" in imported
    assert not imported & {"httpx2", "mcp", "acp", "pydantic", "tree_sitter"}
    assert b'"id": "status"' in output
    assert b"Unable to handle message" in log
    assert server.returncode == 0


def test_an_editor_that_stops_reading_does_not_hold_up_the_goal(project):
    project.agent.play([say("x" * 10_000, times=50), *FIX])
    with serve(project) as server:
        server.stdin.write(framed(*hello(project, activity=True), command("set", GOAL)))
        server.stdin.flush()
        until(lambda: project.judge.requests, "the judge to be asked")
        output, _ = server.communicate()
    assert len(output) > 500_000


@on_the_shared_loop
@pytest.mark.parametrize("ending", ["shutdown", "stdin", "SIGTERM"])
async def test_however_the_server_ends_the_goal_is_interrupted_and_no_agent_is_left(
    window, new_window, project, ending
):
    project.agent.play([hold(), *FIX])
    owner = await new_window("bare", home=window.home)
    await owner.command("set", GOAL)
    await eventually(project.agent.holding)
    agent = psutil.Process(project.agent.pids[0])
    if ending == "shutdown":
        await owner.lsp.shutdown_session()
    elif ending == "stdin":
        owner.process.stdin.close()
    else:
        owner.process.send_signal(signal.SIGTERM)
    assert await owner.process.wait() == 0
    assert not agent.is_running()
    await window.reaches("paused", cause="interrupted")

    project.agent.release()
    await window.command("resume")
    await window.reaches("done")


@on_the_shared_loop
async def test_a_second_window_shows_the_same_goal_and_controls_it(window, new_window, project):
    project.agent.play(["Looking.", hold(), *FIX])
    first = await new_window("vscode", home=window.home, ownPrompts=True, activity=True)
    file = window.open(first.open(project.goal_file, GOAL))
    await first.act(file, "Run")
    await eventually(lambda: first.activities)
    assert first.activities[0] == {"folder": str(project.folder), "kind": "message", "text": "Looking."}
    await window.reaches("active", phase="working")
    await window.diagnosed(project.app, "check")
    assert (await window.lens_titles(file))[:2] == ["Pause", "Stop"]

    await window.act(file, "Stop")
    for each in (first, window):
        await each.reaches("paused", phase=None)
    project.agent.release()
    await window.act(file, "Resume")
    for each in (first, window):
        await each.reaches("done")
        assert each.diagnostics(project.app) == []
    assert window.activities == first.lsp.messages == []


@on_the_shared_loop
async def test_helix_gets_documents_and_refusals_without_declaring_anything(new_window):
    helix = await new_window("bare", name="helix")
    await helix.command("help")
    await eventually(lambda: helix.lsp.shown_documents)
    with pytest.raises(JsonRpcException):
        await helix.command("set")
    await helix.told("objective")
    assert helix.lsp.messages[-1].type == types.MessageType.Error


@on_the_shared_loop
async def test_a_state_folder_that_cannot_be_made_is_reported(new_window, project):
    window = await new_window("bare", home=project.app / "home")
    with pytest.raises(JsonRpcException, match=r"app\.py") as refused:
        await window.command("set", "Fix it")
    assert refused.value.code == types.LSPErrorCodes.RequestFailed
