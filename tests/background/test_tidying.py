"""What worktrees leave on the disk is swept up, and nothing of the user's goes with it."""

import os
import random
import signal
from pathlib import Path

import pytest

from tests.background.test_nothing_lost import removal
from tests.support.project import FIXED
from tests.support.scripted_agent import shell, write
from tests.support.waiting import until
from tests.support.workspaces import git
from tests.support.workspaces import write as write_files

MEGABYTE = 1024 * 1024


def checkpoints_size(project):
    return sum(
        path.stat().st_size for path in (project.home.state / "checkpoints").rglob("*") if path.is_file()
    )


def large_file(project, seed):
    source = project.root / f"large-{seed}"
    source.write_bytes(random.Random(seed).randbytes(MEGABYTE * 3 // 4))
    return shell(f"cp {source} large-{seed}")


def held_while_making(project, moment):
    """`run --worktree`, stuck in git: before the branch exists, or halfway through the checkout."""
    reached = project.root / "reached"
    stall = f"[ -e {reached} ] || {{ touch {reached}; exec tail -f /dev/null; }}"
    project.write(".gitattributes", "test_calc.py filter=slow\n")
    project.commit_all()
    if moment == "checkout":
        project.git("config", "filter.slow.smudge", f"{stall}; cat")
    else:
        project.write(f".git/hooks/{moment}", f"#!/bin/sh\n{stall}\n").chmod(0o755)
    maker = project.start("run", "Fix add()", "--worktree", start_new_session=True)
    until(reached.exists, "git to be making the worktree")
    return maker


@pytest.mark.parametrize("moment", ["reference-transaction", "checkout", "post-checkout"])
def test_a_kill_while_a_worktree_is_made_leaves_nothing_after_the_next_command(project, moment):
    maker, records = held_while_making(project, moment), project.home.state / "worktrees"
    try:
        project.shell("list")
        assert list(records.glob("*.json")), "a worktree that is still being made is left alone"
    finally:
        os.killpg(maker.pid, signal.SIGKILL)
        maker.wait()
    project.shell("status")
    assert (git(project.folder, "branch"), list(records.iterdir())) == ("* main", [])
    assert len(git(project.folder, "worktree", "list").splitlines()) == 1
    assert not list((project.folder / ".git").rglob("*.lock"))


async def test_the_limit_covers_all_folders_and_spares_unmerged_goals(project, loop, in_worktree):
    project.configure(checkpoint_megabytes=2)
    project.commit_all()
    unmerged = await in_worktree(large_file(project, 0))
    removed = []
    for seed in (1, 2, 3):
        removed.append((await in_worktree(large_file(project, seed)))["id"])
        await removal(loop, removed[-1])
        assert checkpoints_size(project) <= 2 * MEGABYTE
    for goal in (unmerged["id"], removed[-1]):
        assert "large-" in (await loop.do("diff", f"--goal {goal}")).text


async def test_a_purge_covers_removed_worktrees_and_no_others(project, loop, in_worktree):
    project.commit_all()
    removed, present = await in_worktree(large_file(project, 0)), await in_worktree()
    await removal(loop, removed["id"])
    await loop.do("clear", "--purge")
    history = (await loop.do("history")).text
    assert removed["id"] not in history and present["id"] in history
    assert checkpoints_size(project) < MEGABYTE / 2
    assert "+    return a + b" in (await loop.do("diff", f"--goal {present['id']}")).text


@pytest.mark.parametrize("folder", ["build", "web/dist", "target"])
async def test_a_users_file_in_a_build_folder_is_named_and_kept(project, loop, in_worktree, folder):
    write_files(project.folder, {".gitignore": f"{folder}/\n", "Cargo.toml": ""})
    project.commit_all()
    old = project.root / "old.csv"
    old.write_text("older than the worktree")
    build = f"mkdir -p {folder}/deep && date > {folder}/app.o && date > {folder}/deep/lib.o"
    done = await in_worktree(write("calc.py", FIXED), checks=(build,))
    built = Path(done["folder"], folder)
    write_files(built, {"deep/notes.txt": "mine"})
    old.rename(built / "old.csv")
    await loop.do("merge")  # its checks run after the user's files were written
    said = await removal(loop, done["id"])
    kept = Path(f"{done['folder']}-kept", folder)
    assert f"{folder}/deep/notes.txt" in said and f"{folder}/old.csv" in said
    assert sorted(path.name for path in kept.rglob("*.*")) == ["notes.txt", "old.csv"]
