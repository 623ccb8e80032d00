"""Real VS Code, as code-server, with its Agent Host, its Local agent and the built extension."""

import contextlib
import functools
import json
import os
import shutil
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path

import psutil

from tests.e2e import toolchain
from tests.e2e.real_agents import OPENCODE
from tests.e2e.vscode import agent_host, copilot_service, releases
from tests.support.waiting import until

VERSION = os.environ.get("GOALWARD_E2E_VSCODE") or releases.CURRENT
ROOT = Path(__file__).parents[3]
VSIX = ROOT / "dist" / "goalward.vsix"

SETTINGS = {
    "telemetry.telemetryLevel": "off",
    "update.mode": "none",
    "extensions.autoCheckUpdates": False,
    "workbench.enableExperiments": False,
    "workbench.startupEditor": "none",
    "workbench.colorTheme": "Default Dark Modern",
    "workbench.reduceMotion": "on",
    "chat.disableAIFeatures": False,
    "chat.byokUtilityModelDefault": "mainAgent",
    "chat.agentHost.unsafeTestToken": copilot_service.TOKEN,
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "security.workspace.trust.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "git.enabled": False,
    "remote.autoForwardPorts": False,
}


def install_host():
    releases.code_server(VERSION)
    releases.harnesses()


@functools.cache
def install():
    OPENCODE.install()
    toolchain.apt("chromium", "fonts-dejavu-core")
    releases.code_server(VERSION)
    _wheelhouse()
    if not (ROOT / "client-vscode" / "node_modules").exists():
        toolchain.run("npm", "ci", cwd=ROOT / "client-vscode")
    toolchain.run(sys.executable, ROOT / "scripts" / "build_vsix.py")


def _wheelhouse():
    """Stands in for PyPI when the extension installs its server."""
    requirements = ROOT / "requirements.txt"

    def build(folder):
        toolchain.run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-r", requirements, "-w", folder)

    return toolchain.once("wheelhouse", sys.version + requirements.read_text(), build)


class CodeServer:
    """`env` is a clean environment. Its PATH gets a plain Python in place of the one that has Goalward.

    With `host_socket`, its host listens there from the start and publishes nothing. Without, it is as in any
    remote window.
    """

    def __init__(self, env, model, extension=True, host_socket=True, other_harnesses=False):
        self._extension, self._host_socket = extension, host_socket
        self.home = Path(env["HOME"])
        self.host = agent_host.AgentHost(self)
        self.user_data = self.home / "profile"
        self._user = self.user_data / "User"
        self._user.mkdir(parents=True)
        plain_python = Path(sys.executable).resolve().parent
        self._env = {
            **env,
            "PATH": env["PATH"].replace(str(Path(sys.executable).parent), str(plain_python)),
            **copilot_service.serve_copilot(model, other_harnesses),
            **(releases.harnesses() if other_harnesses else {}),
            "EXTENSIONS_GALLERY": "{}",
            "VSCODE_CLI": "1",  # or it would take its environment from a login shell
        }
        scripted = {
            "id": "agent",
            "name": "Scripted model",
            "url": f"{model.url}/chat/completions",
            "toolCalling": True,
            "vision": False,
            "maxInputTokens": 128_000,
            "maxOutputTokens": 4000,
        }
        group = {"name": "Local", "vendor": "customendpoint", "apiType": "chat-completions"}
        (self._user / "chatLanguageModels.json").write_text(json.dumps([{**group, "models": [scripted]}]))
        self.use_settings({})

    def use_settings(self, settings):
        """code-server is a remote host, so it takes the settings that name programs from `Machine`."""
        for folder in (self._user, self._user.with_name("Machine")):
            folder.mkdir(exist_ok=True)
            (folder / "settings.json").write_text(json.dumps(SETTINGS | settings))

    def goalward(self, *words):
        """A shell of the same user. It gives the records that `--json` prints."""
        command = [sys.executable, "-m", "goalward", *words, "--json"]
        ran = subprocess.run(command, env=self._env, cwd=self.home, capture_output=True, text=True)
        return [json.loads(line) for line in ran.stdout.splitlines()]

    def clear_goals(self):
        for goal in (each for each in self.goalward("list") if each.get("type") == "goal"):
            self.goalward("clear", "--goal", goal["id"], *["--remove-worktree"] * bool(goal["worktree"]))

    def has_saved_in_a_chat(self, text):
        """In a browser, VS Code saves chats once a minute, and a reload loses what came since."""
        files = self._user.glob("workspaceStorage/*/chatSessions/*.jsonl")
        return any(text.encode() in file.read_bytes() for file in files)

    def runs_the_chat_extension(self):
        logs = self.user_data.glob("logs/*/exthost*/remoteexthost.log")
        return any(b"ActivateExtension GitHub.copilot-chat" in log.read_bytes() for log in logs)

    def _program(self):
        package = releases.code_server(VERSION)
        return [toolchain.node24() / "bin" / "node", package / "out" / "node" / "entry.js"]

    def _options(self):
        options = ["--vscode-option", "enable-smoke-test-driver"]  # without it, the test token is ignored
        if self._host_socket:
            options += ["--vscode-option", f"agent-host-path={self.host.socket}"]
        return options

    def __enter__(self):
        program = [
            *self._program(),
            *("--user-data-dir", self._user.parent, "--extensions-dir", self.home / "extensions"),
        ]
        if self._extension:
            self._env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(_wheelhouse())}
            subprocess.run([*program, "--install-extension", VSIX], env=self._env, check=True)
        program += self._options()
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        quiet = ("--disable-telemetry", "--disable-update-check")
        with (self.home / "code-server.log").open("w") as log:
            self._process = psutil.Popen(
                [*program, "--auth", "none", "--bind-addr", f"127.0.0.1:{port}", *quiet],
                env=self._env,
                cwd=self.home,
                stdout=log,
                stderr=log,
            )
        self.url = f"http://127.0.0.1:{port}"
        until(lambda: _serves(self.url), "code-server to serve its page")  # which starts a host with a socket
        return self

    def processes(self):
        return self._process.children(recursive=True)

    @contextlib.contextmanager
    def with_server_suspended(self):
        servers = []
        for process in self.processes():
            with contextlib.suppress(psutil.NoSuchProcess):
                if "serve" in (words := process.cmdline()) and "goalward" in " ".join(words):
                    process.suspend()
                    servers.append(process)
        assert servers, "Goalward's server is not running"
        try:
            yield
        finally:
            for process in servers:
                with contextlib.suppress(psutil.NoSuchProcess):
                    process.resume()

    def __exit__(self, *_):
        self.clear_goals()  # a detached one would outlast the editor
        for process in (*self.processes(), self._process):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        self._process.wait()

    def launch_browser(self, playwright):
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        return playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags, env=self._env)


def _serves(url):
    with contextlib.suppress(OSError), urllib.request.urlopen(url) as page:
        return page.read()
    return None
