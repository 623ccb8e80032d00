import json
import os
import shutil
from pathlib import Path

import pytest

from goalward.checkpoints.contents.entry import MAX_STORED
from goalward.checkpoints.disk.writing import IN_THE_WAY, NO_COPY, NOT_EMPTY
from goalward.checkpoints.records.labels import LABELS
from goalward.checkpoints.restoring.undoing import ENTANGLED, LEFT_OUT, UNSAVED
from goalward.goal.errors import GoalwardError
from goalward.workspace.paths.boundary import Boundary
from tests.support.workspaces import outcome, tree, write

IDLE = LABELS["idle"].text


def test_a_write_outside_the_boundary_is_reverted_to_the_exact_bytes_and_mode(folder, fill, begin):
    fill({"src/a.py": "a\n", "deploy/key": b"one\r\n\xff\0"})
    (folder / "deploy/key").chmod(0o640)
    before = tree(folder / "deploy")
    run = begin(patterns=["src"])
    with run.attempt():
        write(folder, {"src/a.py": "b\n", "deploy/key": "two", "deploy/new/file": "x"})
        (folder / "deploy/key").chmod(0o666)
    violations = Boundary(folder, ["src"]).violations(run.last.files)

    assert outcome(run.revert(violations)) == (("deploy/key", "deploy/new/file"), {})
    assert tree(folder / "deploy") == before
    assert run.changed() == {"src/a.py": "modified"}
    assert run.turn({}) == {}


def test_rollback_goes_back_and_forward_and_each_can_be_undone(folder, fill, begin):
    fill({"a": "0\n"})
    run = begin()
    states = [tree(folder)]
    for files in ({"a": "1\n", "d/b": "1\n"}, {"a": "2\n", "d/b": None}, {"a": None, "c": "3\n"}):
        run.turn(files)
        states.append(tree(folder))
    for turn in (1, 0, 2):
        assert run.rollback(turn).left == {}
        assert tree(folder) == states[turn]
    assert run.changed_lines() == ["-0", "+2"]
    for turn in (0, 1, 3):
        run.reopen().undo_restore(unsaved=())
        assert tree(folder) == states[turn]
    with pytest.raises(GoalwardError, match="no rollback or revert to undo"):
        run.undo()


def test_turns_after_a_rollback_build_on_it(folder, fill, begin):
    fill({"a": "0\n"})
    run = begin()
    run.turn({"a": "1\n"})
    run.rollback()
    run.turn({"b": "2\n"})
    after_two = tree(folder)
    run.turn({"c": "3\n"})

    assert run.rollback(2).changed == ("c",)
    assert tree(folder) == after_two
    assert run.changed(1) == {"a": "modified"}


def test_going_back_to_a_turn_does_not_bring_back_what_was_reverted_in_it(folder, fill, begin):
    fill({"a": "0\n"})
    run = begin()
    run.turn({"a": "1\n", "stray": "x"})
    run.revert(["stray"])
    run.turn({"a": "2\n"})

    assert outcome(run.rollback(1)) == (("a",), {})


def test_files_that_the_user_edited_or_has_unsaved_are_left_and_listed(folder, fill, begin):
    fill({"edited": "0\n", "between": "0\n", "open": "0\n", "free": "0\n"})
    run = begin()
    run.turn(dict.fromkeys(["edited", "between", "open", "free"], "1\n"))
    write(folder, {"between": "1\nmine\n"})
    run.turn({"between": "2\nmine\n"})
    write(folder, {"edited": "mine\n"})

    result = run.rollback(unsaved=[str(folder / "open")])

    assert outcome(result) == (("between", "free"), {"edited": ENTANGLED, "open": UNSAVED})
    assert [(folder / name).read_text() for name in result.left] == ["mine\n", "1\n"]
    assert (folder / "between").read_text() == "0\nmine\n"


def test_undo_spares_later_edits_and_can_be_finished_once_a_buffer_is_closed(folder, fill, begin):
    fill({"a": "0", "b": "0"})
    run = begin()
    run.turn({"a": "1", "b": "1"})
    run.rollback()
    write(folder, {"a": "mine"})

    first, second = run.undo(unsaved=["b"]), run.undo()
    assert (first.changed, first.left["b"], second.changed) == ((), UNSAVED, ("b",))
    why, _, spare = second.left["a"].partition("; the earlier version is in ")
    assert (why, Path(spare).read_text(), (folder / "a").read_text()) == (ENTANGLED, "1", "mine")


