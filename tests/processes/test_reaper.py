import asyncio
import os
import signal
import subprocess
import sys

import pytest

from goalward.processes.reaper import REAPER_MARKER, Reaper
from goalward.processes.tree import alive, descendants, marked
from tests.support.children import Children
from tests.support.processes import come_to_rest
from tests.support.waiting import eventually, until

OWNER = """
import asyncio, sys
from pathlib import Path
from goalward.processes.tree import identify
from goalward.processes.reaper import Reaper

reaper = Reaper(sys.argv[1], Path("stamp"))
asyncio.run(reaper.start())
for pid in sys.argv[2:]:
    reaper.spare(identify(int(pid)))
print("ready", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def children(tmp_path):
    with Children(tmp_path) as started:
        yield started


@pytest.fixture
def start_owner(children):
    owners = []

    def start(*spared_pids):
        owner = subprocess.Popen(
            [sys.executable, "-c", OWNER, children.goal_id, *map(str, spared_pids)],
            cwd=children.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        owners.append(owner)
        assert owner.stdout.readline() == b"ready\n"
        come_to_rest(owner.pid)  # Python overlooks a Ctrl-C that comes just before a read
        return owner

    yield start
    for owner in owners:
        with owner:
            owner.kill()


def reapers(children):
    return marked(children.goal_id, REAPER_MARKER)


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT, signal.SIGHUP])
def test_sweeps_when_the_owners_whole_group_and_tree_are_ended(ending, children, start_owner):
    agent = children.start("exec sleep 600")
    owner = start_owner()
    assert descendants(owner.pid) == []
    assert alive(agent)
    os.killpg(owner.pid, ending)
    until((children.folder / "stamp").exists)
    assert not alive(agent)
    until(lambda: not reapers(children))


def test_spares_only_the_process_that_was_named_last(children, start_owner):
    earlier, build = children.start("exec sleep 600"), children.start("exec sleep 600")
    start_owner(earlier.pid, build.pid).kill()
    until((children.folder / "stamp").exists)
    assert marked(children.goal_id) == [build]


def test_sparing_can_be_taken_back(children, start_owner):
    build = children.start("exec sleep 600")
    start_owner(build.pid, 0).kill()
    until((children.folder / "stamp").exists)
    assert not alive(build)


def test_does_not_hold_the_owners_output_open(children, start_owner):
    owner = start_owner()
    [reaper] = reapers(children)
    os.kill(reaper.pid, signal.SIGSTOP)
    owner.kill()
    assert owner.stdout.read() == b""
    os.kill(reaper.pid, signal.SIGCONT)


async def test_a_dismissed_reaper_leaves_without_a_sweep(children):
    server = children.start("exec sleep 600")
    reaper = Reaper(children.goal_id, children.folder / "stamp")
    await reaper.start()
    assert len(reapers(children)) == 1
    await reaper.close()
    await eventually(lambda: not reapers(children))
    assert alive(server)
    assert not (children.folder / "stamp").exists()


async def test_a_quick_resume_waits_for_the_old_sweep_and_loses_nothing_to_it(children, start_owner):
    children.start("trap '' TERM; echo $$ > old; exec sleep 600")
    old_agent = children.named("old")
    owner = start_owner()
    [old_reaper] = reapers(children)
    owner.kill()

    reaper = Reaper(children.goal_id, children.folder / "stamp")
    await reaper.start()
    assert not alive(old_reaper)
    assert not alive(old_agent)
    assert (children.folder / "stamp").exists()
    await reaper.close()


async def test_a_start_that_was_cancelled_leaves_no_reaper(children):
    server = children.start("exec sleep 600")
    reaper = Reaper(children.goal_id, children.folder / "stamp")
    starting = asyncio.create_task(reaper.start())
    await eventually(lambda: reapers(children))
    starting.cancel()
    await reaper.close()
    await eventually(lambda: not reapers(children))
    assert alive(server)
