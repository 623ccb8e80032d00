"""A new user's first goal: real opencode on the scripted model, and no configuration of Goalward's."""

import json
import os
import pty
import subprocess

from goalward.processes.tree import sweep
from tests.e2e.real_agents import OPENCODE
from tests.support.project import BROKEN, FIXED
from tests.support.scripted_model import verdict
from tests.support.workspaces import commit, repository

FILES = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["."]\n',
    "calc.py": BROKEN,
    "tests/test_calc.py": "from calc import add\n\n\ndef test_sum():\n    assert add(2, 3) == 5\n",
}


def install():
    OPENCODE.install()


def test_one_yes_takes_make_the_tests_pass_to_a_proven_done(tmp_path, model):
    folder = tmp_path / "project"
    for name, text in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    commit(repository(folder))
    looks = [
        "git status",
        "ls tests",
        "cat calc.py | head -20",
        "pytest -q tests/test_calc.py 2>&1 | tail -5",
    ]
    model.agent.play(
        *map(OPENCODE.shell, looks),
        "All the tests pass.",
        OPENCODE.write(folder / "calc.py", FIXED),
        OPENCODE.shell("python -m pytest -x && git diff"),
        "Now they do.",
    )
    model.judge.play(verdict("done"))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    command = ["goalward", "run", "make the tests pass", "--json"]
    env = OPENCODE.environment(tmp_path / "home", model)
    pipes = {"stdin": terminal, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
    records = []
    with subprocess.Popen(command, cwd=folder, env=env, **pipes) as run:
        for line in run.stdout:
            records.append(json.loads(line))
            if records[-1].get("questions"):
                run.terminate()
    os.close(keyboard)
    os.close(terminal)
    status = records[-1]
    sweep(status["id"] or "none")

    assert [question for record in records for question in record.get("questions", [])] == []
    assert (run.returncode, status["status"], status["proof"]) == (0, "done", "proven")
    turns = [record for record in records if record.get("type") == "turn"]
    assert [turn["outcome"] for turn in turns] == ["continue", "done"]
    assert "The judge said done" in turns[0]["reason"]
    assert "1 passed" in model.judge.requests[-1].text.partition("own tool calls")[2]
    results = [text for role, text in model.agent.requests[-1].messages if role == "tool"]
    assert "1 failed" in results[3] and "1 passed" in results[-1]
