"""What it costs to start each of the programs: the server, the shell and the hooks."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from goalward.agents.hooks.plugin.clients import CLIENTS
from goalward.agents.hooks.plugin.install import plugin_files
from goalward.config.home import Home
from tests.benchmarks.editor import Editor
from tests.benchmarks.figures import Figure, Target, alternately, medians, milliseconds
from tests.benchmarks.scene import GOAL, GOALWARD, scene
from tests.support.scripted_agent import hang, write

CLIENT = Path(__file__).parents[2] / "client-vscode"
BARE_SERVER = "from pygls.lsp.server import LanguageServer; LanguageServer('bare', '1').start_io()"


def _run(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, **options).stdout


def server():
    def sample(editor):
        with editor:
            editor.settle()
            return editor.startup, editor.process.memory_info().rss / 2**20

    with scene() as here:
        samples = [
            (
                *sample(here.editor()),
                *sample(Editor([sys.executable, "-c", BARE_SERVER], here.folder, here.env)),
            )
            for _ in range(10)
        ]
    start, memory, bare_start, bare_memory = medians(samples[1:])
    bare = "A bare pygls server"
    yield Figure("Start to `initialize` answered", start, " ms", bare, bare_start, Target(times=1.25))
    yield Figure("Idle memory, no goal", memory, " MiB", bare, bare_memory, Target(times=1.5))


def status():
    """With a goal that runs in an editor, which is the case that needs the most imports."""
    with scene() as here, here.editor() as editor:
        here.agent.play(write("count.txt", "1"), hang())
        editor.command("set", GOAL)
        here.prompted(2)
        place = {"cwd": here.folder, "env": here.env}
        assert b"Count up" in _run(GOALWARD, "status", **place)
        own, bare = alternately(
            21,
            lambda: milliseconds(_run, GOALWARD, "status", **place),
            lambda: milliseconds(_run, sys.executable, "-c", "pass", **place),
        )
    yield Figure("`goalward status`", own, " ms", "The bare interpreter", bare, Target(times=10))


def hook():
    """The plugin's own command line, shell included, against Node started directly."""
    hooks = json.loads((CLIENT / "plugin/hooks/hooks.json").read_text())["hooks"]
    command = hooks["UserPromptSubmit"][0]["hooks"][0]["command"]
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Explain this file"}).encode()
    node = _run("node", "-p", "process.execPath", text=True).strip()
    with tempfile.TemporaryDirectory() as folder:
        _run("npm", "run", "build", "--", f"--outdir={folder}", cwd=CLIENT)
        script, empty = Path(folder, "hook.js"), Path(folder, "empty.js")
        empty.touch()
        names = {"NODE": node, "SCRIPT": script, "FOLDER": folder}
        # Nothing is inherited: a variable such as NODE_EXTRA_CA_CERTS would slow the baseline.
        env = {f"GOALWARD_HOOK_{name}": str(value) for name, value in names.items()}
        own, bare = alternately(
            51,
            lambda: milliseconds(_run, "/bin/sh", "-c", command, input=event, env=env),
            lambda: milliseconds(_run, node, empty, input=event, env=env),
        )
    yield Figure("A chat hook with no goal set", own, " ms", "An empty Node process", bare, Target(times=1.3))


def plugin_hook():
    """The plugin's own command line, shell included, against Python started directly."""
    call = {"tool_name": "Write", "tool_input": {"file_path": "a.py", "content": "x = 1\n" * 500}}
    event = json.dumps({"session_id": "no-goal", "hook_event_name": "PreToolUse", **call}).encode()
    with tempfile.TemporaryDirectory() as folder:
        files = plugin_files(Home(Path(folder, "config.yaml"), Path(folder)), CLIENTS["claude"])
        command = json.loads(files["goalward/hooks/claude.json"])["hooks"]["PreToolUse"][0]["hooks"][0][
            "command"
        ]
        _run("/bin/sh", "-c", command.partition(" 2>")[0], input=event, env={})  # the rest hides a failure
        own, bare = alternately(
            51,
            lambda: milliseconds(_run, "/bin/sh", "-c", command, input=event, env={}),
            lambda: milliseconds(_run, sys.executable, "-c", "pass", input=event, env={}),
        )
    name = "A hook in Claude Code or Codex with no goal set"
    yield Figure(name, own, " ms", "The bare interpreter", bare, Target(times=2))
