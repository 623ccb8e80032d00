"""A workspace with its own Goalward home, a scripted agent and a scripted judge."""

import json
import os
import subprocess
import sys

import yaml

from goalward.config.home import Home
from tests.support.scripted_agent import ScriptedAgent
from tests.support.scripted_model import verdict
from tests.support.workspaces import commit, git, repository

BROKEN = "def add(a, b):\n    return a - b\n"
FIXED = "def add(a, b):\n    return a + b\n"
TESTS = """\
import unittest

from calc import add


class AddTest(unittest.TestCase):
    def test_zero(self):
        self.assertEqual(add(0, 0), 0)

    def test_sum(self):
        self.assertEqual(add(2, 3), 5)
"""
CHECK = f"{sys.executable} -B -S -m unittest"
KEY = "sk-judge-key-0123456789"


class Project:
    """`calc.py` is broken and one of its two tests fails. The judge says done unless told otherwise."""

    def __init__(self, root, model=None):
        self.root = root.resolve()
        self.folder = self.root / "project"
        self.folder.mkdir(parents=True)
        self.home = Home(self.root / "home" / "config.yaml", self.root / "home")
        self.home.state.mkdir()
        self.agent = ScriptedAgent(self.root / "agent")
        self.model = model
        self.judge = model and model.judge
        self.env = {**os.environ, "GOALWARD_HOME": str(self.home.state), "TEST_JUDGE_KEY": KEY}
        self.started = []
        self.write("calc.py", BROKEN)
        self.write("test_calc.py", TESTS)
        self.configure()
        if model:
            self.judge.play(verdict("done"))

    def configure(self, judge=None, agent=None, **goals):
        if judge is None and self.model:
            judge = {"provider": "custom", "model": "judge", "base_url": self.model.url}
            judge["api_key_env"] = "TEST_JUDGE_KEY"
        settings = {
            "goals": {"retry_delay": 0, **goals},
            "agent": {"command": self.agent.command, **(agent or {})},
            "auxiliary": {"goal_judge": judge or {"provider": "none"}},
        }
        self.home.config_file.write_text(yaml.safe_dump(settings))

    def write(self, name, text):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
        return file

    def read(self, name):
        return (self.folder / name).read_text(encoding="utf-8")

    def git(self, *words):
        git(self.folder, *words)

    def commit_all(self):
        commit(repository(self.folder))

    def start(self, *words, **options):
        """`goalward` as a process. See `finish`."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.folder, "env": self.env, "encoding": "utf-8", **pipes, **options}
        self.started.append(subprocess.Popen([sys.executable, "-m", "goalward", *words], **options))
        return self.started[-1]

    def shell(self, *words, **options):
        return finish(self.start(*words, **options))

    def status(self):
        return self.shell("status", "--json").status

    def close(self):
        for process in self.started:
            process.kill()
            process.wait()


class Finished:
    def __init__(self, code, out, err):
        self.code, self.out, self.err = code, out, err

    @property
    def records(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def status(self):
        return self.records[-1]


def finish(process):
    out, err = process.communicate()
    return Finished(process.returncode, out, err)
