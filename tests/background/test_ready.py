"""Before a goal is left alone in a worktree, that is set up and its checks have started."""

import os
import pty
from pathlib import Path

import pytest

from goalward.commands.request import RunOptions
from goalward.worktrees.implied_setup import implied_setup
from tests.support.plans import left_over, making, plan_of, ready_to_commit
from tests.support.project import CHECK, FIXED, finish
from tests.support.scripted_agent import shell, write
from tests.support.workspaces import git

NIGHT = ("run", "Fix add()", "--worktree", "--detach")
RUNNER = f"#!/bin/sh\nexec {CHECK}\n"


@pytest.fixture(autouse=True)
def no_active_environment(project, monkeypatch):
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)
        project.env.pop(name, None)


@pytest.fixture
def with_packages(project, monkeypatch):
    """Its check is a package, which a stand-in for `npm ci` installs."""
    project.write(".gitignore", "node_modules\n")
    project.write("package-lock.json", "{}")
    runner = project.write("node_modules/.bin/runner", RUNNER)
    npm = project.write(
        "../bin/npm",
        f"#!/bin/sh\necho $1 >> {project.root}/npm.log\ntouch made.txt\ncp -R {runner.parents[1]} .\n",
    )
    runner.chmod(0o755), npm.chmod(0o755)
    project.env["PATH"] = f"{npm.parent.resolve()}{os.pathsep}{project.env['PATH']}"
    monkeypatch.setenv("PATH", project.env["PATH"])
    project.commit_all()
    project.agent.play([write("calc.py", FIXED), "Fixed."])
    return (*NIGHT, "--check", "node_modules/.bin/runner")


def refusal(project, *words):
    ran = project.shell(*words)
    assert (ran.code, git(project.folder, "branch"), project.agent.prompts) == (2, "* main", [])
    assert len(git(project.folder, "worktree", "list").splitlines()) == 1
    assert not list(project.home.state.glob("worktrees/*"))
    return ran.err


def test_the_lock_files_setup_is_taken_with_yes_and_is_no_part_of_the_work(project, with_packages):
    assert "has no node_modules. Add --yes to set it up with `npm ci`" in refusal(project, *with_packages)
    named = project.shell(*with_packages, "--yes", "--json").status["id"]
    assert project.shell("attach", named).code == 0
    assert (project.root / "npm.log").read_text() == "ci\n"
    assert "Merged 1 changed file" in project.shell("merge", named).out


def test_tasks_that_run_at_once_are_set_up_too_and_the_users_own_packages_are_left_alone(
    project, with_packages
):
    tasks = (f"- [ ] Write {name}.txt\n  check: test -d node_modules -a -f {name}.txt\n" for name in "ab")
    project.write("PLAN.md", "".join(tasks))
    ready_to_commit(project)
    project.agent.play_by_goal({f"Write {name}.txt": [making(name)] for name in "ab"})
    words = ("run", "--plan", "PLAN.md", "--jobs", "2")
    assert "has no node_modules. Add --yes to set it up with `npm ci`" in refusal(project, *words)
    assert project.shell(*words, "--yes").code == 0 and not left_over(project)
    assert (project.root / "npm.log").read_text() == "ci\nci\n"
    assert not (project.folder / "made.txt").exists()


def test_tasks_that_run_at_once_try_their_setup_before_they_detach(project, with_packages):
    project.write("PLAN.md", plan_of("a", "b"))
    project.agent.play_by_goal({f"Write {name}.txt": [making(name)] for name in "ab"})
    project.write(".goalward.yaml", "setup: echo no network; exit 1\n")
    ready_to_commit(project)
    project.shell("trust")
    words = ("run", "--plan", "PLAN.md", "--jobs", "2", "--detach")
    assert "no network" in refusal(project, *words)
    project.write(".goalward.yaml", "setup: echo ready\n")
    project.commit_all()
    project.shell("trust")
    assert project.shell(*words).code == 0
    ran = project.shell("attach")
    assert ran.code == 0 and not left_over(project), ran.out


def test_a_terminal_is_asked_first_and_a_no_does_not_detach_a_check_that_cannot_start(project, with_packages):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    ran = finish(project.start(*with_packages, stdin=terminal))
    assert "Set it up with `npm ci`?" in ran.err
    assert ran.code == 2 and "cannot start in a new worktree" in ran.err
    os.close(keyboard), os.close(terminal)


async def test_an_editor_is_asked_first(project, loop, with_packages):
    loop.picks = 1
    started = await loop.do("set", "Fix add()", options=RunOptions(worktree=True, checks=with_packages[-1:]))
    loop.folder = Path(started.status["folder"])
    assert (await loop.stopped())["status"] == "done"
    assert loop.asked == ["A new worktree has no packages. Set it up with `npm ci`?"]


def test_a_setup_that_is_not_trusted_or_fails_is_refused(project, with_packages):
    project.write(".goalward.yaml", "setup: echo no network; exit 1\n")
    assert "goalward trust" in refusal(project, *with_packages, "--yes")
    project.shell("trust")
    assert "no network" in refusal(project, *with_packages)


def test_an_environment_with_no_lock_file_is_copied(project):
    project.write(".gitignore", ".venv\n")
    project.write(".venv/bin/runner", RUNNER).chmod(0o755)
    project.commit_all()
    project.agent.play([write("calc.py", FIXED), "Fixed."])
    named = project.shell(*NIGHT, "--check", ".venv/bin/runner", "--yes", "--json").status["id"]
    assert project.shell("attach", named).code == 0


def test_a_check_must_start_unless_the_work_is_to_write_it(project):
    project.commit_all()
    project.write("uncommitted.sh", "#!/bin/sh\n").chmod(0o755)
    for check in ("no-such-runner -q", "./uncommitted.sh"):
        assert f"`{check}` cannot start" in refusal(project, *NIGHT, "--check", check)
    project.agent.play([write("new.sh", "#!/bin/sh\n"), shell("chmod +x new.sh")])
    assert project.shell(*NIGHT, "--check", "./new.sh").code == 0


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        ({"Cargo.lock": ""}, None),
        ({"package-lock.json": "", "pnpm-lock.yaml": ""}, ("pnpm install --frozen-lockfile",)),
        ({"yarn.lock": "__metadata:\n", "poetry.lock": ""}, ("yarn install --immutable", "poetry install")),
        (
            {"uv.lock": "", "pyproject.toml": "[project.optional-dependencies]\r\ngpu = []\r\ndev = []\r\n"},
            ("uv sync --frozen --extra dev",),
        ),
        (
            {"my web/package-lock.json": "", "my web/node_modules/a": "", "sample/package-lock.json": ""},
            ("cd 'my web' && npm ci",),
        ),
    ],
)
def test_what_the_lock_files_imply(project, files, commands):
    for name, text in {".gitignore": "node_modules\n", **files}.items():
        project.write(name, text)
    project.commit_all()
    assert getattr(implied_setup(project.folder), "commands", None) == commands


def test_nothing_is_installed_into_the_users_active_environment(project, monkeypatch):
    project.write("poetry.lock", "")
    project.commit_all()
    monkeypatch.setenv("VIRTUAL_ENV", str(project.write(".venv/pyvenv.cfg", "").parent))
    assert implied_setup(project.folder) is None
