"""Whatever is done to a tree, rollback brings it back byte for byte and leaves the repository alone."""

import os
import random
import shutil

import pytest

from tests.support.workspaces import commit, git, repository, tree, write

NAMES = ["a", "b.txt", "c d", "é", "[e]*", "f\ng", os.fsdecode(b"\xfe")]
CONTENTS = [b"", b"one\n", b"one\r\ntwo\r\n", b"no end", b"\0\xff", b"$Id$\n"]


def remove(path):
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def free_path(folder, dice):
    path = folder
    for _ in range(dice.randrange(3)):
        path /= dice.choice(NAMES)
        if path.is_symlink() or not path.is_dir():
            remove(path)
            path.mkdir()
    path /= dice.choice(NAMES)
    remove(path)
    return path


def mutate(folder, dice):
    action = dice.choice(["write", "write", "edit", "delete", "rename", "mode", "link", "folder"])
    target = free_path(folder, dice) if action in ("write", "rename", "link", "folder") else None
    old = folder / dice.choice(sorted(tree(folder)) or ["nothing"])
    if action == "write":
        target.write_bytes(dice.choice(CONTENTS) + dice.randbytes(dice.randrange(2)))
    elif action == "link":
        target.symlink_to(dice.choice([*NAMES, "..", "."]))
    elif action == "folder":
        target.mkdir()
    elif action == "delete":
        remove(old)
    elif action == "rename" and os.path.lexists(old) and not target.is_relative_to(old):
        old.rename(target)
    elif action == "mode" and not old.is_symlink() and old.exists():
        old.chmod(dice.choice([0o700, 0o750, 0o755] if old.is_dir() else [0o600, 0o644, 0o664, 0o755]))
    elif action == "edit" and not old.is_symlink() and old.is_file():
        status = old.stat()
        old.write_bytes(dice.randbytes(status.st_size))
        os.utime(old, ns=(status.st_atime_ns, status.st_mtime_ns))


@pytest.mark.parametrize("seed", range(16))
def test_rollback_restores_every_turn(folder, begin, seed):
    dice = random.Random(seed)
    for _ in range(30):
        mutate(folder, dice)
    if seed % 4:
        repository(folder)
        git(folder, "config", "core.autocrlf", "true")
        commit(folder, {"stashed": "1"})
        write(folder, {"stashed": "2"})
        git(folder, "stash")
        mutate(folder, dice)
        git(folder, "add", "-A")
        mutate(folder, dice)
    git_dir = tree(folder / ".git") if seed % 4 else None
    run = begin()
    states = [tree(folder)]
    for _ in range(4):
        with run.attempt():
            for _ in range(dice.randrange(1, 9)):
                mutate(folder, dice)
        states.append(tree(folder))
        if dice.random() < 0.5:
            run.reopen()

    order = [*dice.sample(range(1, 4), 3), 0]
    for turn in order:
        assert run.rollback(turn).left == {}
        assert tree(folder) == states[turn]
    assert run.changed() == {}
    run.undo()
    assert tree(folder) == states[order[-2]]
    assert git_dir is None or tree(folder / ".git") == git_dir