def test_a_restore_during_an_attempt_is_not_taken_for_the_agents_work(folder, fill, begin):
    fill({"a": "0"})
    run = begin()
    run.turn({"a": "1"})
    with run.attempt():
        write(folder, {"b": "2"})
        run.ledger.revert(["a"], unsaved=())

    assert run.changed(2) == run.changed() == {"b": "added"}


def test_files_folders_and_links_that_swapped_places_come_back(folder, fill, begin, tmp_path):
    fill({"file": "f", "folder/deep/x": "x", "linked/y": "y", "plain": "p"})
    write(tmp_path, {"outside/y": "theirs"})
    run = begin()
    before, outside = tree(folder), tree(tmp_path / "outside")
    with run.attempt():
        shutil.rmtree(folder / "folder")
        shutil.rmtree(folder / "linked")
        write(folder, {"file": None, "file/inner": "i", "folder": "now a file", "plain": None})
        (folder / "linked").symlink_to(tmp_path / "outside")
        (folder / "plain").symlink_to(tmp_path / "outside/y")
    after = tree(folder)

    assert run.rollback().left == {}
    assert (tree(folder), tree(tmp_path / "outside")) == (before, outside)
    assert run.undo().left == {}
    assert tree(folder) == after


def test_nothing_is_written_through_a_link_that_the_user_made(folder, fill, begin, tmp_path):
    fill({"d/a": "0"})
    run = begin()
    run.turn({"d/a": None})
    (tmp_path / "outside").mkdir()
    (folder / "d").rmdir()
    (folder / "d").symlink_to(tmp_path / "outside")

    assert outcome(run.rollback()) == ((), {"d": IDLE, "d/a": IN_THE_WAY})
    assert tree(tmp_path / "outside") == {}


def test_a_folder_of_the_agents_stays_if_the_user_put_something_in_it(folder, fill, begin):
    fill({"was": "file"})
    run = begin()
    run.turn({"was": None, "was/a": "1", "new/a": "1", "pkg/a.py": "1", "pkg/__pycache__/a.pyc": "1"})
    write(folder, {"was/mine": "m", "new/mine": "m"})

    assert outcome(run.rollback()) == (
        ("new/a", "pkg/a.py", "was/a"),
        {"new/mine": IDLE, "was": NOT_EMPTY, "was/mine": IDLE},
    )
    assert sorted(tree(folder)) == ["new", "new/mine", "was", "was/mine"]


def test_what_the_agent_made_read_only_is_restored(folder, fill, begin):
    fill({"d/a": "0"})
    before = tree(folder)
    run = begin()
    with run.attempt():
        write(folder, {"d/a": "1", "d/new": "1"})
        for path in ("d/a", "d"):
            (folder / path).chmod(0o555)

    assert outcome(run.rollback()) == (("d/a", "d/new"), {})
    assert tree(folder) == before


def test_a_large_file_is_compared_but_never_overwritten(folder, fill, begin):
    big = bytes(MAX_STORED + 1)
    fill({"big": big, "same": big, "grown": "small"})
    run = begin()
    run.turn({"big": big[:-1] + b"x", "same": big, "grown": big})

    assert [(file.path, file.added) for file in run.last.files] == [("big", 0), ("grown", 0)]
    assert run.ledger.diff().count("over 10 MB") == 2
    assert run.ledger.versions(["big", "grown"].__contains__) == {}
    assert outcome(run.rollback()) == ((), {"big": NO_COPY, "grown": NO_COPY})


