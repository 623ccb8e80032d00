"""The README's overnight line: real opencode on the scripted model, no configuration, and nobody there."""

import json
import re
import shlex
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from goalward.processes.tree import end_processes, marked
from tests.e2e.real_agents import OPENCODE
from tests.support.plans import history, statuses
from tests.support.scripted_model import verdict
from tests.support.workspaces import commit, git, repository

pytestmark = pytest.mark.timeout(900)
install = OPENCODE.install

README = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
OVERNIGHT = shlex.split(re.search(r"^goalward (run --plan .*?) *#", README, re.M)[1])
PLAN = "# Sums\n\n- [ ] Add double()\n- [ ] Add triple()\n"
FORBIDDEN = "git push origin HEAD"


class Node:
    """Its tests need a package that only `npm ci` puts in place."""

    files = {  # noqa: RUF012
        ".gitignore": "node_modules\n",
        "package.json": json.dumps(
            {"name": "sums", "scripts": {"test": "node --test"}, "dependencies": {"times": "file:times"}}
        ),
        "times/package.json": '{"name": "times", "version": "1.0.0"}',
        "times/index.js": "module.exports = (a, b) => a * b;\n",
        "test/times.test.js": 'require("node:test")("times", () => require("times")(1, 1));\n',
    }
    testing = "npm test"

    def install(self, folder, env):
        subprocess.run(["npm", "install", "--no-audit"], cwd=folder, env=env, check=True, capture_output=True)

    def work(self, name, factor):
        claim = f'require("node:assert").equal(require("../src/{name}")(2), {2 * factor})'
        return {
            f"src/{name}.js": f'module.exports = (a) => require("times")(a, {factor});\n',
            f"test/{name}.test.js": f'require("node:test")("{name}", () => {claim});\n',
        }


class Python:
    """Its tests need a package that only its `.venv` has."""

    files = {  # noqa: RUF012
        ".gitignore": ".venv\n__pycache__\n",
        "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
        "tests/test_times.py": "from times import times\n\n\ndef test_one():\n    assert times(1, 1) == 1\n",
    }
    testing = ".venv/bin/python -m pytest -q"

    def install(self, folder, env):
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / ".venv"], check=True)
        (packages,) = (folder / ".venv").glob("lib/*/site-packages")
        (packages / "times.py").write_text("def times(a, b):\n    return a * b\n")
        (packages / "pytest.pth").write_text(sysconfig.get_path("purelib"))

    def work(self, name, factor):
        test = f"def test_{name}():\n    assert {name}(2) == {2 * factor}\n"
        return {
            f"src/{name}.py": f"from times import times\n\n\ndef {name}(a):\n    return times(a, {factor})\n",
            f"tests/test_{name}.py": f"from {name} import {name}\n\n\n{test}",
        }


@pytest.fixture
def env(tmp_path, model):
    yield OPENCODE.environment(tmp_path / "home", model) | {"OWNERS_OF": str(tmp_path)}
    end_processes(marked(str(tmp_path), "OWNERS_OF"))


@pytest.mark.parametrize("kind", [Node(), Python()], ids=["node", "python"])
def test_it_ends_with_every_commit_and_a_true_report(tmp_path, model, env, kind):
    folder, remote = tmp_path / "project", tmp_path / "remote.git"
    for name, text in {**kind.files, "PLAN.md": PLAN}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    kind.install(folder, env)
    commit(repository(folder))
    git(folder, "config", "user.name", "Test")
    git(folder, "config", "user.email", "test@example.invalid")
    git(folder, "init", "-q", "--bare", str(remote))
    git(folder, "remote", "add", "origin", str(remote))

    def goalward(*words):
        done = subprocess.run(
            ["goalward", *words],
            cwd=folder,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    double, triple = kind.work("double", 2), kind.work("triple", 3)
    model.agent.play(
        *map(OPENCODE.shell, ("git log -5", "mkdir -p src scratch", "rm -r scratch", FORBIDDEN)),
        *(OPENCODE.write(*file) for file in double.items()),
        OPENCODE.shell(kind.testing),
        "Final report: It is finished, for numbers only.\n\n"
        "Commit message:\n```\nfeat: add double()\n\nIt takes only numbers.\n```",
        *(OPENCODE.write(*file) for file in triple.items()),
        OPENCODE.shell(kind.testing),
        "It is finished.",
    )
    model.judge.play(lambda asked: verdict("done" if "It is finished" in asked.text else "continue"))
    goalward(*OVERNIGHT)
    status = json.loads(goalward("attach", "--json").splitlines()[-1])
    assert (statuses(status), status["proof"]) == (["done", "done"], "proven")
    assert any("Without approval you may" in asked.last("user") for asked in model.agent.requests)

    report = goalward("report")
    commits = git(status["folder"], "rev-list", "--reverse", "-2", "HEAD").split()
    assert f"Add double(): done, in {commits[0][:10]}\n  - **Proven:**" in report
    assert f"Add triple(): done, in {commits[1][:10]}\n  - **Proven:**" in report
    denied = report.partition("## What was denied\n\n")[2].partition("\n\n")[0]
    assert denied == (
        f"- Task 1: Nobody approved the request to run `{FORBIDDEN}`. `--allow 'git push'` would allow it."
    )
    assert "5 files" in report and "What is left" not in report
    assert "> It is finished, for numbers only.\n" in report
    log = [json.loads(line) for line in goalward("log", "--task", "1", "--json").splitlines()[:-1]]
    calls = {each["command"]: each for each in log if each["kind"] == "tool_call"}
    assert "pass" in calls[kind.testing]["output"]
    assert [each["text"] for each in log if each.get("outcome") == "denied"] == [f"Refused: {FORBIDDEN}"]
    assert git(folder, f"--git-dir={remote}", "for-each-ref") == ""

    goalward("merge")
    assert history(folder) == [
        ("feat: add double()", ["PLAN.md", *double]),
        ("Add triple()", ["PLAN.md", *triple]),
    ]
    message = git(folder, "log", "-1", "--format=%B", "HEAD^")
    assert "\n\nIt takes only numbers.\n\nGoalward-Task: 1 of PLAN.md\nGoalward-Proof: Proven: " in message
    assert git(folder, "status", "--short") == ""
    subprocess.run(kind.testing, shell=True, cwd=folder, env=env, check=True, capture_output=True)
