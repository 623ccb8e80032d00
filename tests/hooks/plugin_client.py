"""Stands in for Claude Code or Codex: it runs the plugin's own hook commands, and writes a transcript.

PATH holds only git and a shell, so no client that is installed on this machine can be started.
"""

import json
import shutil
import subprocess
import sys

from goalward.agents.hooks.plugin.clients import CLIENTS
from goalward.agents.hooks.plugin.install import plugin_files
from goalward.config.home import Home


class PluginClient:
    def __init__(self, root, name, conversation="one"):
        self.name, self.conversation, self.request = name, conversation, 0
        self.folder, self.programs, self.state = root / "project", root / "bin", root / "state"
        self.transcript = root / f"{conversation}.jsonl"
        self.transcript.touch()
        if not self.folder.exists():
            self.folder.mkdir()
            self.programs.mkdir()
            for program in ("git", "sh"):
                (self.programs / program).symlink_to(shutil.which(program))
        self.env = {"PATH": str(self.programs), "HOME": str(root), "GOALWARD_HOME": str(self.state)}
        files = plugin_files(Home(self.state / "config.yaml", self.state), CLIENTS[name])
        self.hooks = json.loads(files[f"goalward/hooks/{name}.json"])["hooks"]

    def goalward(self, *words):
        command = [sys.executable, "-m", "goalward", *words]
        return subprocess.run(command, cwd=self.folder, env=self.env, capture_output=True, text=True)

    @property
    def status(self):
        return json.loads(self.goalward("status", "--json").stdout.splitlines()[-1])

    def fire(self, name, env=None, **fields):
        event = {"session_id": self.conversation, "hook_event_name": name, "cwd": str(self.folder), **fields}
        event["turn_id" if self.name == "codex" else "prompt_id"] = str(self.request)
        event["transcript_path"] = str(self.transcript)
        ran = self.run(self.hooks[name][0]["hooks"][0]["command"], json.dumps(event), env)
        assert ran.returncode == 0
        return json.loads(ran.stdout or "{}")

    def run(self, command, given, env=None):
        pipes = {"input": given, "capture_output": True, "text": True}
        return subprocess.run(["/bin/sh", "-c", command], env=self.env | (env or {}), **pipes)

    def type(self, prompt, **more):
        self.request += 1
        return self.fire("UserPromptSubmit", prompt=prompt, **more)

    def order(self, words, **more):
        if self.name == "codex":
            return self.type(f"$goalward {words}", **more)
        assert self.type(f"/goalward {words}") == {}
        return self.fire("UserPromptExpansion", command_name="goalward:goalward", command_args=words, **more)

    def write(self, name):
        call = {"tool_name": "Bash", "tool_input": {"command": f"touch {name}"}, "tool_use_id": name}
        if not (denial := self.fire("PreToolUse", **call)):
            (self.folder / name).touch()
            self.fire("PostToolUse", **call)
        return denial

    def stop(self):
        return self.fire("Stop", last_assistant_message="Done.")

    def record(self, record):
        with self.transcript.open("a") as file:
            print(json.dumps(record), file=file)

    def event(self, kind, **fields):
        """As Codex writes them."""
        self.record({"type": "event_msg", "payload": {"type": kind, "turn_id": str(self.request), **fields}})
