"""A commit that is cut short while a hook has the user's unstaged work put aside."""

import sys
from pathlib import Path

import pytest

from goalward.commands.request import RunOptions
from goalward.processes import tree
from tests.support import scripted_agent as do
from tests.support.plans import history, making, ready_to_commit
from tests.support.waiting import eventually, until

GOAL = "Write a.txt\ncheck: test -f a.txt"
COMMIT = RunOptions(commit=True)
MINE = "committed\nunstaged\n"

HOOK = """#!{python}
import os, pathlib, signal, subprocess, time
root, mine = pathlib.Path({root!r}), pathlib.Path("mine.txt")
if not (root / "aside").exists():
    signal.signal(signal.SIGINT, signal.{on_interrupt})
    kept = mine.read_bytes()
    try:
        subprocess.run(["git", "checkout", "--", "."])
        (root / "aside").touch()
        time.sleep(600)
    finally:
        while (root / "slow").exists():
            time.sleep(0.01)
        mine.write_bytes(kept)
        os._exit(1)
"""


def stashing_hook(project, on_interrupt="default_int_handler"):
    """Gives whether it has put the work aside. It does so once."""
    project.write("mine.txt", "committed\n")
    ready_to_commit(project)
    project.write("mine.txt", MINE)
    script = HOOK.format(python=sys.executable, root=str(project.root), on_interrupt=on_interrupt)
    project.write(".git/hooks/pre-commit", script).chmod(0o755)
    project.agent.play(making("a"), do.shell("cp mine.txt ../seen"))
    return (project.root / "aside").exists


async def test_a_stop_is_stored_at_once_and_the_hook_gets_to_clean_up(project, loop):
    aside = stashing_hook(project)
    (slow := project.root / "slow").touch()
    await loop.do("set", GOAL, options=COMMIT)
    await eventually(aside, "the hook")
    await loop.do("stop")
    assert loop.app.current(loop.folder).status.kind == "paused"
    slow.unlink()
    status = await loop.stopped()
    assert (project.read("mine.txt"), status["warnings"], history(project.folder)) == (MINE, [], [])


async def test_a_turn_waits_for_the_work_that_a_deaf_hook_took(project, loop, monkeypatch):
    monkeypatch.setattr(tree, "_CLEAN_UP", 0.5)
    aside = stashing_hook(project, "SIG_IGN")
    await loop.do("set", GOAL, options=COMMIT)
    await eventually(aside, "the hook")
    await loop.do("say", "Look again.")
    status = await loop.stopped()
    assert (project.root / "seen").read_text() == MINE and "put back: mine.txt" in status["warnings"][0]
    assert history(project.folder) == [("Write a.txt", ["a.txt"])]


async def test_a_file_that_has_changed_again_is_left_and_its_earlier_version_named(project, loop):
    aside = stashing_hook(project, "SIG_DFL")
    await loop.do("set", GOAL, options=COMMIT)
    await eventually(aside, "the hook")
    project.write("mine.txt", "typed meanwhile\n")
    await loop.do("stop")
    (warning,) = (await loop.stopped())["warnings"]
    assert project.read("mine.txt") == "typed meanwhile\n" and "mine.txt" in warning
    assert Path(warning.rpartition(" are in ")[2].removesuffix("."), "mine.txt").read_text() == MINE


async def test_work_is_put_back_when_a_hook_runs_out_of_time(project, loop):
    project.configure(check_timeout=2)
    stashing_hook(project, "SIG_DFL")
    assert "ran out of time" in (await loop.run(GOAL, options=COMMIT))["reason"]
    assert project.read("mine.txt") == MINE


@pytest.mark.parametrize("cleans_up", [True, False])
def test_work_comes_back_after_a_kill(project, cleans_up):
    aside = stashing_hook(project, "default_int_handler" if cleans_up else "SIG_DFL")
    owner = project.start("run", GOAL, "--commit")
    until(aside, "the hook")
    owner.kill()
    owner.wait()
    if cleans_up:
        until(lambda: project.read("mine.txt") == MINE, "the hook's clean-up")
    resumed = project.shell("resume")
    assert (resumed.code, "put back: mine.txt" in resumed.out) == (0, not cleans_up)
    assert project.read("mine.txt") == MINE and history(project.folder) == [("Write a.txt", ["a.txt"])]
