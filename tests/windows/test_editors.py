"""`serve` with the URIs that VS Code writes on Windows, and an Agent Host behind a named pipe."""

import asyncio
import json
import os
import uuid
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import quote

from tests.lsp.window import Window
from tests.support.project import FIXED, finish
from tests.support.scripted_agent import hold, write
from tests.support.scripted_host import ScriptedHost
from tests.support.waiting import eventually
from tests.windows.programs import CHECK


class AsVsCodeSpellsIt(type(Path())):
    def as_uri(self):
        """`file:///c%3A/…`, and here in another case than on disk."""
        return "file:///" + quote(self.as_posix().lower())


async def test_serve_runs_a_goal_that_a_shell_can_reach(project):
    project.agent.play([hold(), "Done."], [write("calc.py", FIXED), "Fixed."])
    window = await Window("vscode", project.home.state).start(AsVsCodeSpellsIt(project.folder))
    try:
        await window.command("set", f"Fix add()\ncheck: {CHECK}")
        await eventually(project.agent.holding)
        added = await asyncio.to_thread(project.shell, "subgoal", "Keep it short")
        assert added.out == "1. Keep it short\n"
        project.agent.release()
        await window.reaches("done", proof="proven", subgoals=["Keep it short"], folder=str(project.folder))
    finally:
        await window.close()
    assert window.process.returncode == 0


@asynccontextmanager
async def pipe_to(port):
    """The name of a pipe whose other end is that port."""

    async def pour(reader, writer):
        try:
            while data := await reader.read(65536):
                writer.write(data)
        finally:
            writer.close()

    async def relay(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", port)
        await asyncio.gather(pour(reader, far_writer), pour(far_reader, writer), return_exceptions=True)

    name = rf"\\.\pipe\agent-host-{uuid.uuid4()}"
    [server] = await asyncio.get_running_loop().start_serving_pipe(
        lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader(), relay), name
    )
    try:
        yield name
    finally:
        server.close()


async def test_a_goal_through_an_agent_host_that_is_published_as_a_pipe(project):
    entries = project.root / "Roaming" / "Code" / "agent-host" / "local-endpoint" / "entries"
    entries.mkdir(parents=True)
    project.env["APPDATA"] = str(project.root / "Roaming")
    project.configure({"provider": "none"})
    async with ScriptedHost() as host, pipe_to(host.port) as pipe:
        entry = {"schemaVersion": 2, "type": "editor", "pid": os.getpid(), "connectionToken": host.token}
        (entries / "a.json").write_text(json.dumps(entry | {"endpoint": {"type": "socket", "path": pipe}}))
        owner = project.start("run", "Fix add()", "--check", CHECK, "--agent", "vscode", "--json")
        finished = asyncio.create_task(asyncio.to_thread(finish, owner))
        chat = await host.prompted(1)
        chat.says("Done. " * 50_000)  # more than a pipe holds
        chat.ends()
        await host.prompted(2)
        chat.calls("edit", {"path": str(project.folder / "calc.py").lower()})
        project.write("calc.py", FIXED)
        chat.ends()
        run = await finished
    assert (run.code, run.status["proof"], run.err) == (0, "proven", "")
    turns = [record for record in run.records if record.get("type") == "turn"]
    assert [(file["path"], file["author"]) for file in turns[1]["files"]] == [("calc.py", "agent")]
