"""Claude Code and Codex as people use them, with Goalward from a wheel, on the scripted model.

Codex runs in its terminal interface. Claude Code's will not start without its service, so it runs as the
long-lived headless session that editors use.
"""

import contextlib
import json
import platform
import re
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import psutil

from goalward.processes.tree import end_processes, marked
from tests.e2e import toolchain
from tests.e2e.real_agents import CLAUDE, CODEX
from tests.e2e.sandbox import clean_env
from tests.e2e.terminal_editors import Terminal
from tests.support.scripted_model import call
from tests.support.waiting import until

ROOT = Path(__file__).resolve().parents[2]
INSTALLED = toolchain.CACHE / "for-clients"


def install_goalward():
    """The dependencies are kept, and the wheel is built afresh."""

    def build(folder):
        toolchain.run(sys.executable, "-m", "venv", folder)
        toolchain.run(folder / "bin" / "pip", "install", "-r", ROOT / "requirements.txt")

    toolchain.once(INSTALLED.name, (ROOT / "requirements.txt").read_text(), build)
    wheels = INSTALLED / "wheels"
    shutil.rmtree(wheels, ignore_errors=True)
    toolchain.run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", wheels, cwd=ROOT)
    toolchain.run(INSTALLED / "bin" / "pip", "install", "--no-deps", "--force-reinstall", *wheels.iterdir())


class RealClient:
    """Making one installs nothing in the client, and starts nothing."""

    def __init__(self, root, model):
        self.folder, self.home = root / "project", root / "home"
        self.folder.mkdir()
        subprocess.run(["git", "init", "-q"], cwd=self.folder, check=True)
        programs = (INSTALLED / "bin", self.install(), toolchain.node24() / "bin")
        self.env = clean_env(self.home, *programs) | self.configure(model.url)

    def goalward(self, *words, code=0):
        ran = self.run("goalward", *words)
        assert ran.returncode == code, ran.stdout
        return ran.stdout

    def run(self, *command):
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.run(command, cwd=self.folder, env=self.env, text=True, **pipes)

    @property
    def status(self):
        return json.loads(self.goalward("status", "--json").splitlines()[-1])

    def reaches(self, **wanted):
        def matching():
            return wanted.items() <= (status := self.status).items() and status

        with self._explaining():
            return until(matching, wanted)

    def set_config(self, **config):
        file = self.home / ".config" / "goalward" / "config.yaml"
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps(config))

    def order(self, words):
        self.type(f"{self.command} {words}")

    def shows(self, pattern):
        """Since `forget_screen`. Lines that the terminal has wrapped count as one."""
        with self._explaining():
            return until(lambda: re.search(pattern, " ".join(self.screen.split())), repr(pattern))

    def end_all(self):
        """Everything with this scratch home: Codex's daemon and Goalward's owners leave their parents."""
        end_processes(marked(str(self.home), "HOME"))

    @contextlib.contextmanager
    def _explaining(self):
        try:
            yield
        except AssertionError as error:
            logs = "".join(file.read_text() for file in self.home.rglob("owner.log"))
            raise AssertionError(f"{error}\n{self.status['line']}\n{self.screen}\n{logs}") from None


class ClaudeCode(RealClient):
    name, command = "claude", "/goalward"
    one_prompt = ("claude", "--permission-mode", "acceptEdits", "--print")
    write, shell, background = CLAUDE.write, CLAUDE.shell, CLAUDE.background

    @staticmethod
    def install():
        package = "@anthropic-ai/claude-code-linux-" + ("x64" if platform.machine() == "x86_64" else "arm64")
        return toolchain.npm("claude-code", f"{package}@2.1.358") / "node_modules" / package

    def configure(self, url):
        return CLAUDE.configure(self.home, url)

    def start(self):
        streams = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
        approvals = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
        self._lines = []
        self._process = psutil.Popen(
            ["claude", "--print", *streams, *approvals],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        threading.Thread(target=self._listen, daemon=True).start()

    def close(self):
        self._process.kill()
        self._process.wait()
        self._process.stdin.close()

    @property
    def screen(self):
        return "\n".join(self._lines)

    def forget_screen(self):
        self._lines.clear()

    def type(self, text):
        self._send({"type": "user", "message": {"role": "user", "content": text}})

    def escape(self):
        self._send({"type": "control_request", "request_id": "esc", "request": {"subtype": "interrupt"}})

    def _send(self, record):
        print(json.dumps(record), file=self._process.stdin, flush=True)

    def _listen(self):
        with self._process.stdout as lines:
            for record in map(json.loads, lines):
                if record.get("subtype") == "informational":
                    self._lines.append(record["content"])


class Codex(RealClient):
    name, command = "codex", "$goalward"
    one_prompt = ("codex", "exec", "--sandbox", "workspace-write")

    @staticmethod
    def install():
        toolchain.apt("tmux")
        return CODEX.install()

    def configure(self, url):
        return CODEX.configure(self.home, url, plugins=True)

    def write(self, path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        return self.shell(
            f"apply_patch <<'END'\n*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch\nEND"
        )

    def shell(self, command):
        return call("exec_command", cmd=command)

    def background(self, command):
        return call("exec_command", cmd=command, yield_time_ms=250)

    def start(self):
        self._terminal = Terminal(self.env, self.folder, "codex")
        self._terminal.shows("Trust this folder")
        self._press_until("Enter", lambda screen: "Trust this folder" not in screen)
        self._terminal.shows("Hooks need review")
        self._press_until("2", lambda screen: "› 2. Trust all and continue" in screen)
        self._press_until("Enter", lambda screen: "Hooks need review" not in screen)
        self._terminal.shows("Ask Codex")

    def _press_until(self, key, has_worked):
        """A dialog that has only just opened can miss a key."""

        def worked():
            self._terminal.press(key)
            with contextlib.suppress(AssertionError):
                return until(lambda: has_worked(self.screen), deadline=5)

        with self._explaining():
            until(worked, f"Codex to take the key {key}")

    def close(self):
        self._terminal.__exit__()

    @property
    def screen(self):
        return self._terminal.screen

    def forget_screen(self):
        self._terminal.press("C-l")

    def type(self, text):
        """As a paste, so that a line break does not send it."""
        self._terminal.paste(text)
        self._terminal.shows(re.escape(text[-20:].splitlines()[-1]) + r"\s*\n(?![\s\S]*Ask Codex)")
        self._terminal.press("Enter")

    def escape(self):
        self._terminal.press("Escape")
