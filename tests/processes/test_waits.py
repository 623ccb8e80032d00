import asyncio
import os
import time

import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.state import Wait
from goalward.processes.tree import alive, end_processes, marked
from goalward.processes.waits import account_of, holds, make_watch, wait_out
from tests.support.children import Children, written_pid
from tests.support.waiting import eventually


def long_wait(**what):
    return Wait(time.time() + 3_600, **what)


class Clock:
    """A wall clock that can jump, as it does when a laptop wakes."""

    def __init__(self):
        self.ahead = 0
        self.readings = 0

    def __call__(self):
        self.readings += 1
        return time.time() + self.ahead


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def children(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELL", "/bin/sh")
    with Children(tmp_path) as started:
        yield started


@pytest.fixture
def begin(children, clock):
    async def start(wait, secrets=()):
        waiting = asyncio.create_task(wait_out(wait, children.folder, children.env, secrets, clock))
        await eventually(lambda: clock.readings or waiting.done())
        return waiting

    return start


@pytest.fixture
def server(children):
    return children.start("exec sleep 600")


@pytest.fixture
def log(tmp_path):
    return tmp_path / "server.log"


def append(log, text):
    with log.open("a") as file:
        file.write(text)


def watching(server, log, *patterns):
    return long_wait(process=server, watch=make_watch("w1", server, log.name, patterns, log.parent))


async def test_a_timer_ends_no_earlier_than_its_time(begin):
    wait = Wait(time.time() + 0.1)
    assert (await (await begin(wait))).timed_out
    assert not holds(wait, time.time())


async def test_a_deadline_passes_while_the_machine_sleeps(begin, clock, server):
    waiting = await begin(long_wait(process=server))
    clock.ahead = 7_200
    end = await waiting
    assert end.timed_out
    assert "still running" in end.account
    assert alive(server)


@pytest.mark.parametrize("signalled", [True, False], ids=["signalled", "polled"])
async def test_an_exit_ends_the_wait_with_the_last_output(signalled, begin, children, monkeypatch):
    if not signalled:
        monkeypatch.delattr(os, "pidfd_open", raising=False)
    children.start("exec > log; echo $$ > pid; until test -e go; do sleep 0.05; done; echo built")
    build = children.named("pid")
    waiting = await begin(long_wait(process=build))
    assert not waiting.done()
    (children.folder / "go").touch()
    end = await waiting
    assert not end.timed_out
    assert end.account == f"Process {build.pid} has exited. Its last output:\nbuilt"


async def test_a_dead_or_reused_pid_holds_nothing(begin, children, server):
    dead = children.start("exec sleep 600")
    end_processes([dead])
    for process in (dead, replace(server, started=server.started - 60), replace(server, pid=2**22 + 1)):
        wait = long_wait(process=process)
        assert not holds(wait, time.time())
        assert not (await (await begin(wait))).timed_out
        assert "has exited" in account_of(wait)
    assert holds(long_wait(process=server), time.time())


async def test_a_watch_releases_on_new_output_only(begin, children, server, log):
    log.write_text("ready on 1111\n")
    wait = watching(server, log, r"ready on \d+")
    assert holds(wait, time.time())
    waiting = await begin(wait, ["sk-0123456789"])
    append(log, "compiling\nready on 2222 with sk-0123456789\nserving\n")
    end = await waiting
    assert not end.timed_out
    assert end.account.endswith("matched the watch:\nready on 2222 with [redacted]")
    assert marked(children.goal_id) == [server]


async def test_a_log_may_appear_late(begin, server, log):
    waiting = await begin(watching(server, log, "ready"))
    log.write_text("ready, without a line end")
    assert "ready, without a line end" in (await waiting).account


async def test_a_log_may_be_truncated(begin, server, log):
    log.write_text("an earlier run\n" * 100)
    waiting = await begin(watching(server, log, "ready"))
    log.write_text("ready\n")
    assert not (await waiting).timed_out


async def test_a_match_is_found_deep_in_a_flood(begin, server, log):
    wait = watching(server, log, "ready")
    append(log, "working\n" * 1_000_000 + "ready at last\n" + "serving\n" * 100_000)
    assert (await (await begin(wait))).account.endswith("ready at last")


async def test_without_a_log_file_the_processes_own_output_is_watched(begin, children):
    children.start("exec > out; echo $$ > pid; until test -e go; do sleep 0.05; done; echo ready; sleep 600")
    watch = make_watch("w1", children.named("pid"), None, ["ready"], children.folder)
    waiting = await begin(long_wait(watch=watch))
    (children.folder / "go").touch()
    assert "is still running. This line" in (await waiting).account


async def test_a_watch_releases_on_exit_and_never_shows_what_the_file_held_before(begin, server, log):
    log.write_text("PASSWORD=hunter2\n")
    waiting = await begin(watching(server, log, "ready"))
    append(log, "crashed\n")
    end_processes([server])
    assert (await waiting).account == f"Process {server.pid} has exited. Its last output:\ncrashed"


async def test_a_runaway_pattern_holds_up_neither_a_cancel_nor_the_loop(begin, children, server, log):
    waiting = await begin(watching(server, log, "(a+)+$"))
    append(log, "a" * 80 + "!\n")
    await eventually(lambda: len(marked(children.goal_id)) == 2)
    waiting.cancel()
    await asyncio.wait([waiting])
    assert marked(children.goal_id) == [server]


def test_a_watch_that_matched_while_nobody_waited_no_longer_holds(server, log):
    wait = watching(server, log, "ready|failed")
    append(log, "build failed\n")
    assert not holds(wait, time.time())
    assert account_of(wait).endswith("build failed")


@pytest.mark.parametrize(
    ("log_file", "patterns", "words"),
    [
        (None, ["ready"], "Give its log_file"),
        (".", ["ready"], "not a regular file"),
        ("a\0b", ["ready"], "cannot be read"),
        ("log", [" "], "one line"),
        ("log", ["a\nb"], "one line"),
        ("log", ["x" * 501], "500 characters"),
        ("log", ["x"] * 21, "at most 20"),
    ],
)
def test_a_watch_that_could_not_work_is_refused(log_file, patterns, words, server, tmp_path):
    with pytest.raises(GoalwardError, match=words):
        make_watch("w1", server, log_file, patterns, tmp_path)


def test_a_dead_process_cannot_be_watched(server, tmp_path):
    end_processes([server])
    with pytest.raises(GoalwardError, match="not running"):
        make_watch("w1", server, None, [], tmp_path)


async def test_a_command_is_polled_until_it_succeeds(begin, tmp_path):
    waiting = await begin(long_wait(command="echo >> tries; test $(wc -l < tries) -eq 2 && echo green"))
    end = await waiting
    assert not end.timed_out
    assert end.account.endswith("succeeded. Its last output:\ngreen")
    assert (tmp_path / "tries").read_text() == "\n\n"


async def test_at_the_deadline_a_hung_poll_is_ended_and_the_last_failure_told(begin, clock, children):
    command = "if test -e tried; then echo $$ > pid; sleep 600; fi; touch tried; echo pending; exit 8"
    waiting = await begin(long_wait(command=command))
    await eventually(lambda: written_pid(children.folder / "pid"))
    clock.ahead = 7_200
    end = await waiting
    assert end.timed_out
    assert end.account.endswith("(exit code 8) when the wait ran out. Its last output:\npending")
    assert marked(children.goal_id) == []


def test_looking_at_a_stored_wait_runs_no_command(tmp_path):
    wait = long_wait(command=f"touch {tmp_path / 'ran'}")
    assert holds(wait, time.time())
    assert not holds(wait, wait.until)
    assert "interrupted" in account_of(wait)
    assert not (tmp_path / "ran").exists()
