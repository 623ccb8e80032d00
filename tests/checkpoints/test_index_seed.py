"""The first snapshot takes contents from the user's repository only where they are exact."""

import shutil
import time

import pytest

from tests.support.waiting import until
from tests.support.workspaces import commit, git, repository, tree, write

FILES = {"sub/plain": "plain\n", "sub/crlf": "a\r\nb\r\n", "sub/filtered": "LOUD\n", "sub/assumed": "0\n"}


def settled():
    """Files written within the last tick of the clock are read rather than borrowed."""
    written = time.time()
    until(lambda: time.time() > written + 0.03)


@pytest.mark.parametrize("workspace", ["", "sub"])
@pytest.mark.parametrize("packed", [True, False])
def test_exact_bytes_come_back_even_with_the_repository_gone(folder, begin, workspace, packed):
    repository(folder)
    git(folder, "config", "core.autocrlf", "true")
    git(folder, "config", "core.splitIndex", "true")
    git(folder, "config", "filter.quiet.clean", "tr A-Z a-z")
    commit(folder, FILES | {".gitattributes": "filtered filter=quiet\n", "sub/dirty": "0\n"})
    git(folder, "update-index", "--assume-unchanged", "sub/assumed")
    write(folder, {"sub/assumed": "1\n", "sub/dirty": "1\n"})
    plain = git(folder, "rev-parse", "HEAD:sub/plain")
    if packed:
        git(folder, "gc", "-q")
    settled()
    before = tree(folder / "sub")
    run = begin(folder / workspace)
    with run.attempt():
        shutil.rmtree(folder / ".git")
        write(folder, dict.fromkeys([*FILES, "sub/dirty"]))

    assert not list(run.state.rglob(plain[2:])), "it was read instead of borrowed"
    assert run.rollback().left == {}
    assert tree(folder / "sub") == before


def test_the_users_gc_cannot_take_a_checkpoints_content(folder, begin):
    git(repository(folder, {"a": "only here\n"}), "gc", "-q")
    blob = git(folder, "rev-parse", "HEAD:a")
    settled()
    run = begin()
    with run.attempt():
        write(folder, {"a": "1"})
        git(folder, "commit", "-qa", "--amend", "-m", "Other")
        git(folder, "reflog", "expire", "--expire=now", "--all")
        git(folder, "gc", "-q", "--prune=now")

    assert git(folder, "cat-file", "-t", blob, check=False) == ""
    run.rollback()
    assert (folder / "a").read_text() == "only here\n"


def test_inherited_variables_hooks_and_filters_are_not_used(folder, begin, tmp_path, monkeypatch):
    repository(folder, {"a": "0\n", ".gitattributes": "* filter=spy diff=spy\n"})
    other = repository(tmp_path / "other", {"b": "0"})
    for setting in ("filter.spy.clean", "core.fsmonitor", "diff.spy.textconv", "diff.external"):
        git(folder, "config", setting, f"touch {tmp_path}/ran; cat")
    write(tmp_path, {"home/.gitconfig": "[color]\nui = always\n[diff]\nnoprefix = true\n"})
    write(folder, {".git/index.lock": ""})
    for name, path in (("DIR", ""), ("INDEX_FILE", "index"), ("OBJECT_DIRECTORY", "objects")):
        monkeypatch.setenv(f"GIT_{name}", str(other / ".git" / path))
    before = tree(other, skip=None), tree(folder / ".git")
    run = begin()
    run.turn({"a": "1\n"})

    assert run.changed_lines() == ["-0", "+1"]
    assert run.rollback().changed == ("a",)
    assert (tree(other, skip=None), tree(folder / ".git")) == before
    assert not (tmp_path / "ran").exists()


def test_a_damaged_repository_is_read_like_any_folder(folder, begin):
    write(repository(folder, {"a": "0\n"}), {".git/index": "nonsense"})
    run = begin()
    run.turn({"a": "1\n"})

    assert run.changed_lines() == ["-0", "+1"]
