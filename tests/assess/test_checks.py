import asyncio
import json
import os
import pty
import shlex
import subprocess
import sys

import pytest

from goalward.assess.checks import run_check
from goalward.goal.evidence import Problem
from goalward.processes.tree import alive, marked
from tests.support.children import Children, written_pid
from tests.support.waiting import DEADLINE, eventually

PYTHON = shlex.quote(sys.executable)

# Runs a check in a process of its own, to see its peak memory, or to give it a terminal.
OWNER = """
import asyncio, json, os, resource, sys
from pathlib import Path
from goalward.assess.checks import run_check

def peak():
    per_megabyte = 2**20 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // per_megabyte

if os.isatty(0):
    os.close(os.open(os.ttyname(0), os.O_RDWR))
    os.close(os.open("/dev/tty", os.O_RDWR))
before = peak()
result = asyncio.run(run_check(sys.argv[1], Path(), timeout=200, env={}))
print(json.dumps([result.outcome, result.output, peak() - before]))
"""


@pytest.fixture(autouse=True)
def posix_shell(monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/sh")


@pytest.fixture
def children(tmp_path):
    with Children(tmp_path) as started:
        yield started


@pytest.fixture
def check(children):
    def run(command, timeout=DEADLINE, **options):
        return run_check(command, children.folder, timeout=timeout, env=children.env, **options)

    return run


def in_own_process(command, folder, stdin=subprocess.DEVNULL):
    arguments = [sys.executable, "-c", OWNER, command]
    return json.loads(subprocess.check_output(arguments, cwd=folder, stdin=stdin, start_new_session=True))


async def test_runs_in_the_folder_with_the_users_environment_and_the_marker(check, children, monkeypatch):
    monkeypatch.setenv("COLOUR", "green")
    result = await check("pwd -P; echo $COLOUR >&2; echo $GOALWARD_GOAL")
    assert (result.outcome, result.exit_code) == ("passed", 0)
    assert result.output.splitlines() == [str(children.folder.resolve()), "green", children.goal_id]


async def test_runs_in_the_users_shell(check, monkeypatch):
    monkeypatch.setenv("SHELL", "bash")
    assert (await check("[[ -n $BASH_VERSION ]]")).outcome == "passed"


async def test_a_shell_that_is_gone_gives_way_to_the_systems(check, monkeypatch):
    monkeypatch.setenv("SHELL", "/no/such/shell")
    assert (await check("true")).outcome == "passed"


async def test_a_real_test_run_gives_its_problem_and_its_count(check, tmp_path):
    (tmp_path / "test_sum.py").write_text(
        "import unittest\n"
        "class Sum(unittest.TestCase):\n"
        "    def test_sum(self): self.assertEqual(1 + 1, 3)\n"
        "    def test_zero(self): self.assertEqual(0 + 0, 0)\n"
    )
    result = await check(f"{PYTHON} -m unittest")
    assert (result.outcome, result.exit_code, result.tests_run) == ("failed", 1, 2)
    assert result.problems == (Problem("test_sum.py", 3, None, "test_sum: AssertionError: 2 != 3"),)


async def test_a_passing_check_has_no_problems(check, tmp_path):
    (tmp_path / "a.c").touch()
    assert (await check("echo a.c:1: warning: odd")).problems == ()
    assert (await check("echo a.c:1: warning: odd; false")).problems != ()


@pytest.mark.parametrize("command", ["no-such-program --all", "touch script; ./script", "echo \0"])
async def test_a_command_that_cannot_run_is_not_started(command, check):
    result = await check(command)
    assert result.outcome == "not_started"
    assert result.failed
    assert result.output


async def test_a_missing_program_after_tests_have_run_is_a_failure(check):
    assert (await check("echo 2 passed in 0.01s; no-such-program")).outcome == "failed"


async def test_a_folder_that_is_gone_is_named(tmp_path):
    result = await run_check("true", tmp_path / "gone", timeout=DEADLINE, env={})
    assert result.outcome == "not_started"
    assert "gone" in result.output


async def test_a_check_killed_by_a_signal_fails(check):
    assert (await check("kill -9 $$")).outcome == "failed"


def test_a_check_gets_neither_the_owners_input_nor_its_terminal(tmp_path):
    keyboard, terminal = pty.openpty()
    command = "read answer || echo no input; (read password < /dev/tty) 2> /dev/null || echo no terminal"
    try:
        assert in_own_process(command, tmp_path, terminal)[1] == "no input\nno terminal"
    finally:
        os.close(keyboard)
        os.close(terminal)


async def test_a_check_that_stashes_is_interrupted_before_it_is_ended(tmp_path):
    script = "import os, time\ntry:\n    os.rename('mine', 'aside')\n    time.sleep(600)\nfinally:\n"
    (tmp_path / "pre_commit.py").write_text(script + "    os.rename('aside', 'mine')\n")
    (tmp_path / "mine").touch()
    running = asyncio.create_task(run_check(f"{PYTHON} pre_commit.py", tmp_path, timeout=DEADLINE, env={}))
    await eventually((tmp_path / "aside").exists)
    running.cancel()
    await asyncio.wait([running])
    assert (tmp_path / "mine").exists()


async def test_a_hang_ends_at_the_limit_and_the_agents_server_lives_on(check, children):
    server = children.start("exec sleep 600")
    result = await check("echo started; (setsid sleep 600 &); sleep 600", timeout=2)
    assert (result.outcome, result.exit_code, result.output) == ("timed_out", None, "started")
    assert marked(children.goal_id) == [server]


async def test_cancelling_ends_every_kind_of_child(check, children):
    running = asyncio.create_task(
        check(
            "(setsid sleep 600 & echo $! > detached); (env -i sleep 600 & echo $! > unmarked); "
            "trap '' TERM; echo $$ > stubborn; while :; do sleep 1; done"
        )
    )
    await eventually(lambda: written_pid(children.folder / "stubborn"))
    started = [children.named(name) for name in ("detached", "unmarked", "stubborn")]
    running.cancel()
    with pytest.raises(asyncio.CancelledError):
        await running
    assert not any(map(alive, started))
    assert marked(children.goal_id) == []


@pytest.mark.parametrize("steps", range(6))
async def test_cancelling_during_the_launch_leaves_nothing(steps, check, children):
    running = asyncio.create_task(check("sleep 600 & sleep 600"))
    for _ in range(steps):
        await asyncio.sleep(0)
    running.cancel()
    await asyncio.wait([running], timeout=DEADLINE)
    assert running.cancelled()
    assert marked(children.goal_id) == []


async def test_a_child_that_holds_the_output_open_does_not_hold_the_check(check, children):
    result = await check("setsid sleep 600 & echo done")
    assert (result.outcome, result.output) == ("passed", "done")
    assert marked(children.goal_id) == []


@pytest.mark.parametrize("flood", ["yes 'a line of output'", "cat /dev/zero | tr '\\0' x"])
def test_a_gigabyte_of_output_takes_little_memory(flood, tmp_path):
    outcome, output, megabytes = in_own_process(f"{flood} | head -c 1000000000; echo the end", tmp_path)
    assert outcome == "passed"
    assert output.endswith("the end")
    assert len(output) <= 8_000
    assert megabytes < 100


async def test_the_event_loop_turns_during_an_endless_flood(check, children):
    running = asyncio.create_task(
        check("(yes | head -c 20000000; touch flooding; yes) & until test -e enough; do sleep 0.1; done")
    )
    await eventually((children.folder / "flooding").exists)
    (children.folder / "enough").touch()
    assert (await running).outcome == "passed"
    assert marked(children.goal_id) == []


async def test_a_printed_secret_reaches_neither_the_output_nor_a_problem(check, tmp_path, monkeypatch):
    (tmp_path / "a.py").touch()
    monkeypatch.setenv("KEY", "sk-0123456789")
    result = await check(r'printf "a.py:1: \033[31mbad key %s\n" $KEY; false', secrets=["sk-0123456789"])
    assert result.output == "a.py:1: bad key [redacted]"
    assert result.problems == (Problem("a.py", 1, None, "bad key [redacted]"),)
