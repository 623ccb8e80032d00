"""Snapshots as trees that can be read and exported."""

import pytest

from goalward.checkpoints.contents.entry import MAX_STORED
from goalward.checkpoints.records.tracker import START
from goalward.goal.errors import GoalwardError
from tests.support.workspaces import tree, write


def test_every_tree_can_be_exported_whoever_changed_it_since(folder, fill, begin, tmp_path):
    fill({"a": "0\n", "d/gone": b"\0\xff", "run.sh": "true"})
    (folder / "run.sh").chmod(0o755)
    (folder / "link").symlink_to("a")
    run, states = begin(), {START: tree(folder)}
    run.turn({"a": "1\n", "d/gone": None, "e/new": "1"})
    states[run.last.after] = tree(folder)
    write(folder, {"a": "1\nmine\n"})
    run.rollback()
    states[run.ledger.tree()] = tree(folder)

    assert len(states) == 3
    for name, files in states.items():
        assert run.reopen().export(tmp_path / name, name) == []
        assert tree(tmp_path / name) == files
        assert run.ledger.read(["a", "link", "absent"], name) == {"a": files["a"][1]}
    with pytest.raises(GoalwardError, match="No checkpoint"):
        run.ledger.export(tmp_path / "other", "f" * 32)


def test_an_export_has_no_ignored_file_and_names_a_large_one_that_has_changed(folder, begin, tmp_path):
    big = bytes(MAX_STORED + 1)
    write(folder, {".gitignore": ".env\n", ".env": "SECRET", "same": big, "changed": big})
    run = begin(patterns=["!.env"])
    run.turn({"changed": big + b"x"})

    assert run.ledger.export(tmp_path / "out", START) == ["changed"]
    assert sorted(tree(tmp_path / "out")) == [".gitignore", "same"]
    assert run.ledger.read([".env"]) == {}


def test_a_workspace_has_moved_on_only_while_it_differs(folder, fill, begin):
    fill({"a": "0"})
    run = begin()
    run.turn({"a": "1"})
    proven = run.last.after
    write(folder, {"a": "2", "b": "2"})
    assert run.ledger.moved_since(proven) == ["a", "b"]
    run.turn({"b": None})
    write(folder, {"a": "1"})

    assert run.ledger.moved_since(proven) == []
