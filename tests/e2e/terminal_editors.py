"""Neovim and Helix, set up with the manual's own snippets, and a terminal to use them in."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

from tests.e2e import toolchain
from tests.e2e.sandbox import clean_env
from tests.support.scripted_agent import ScriptedAgent, hold, shell, write
from tests.support.scripted_model import verdict
from tests.support.waiting import until

MANUAL = Path(__file__).parents[2] / "docs" / "editors.md"

BROKEN = "def add(a, b):\n    return a - b\n\n\ndef halve(a):\n    return a * 2\n"
HALF_FIXED = BROKEN.replace("a - b", "a + b")
FIXED = HALF_FIXED.replace("a * 2", "a / 2")
TESTS = """\
from calc import add, halve


def test_add():
    assert add(2, 3) == 5


def test_halve():
    assert halve(8) == 4
"""
GOAL_FILE = (
    "# Make the calculator correct\n\ncheck: pytest -q\nboundaries: calc.py\nsubgoal: keep both functions\n"
)


def make_project(folder):
    """A git repository with two failing tests and a goal file."""
    folder.mkdir()
    for name, text in {"calc.py": BROKEN, "test_calc.py": TESTS, "GOAL.md": GOAL_FILE}.items():
        (folder / name).write_text(text)
    subprocess.run(["git", "init", "-q"], cwd=folder, check=True)
    return folder


def snippets(language):
    return re.findall(rf"^```{language}\n(.*?)^```$", MANUAL.read_text(encoding="utf-8"), re.M | re.S)


def neovim():
    return toolchain.conda("neovim", "nvim=0.12") / "bin" / "nvim"


def helix():
    return toolchain.conda("helix", "helix=25.07") / "bin" / "hx"


def configure(env, model, agent_command):
    """Write the three programs' configuration into the scratch home of `env`."""
    (init,), (languages, config) = snippets("lua"), snippets("toml")
    judge = {"provider": "custom", "base_url": model.url, "model": "judge"}
    files = {
        "nvim/init.lua": init,
        "helix/languages.toml": languages,
        "helix/config.toml": config,
        "goalward/config.yaml": json.dumps(
            {"agent": {"command": agent_command}, "auxiliary": {"goal_judge": judge}}
        ),
    }
    for name, text in files.items():
        file = Path(env["XDG_CONFIG_HOME"]) / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8")


def two_turn_goal(tmp_path, model):
    """The agent claims success too early; in its second turn it holds, asks a permission and finishes."""
    folder = make_project(tmp_path / "project")
    agent = ScriptedAgent(tmp_path / "agent")
    agent.play(
        [write("calc.py", HALF_FIXED), "All done."],
        [hold(), shell("sh -c true", ask=True), write("calc.py", FIXED), "Fixed."],
    )
    model.judge.play(verdict("done", "The calculator is right."))
    env = clean_env(tmp_path / "home")
    configure(env, model, agent.command)
    return folder, agent, env


class Terminal:
    """A program under a tmux server of its own."""

    def __init__(self, env, folder, *command):
        self._env = env
        self._sockets = tempfile.TemporaryDirectory()  # a socket's path must be short
        self._tmux("new-session", "-d", "-x", "140", "-y", "40", "-c", folder, *command)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._tmux("kill-server", check=False)
        self._sockets.cleanup()

    @property
    def screen(self):
        return self._tmux("capture-pane", "-p")

    def press(self, *keys):
        self._tmux("send-keys", *keys)

    def enter(self, text):
        self._tmux("send-keys", "-l", text)
        self.press("Enter")

    def paste(self, text):
        self._tmux("set-buffer", "--", text)
        self._tmux("paste-buffer", "-p")

    def shows(self, pattern, without=None):
        """Wait for the screen to match `pattern`, and not `without`. Returns the match."""

        def matching():
            screen = self.screen
            return not (without and re.search(without, screen)) and re.search(pattern, screen, re.M)

        try:
            return until(matching, f"{pattern!r} without {without!r}")
        except AssertionError as error:
            raise AssertionError(f"{error}\n{self.screen}") from None

    def _tmux(self, *arguments, check=True):
        socket = Path(self._sockets.name) / "tmux"
        command = ["tmux", "-u", "-f", "/dev/null", "-S", socket, *arguments]
        return subprocess.run(command, env=self._env, check=check, capture_output=True, text=True).stdout