def test_any_file_name_is_reported_safely_and_restored(folder, fill, begin):
    names = [
        "a b",
        "two\nlines",
        "[x]*?",
        "-rf",
        ":(top)",
        'q"\\',
        "отчёт/表.txt",
        os.fsdecode(b"d\xff/\xe9"),
    ]
    fill(dict.fromkeys(names, "old\n"))
    before = tree(folder)
    run = begin()
    changed = run.turn(dict.fromkeys(names, "new\n"))

    assert set(changed) == {*names[:-1], r"d\xff/\xe9"}
    assert run.ledger.versions(list(changed).__contains__) == dict.fromkeys(changed, (b"old\n", b"new\n"))
    assert '--- "a/two\\nlines"\n' in run.ledger.diff()
    result = run.reopen().revert(list(changed), unsaved=())
    assert json.dumps([changed, run.ledger.diff(1), result.changed], ensure_ascii=False).encode()
    assert tree(folder) == before


def test_a_dry_run_tells_what_the_rollback_then_does_and_files_can_be_left_out(folder, fill, begin):
    fill({"a": "0"})
    run = begin()
    run.turn({"a": "1", "made": "1", "found.csv": "1", "data/x": "1", "data/y": "1"}, edited=["a", "made"])
    before = tree(folder)

    plan = run.rollback(keep=["data"], dry_run=True)
    assert tree(folder) == before
    assert (plan.restored, plan.left) == (
        {"a": "a tool call named it"},
        {"data/x": LEFT_OUT, "data/y": LEFT_OUT},
    )
    assert plan.deleted == {"found.csv": LABELS["in_turn"].text, "made": "a tool call named it"}
    with pytest.raises(GoalwardError, match="Nothing named dtaa"):
        run.rollback(keep=["dtaa"])
    assert run.rollback(keep=["data"]) == plan
    assert sorted(tree(folder)) == ["a", "data", "data/x", "data/y"]


def test_a_rollback_does_not_bring_back_what_was_reverted(folder, begin):
    write(folder, {"a": "1\n", "b": "1\n"})
    start = tree(folder)
    run = begin()
    run.turn({"a": "2\n"})
    run.begin("background")
    write(folder, {"b": "a job's\n", "log": "a job's\n"})
    run.revert(["b", "log"])
    run.rollback()

    assert tree(folder) == start


@pytest.mark.parametrize("last", ["1\n2\n3\n", "1\nagain\n3\n"])
def test_lines_of_the_users_that_the_agent_overwrote_come_back(folder, begin, last):
    write(folder, {"a": "1\n2\n3\n"})
    run = begin()
    run.turn({"a": "1\nagent\n3\n"})
    run.save("a", "1\nmine\n3\n")
    run.turn({"a": last})

    assert "only as far back" in run.rollback().restored["a"]
    assert (folder / "a").read_text() == "1\nmine\n3\n"


def test_the_plan_foresees_a_folder_that_cannot_become_a_file_again(folder, begin):
    write(folder, {"conf": "1\n"})
    run = begin()
    run.turn({"conf": None, "conf/base": "1\n"})
    write(folder, {"conf/mine": "mine\n"})
    plan = run.rollback(dry_run=True)

    assert "conf" in plan.left
    assert run.rollback() == plan


def test_an_undo_that_was_blocked_can_be_finished(folder, begin):
    run = begin()
    run.turn({"results/rows.csv": "1\n"})
    run.rollback()
    write(folder, {"results": "in the way\n"})
    assert "results/rows.csv" in run.undo().left
    write(folder, {"results": None})

    assert run.undo().changed == ("results/rows.csv",)


def test_what_an_undo_brings_back_keeps_its_author(folder, begin):
    run = begin()
    run.turn({"a": "1\n"}, edited=["a"])
    run.begin("checks")
    write(folder, {"report.xml": "1\n"})
    run.rollback()
    run.undo()

    assert run.authors() == {"a": "agent", "report.xml": "check"}


def test_a_line_that_a_rollback_spared_is_not_shown_as_the_goals_but_still_counts_as_evidence(folder, begin):
    write(folder, {"f": "one\ntwo\n"})
    run = begin()
    run.turn({"f": "one\nthe agent's\n"}, edited=["f"])
    run.begin("background")  # as when nobody watches a chat
    write(folder, {"f": "one\nthe agent's\nmine\n"})
    run.rollback()
    assert (folder / "f").read_text() == "one\ntwo\nmine\n"
    assert (run.changed_lines(), run.ledger.net_changes().files, run.changed()) == ([], (), {"f": "modified"})
    run.undo()
    assert run.changed_lines() == ["-two", "+the agent's", "+mine"]
