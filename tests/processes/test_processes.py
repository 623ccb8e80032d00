import os
import shlex
import signal
import sys

import psutil
import pytest

from goalward.goal.records import replace
from goalward.processes.tree import (
    MARKER,
    alive,
    descendants,
    describe,
    end_processes,
    identify,
    marked,
    sweep,
)
from tests.support.children import Children
from tests.support.waiting import until

PYTHON = shlex.quote(sys.executable)


@pytest.fixture
def children(tmp_path):
    with Children(tmp_path) as started:
        yield started


@pytest.mark.parametrize("pid", [0, -1, 2**22 + 1, 10**30])
def test_an_impossible_pid_is_no_process(pid):
    assert identify(pid) is None


def test_a_zombie_is_dead(children):
    process = children.start("exec sleep 600")
    assert alive(process)
    os.kill(process.pid, signal.SIGKILL)
    until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_ZOMBIE)
    assert not alive(process)
    assert describe(process) is None


def test_a_reused_pid_is_dead_and_its_new_holder_is_never_signalled(children):
    holder = children.start("exec sleep 600")
    earlier = replace(holder, started=holder.started - 60)
    assert not alive(earlier)
    end_processes([earlier])
    assert alive(holder)


def test_describes_the_command_and_its_latest_output_without_secrets(children):
    children.start("exec > log; seq 9000; echo key sk-0123456789 готово; echo $$ > pid; sleep 600; :")
    described = describe(children.named("pid"), ["sk-0123456789"])
    assert "seq 9000" in described.command
    assert "sk-0123456789" not in described.command
    assert described.output.endswith("9000\nkey [redacted] готово")
    assert len(described.output) < 2_000


def test_a_wrapper_is_described_with_its_childs_output(children):
    wrapper = children.start("sh -c 'exec > log; echo building; echo $$ > pid; exec sleep 600'; :")
    children.named("pid")
    assert until(lambda: describe(wrapper).output) == "building"


def test_output_that_goes_to_no_file_is_unreadable(children):
    assert describe(children.start("exec sleep 600")).output is None


def test_the_marker_finds_a_process_that_has_left_its_parent(children):
    parent = children.start("(setsid sleep 600 & echo $! > left); sleep 600 & echo $! > child; wait")
    left, child = children.named("left"), children.named("child")
    assert descendants(parent.pid) == [child]
    until(lambda: set(marked(children.goal_id)) == {parent, left, child})


def test_a_sweep_ends_the_goals_processes_and_no_others(children, tmp_path):
    children.start("(setsid sleep 600 & echo $! > detached); env -i sleep 600 & echo $! > unmarked; wait")
    children.start("trap '' TERM; echo $$ > stubborn; while :; do sleep 1; done")
    doomed = [children.named(name) for name in ("detached", "unmarked", "stubborn")]
    users = children.start("exec sleep 600", marked=False)
    with Children(tmp_path) as other_goal:
        others = other_goal.start("exec sleep 600")
        sweep(children.goal_id)
        assert alive(others)
    assert not any(map(alive, doomed))
    assert marked(children.goal_id) == []
    assert alive(users)


def test_a_spared_process_keeps_its_launcher_children_and_pipeline(children):
    launcher = children.start(
        "sleep 600 & echo $! > sibling; "
        "sh -c 'echo $$ > build; sleep 600 & echo $! > worker; wait' | sh -c 'echo $$ > reader; exec cat'"
    )
    build, worker, reader, sibling = map(children.named, ("build", "worker", "reader", "sibling"))
    sweep(children.goal_id, spare=build)
    assert set(marked(children.goal_id)) == {launcher, build, worker, reader}
    assert not alive(sibling)


def test_a_reused_pid_is_not_spared(children):
    process = children.start("exec sleep 600")
    sweep(children.goal_id, spare=replace(process, started=process.started - 60))
    assert not alive(process)


def test_unsetting_the_marker_does_not_hide_the_enclosing_goal(children, tmp_path):
    script = "from goalward.processes.tree import *; print(*enclosing_goals())"
    shell = children.start(f"env -u {MARKER} {PYTHON} -c '{script}' > goals; :")
    until(lambda: not alive(shell))
    assert children.goal_id in (tmp_path / "goals").read_text().split()


def test_only_the_whole_variable_is_a_marker(children):
    name, goal = next(iter(children.env.items()))
    for decoy in (f"NOT_{name}={goal}", f"{name}={goal}0", f"OTHER={name}={goal}"):
        process = children.start(f"exec env {decoy} sleep 600", marked=False)
        until(lambda process=process: describe(process).command == "sleep 600")

    assert marked(children.goal_id) == []
