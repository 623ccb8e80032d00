"""The first snapshot takes contents from the user's repository only where they are exact."""

import shutil
import time

import pytest

from goalward.workspace.git import command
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


@pytest.mark.parametrize("workspace", ["", "sub"])
def test_tracked_but_ignored_files_count_in_a_repository_that_git_distrusts(
    folder, begin, monkeypatch, workspace
):
    commit(repository(folder, {"sub/kept.log": "0\n"}), {".gitignore": "*.log\n"})
    git(folder, "config", "filter.theirs.clean", "touch ran")
    write(folder, {".gitattributes": "* filter=theirs\n", "sub/other.log": "0\n"})
    distrust(monkeypatch)
    with pytest.raises(command.GitError, match="dubious ownership"):
        command.git(folder, "status")
    run = begin(folder / workspace)
    [changed] = run.turn({str(folder / "sub" / name): "1\n" for name in ("kept.log", "other.log")})
    assert changed.endswith("kept.log")
    run.rollback()
    assert (folder / "sub" / "kept.log").read_text() == "0\n"
    assert not list(folder.rglob("ran"))


@pytest.mark.parametrize("way", ["file", "pairs", "parameters"])
def test_a_folder_that_the_user_trusts_is_trusted(folder, tmp_path, monkeypatch, way):
    repository(folder, {"a": "0\n"})
    distrust(monkeypatch)
    write(tmp_path, {"settings": f"[safe]\ndirectory = {folder}\n"})
    ways = {
        "file": {"GLOBAL": tmp_path / "settings"},
        "pairs": {"COUNT": 2, "KEY_0": "a.b", "VALUE_0": "c", "KEY_1": "safe.directory", "VALUE_1": folder},
        "parameters": {"PARAMETERS": f"'a.b'='c' 'safe.directory'='{folder}'"},
    }
    for name, value in ways[way].items():
        monkeypatch.setenv(f"GIT_CONFIG_{name}", str(value))
    assert command.git(folder, "ls-files") == b"a\n"
    assert command.git(folder, "config", "--default=unset", "a.b") == b"unset\n"


def distrust(monkeypatch):
    """Git then acts as if another user owned every repository."""
    monkeypatch.setitem(command._READ_ONLY, "GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
