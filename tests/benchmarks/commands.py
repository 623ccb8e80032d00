"""The commands that are used once a goal has ended, from the shell and through LSP."""

import os
import subprocess
from functools import partial
from pathlib import Path

from tests.benchmarks.figures import Figure, alternately, milliseconds
from tests.benchmarks.repositories import repository_of
from tests.benchmarks.scene import scene
from tests.support.scripted_agent import shell, write
from tests.support.scripted_model import verdict
from tests.support.workspaces import git

READING = ("diff", "show", "report", "log", "list")
FILES, TURNS, OTHER_GOALS = 5_000, 20, 3
EDITS_PER_TURN = 3
ROUNDS = 5


def commands():
    if real := os.environ.get("GOALWARD_BENCH_REPOSITORY"):
        yield from _after_a_goal(Path(real), 1)
        return
    for times in (1, 10):
        yield from _after_a_goal(repository_of(FILES * times), times)


def _after_a_goal(repository, times):
    with scene() as here:
        here.folder = here.root / "clone"
        git(here.root, "clone", "-q", repository, here.folder)
        git(here.folder, "config", "user.name", "Test")
        git(here.folder, "config", "user.email", "test@example.invalid")
        files = subprocess.check_output(["git", "ls-files"], cwd=here.folder, text=True).splitlines()
        sources = [path for path in files if path.endswith((".py", ".pyi")) and "test" not in path]
        turns = TURNS * times
        _leave_goals_elsewhere(here, OTHER_GOALS * times)
        first = _finished_goal(here, sources[0::2], turns, "first")
        second = _finished_goal(here, sources[1::2], turns, "second")
        with here.editor() as editor:
            for name, in_shell, in_editor in _times(here, editor, first, second):
                title = f"`{name}` from the shell, {len(files):,} files, {turns} turns"
                yield Figure(title, in_shell, " ms", "Through LSP", in_editor)


def _times(here, editor, first, second):
    def from_shell(*words):
        finished = here.shell(*words)
        assert finished.code == 0, finished.err

    def through_lsp(name, *words):
        editor.command(name, " ".join(words))

    def rollback(run):
        taken = milliseconds(run, "rollback", "--yes", "--goal", first)
        run("rollback", "undo", "--yes", "--goal", first)
        return taken

    ways = (from_shell, through_lsp)
    for name in READING:
        words = (name,) if name == "list" else (name, "--goal", first)
        yield name, *alternately(ROUNDS, *(partial(milliseconds, run, *words) for run in ways))
    yield "rollback", *alternately(ROUNDS, *(partial(rollback, run) for run in ways))
    yield "merge", milliseconds(from_shell, "merge", first), milliseconds(through_lsp, "merge", second)
    assert (here.folder / "first.txt").exists() and (here.folder / "second.txt").exists()


def _leave_goals_elsewhere(here, count):
    """Each pauses after one turn, so that `list` has it."""
    here.agent.play("Not yet.")
    for number in range(count):
        folder = here.root / f"other{number}"
        folder.mkdir()
        assert here.shell("run", "Count up", "--check", "false", "--max-turns", "1", cwd=folder).code == 3


def _finished_goal(here, sources, turns, name):
    """In a worktree. Each turn adds a line to three more files, runs a command and gives a page of reply."""

    def turn(paths):
        edits = (write(path, f"{here.read(path)}{name} = True\n") for path in paths)
        return [*edits, shell("seq 500"), "I have changed three more files. " * 60]

    steps = [turn(sources[number * EDITS_PER_TURN :][:EDITS_PER_TURN]) for number in range(turns)]
    steps[-1].insert(0, write(f"{name}.txt", "finished\n"))
    here.agent.play(*steps)
    here.judge.play(verdict("done"))
    finished = here.shell("run", "Mark the files", "--check", f"test -f {name}.txt", "--worktree", "--json")
    assert finished.code == 0, finished.out[-2000:]
    return finished.status["id"]
