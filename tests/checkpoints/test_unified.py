import shutil

import pytest

from tests.support.workspaces import git, tree, write


def test_git_can_apply_the_diff(folder, begin, tmp_path):
    write(folder, {"a b": "1\n2\n", "gone": "x\n", "tool": "x", "я": "diff --git a/000000000 b\n"})
    copy = shutil.copytree(folder, tmp_path / "copy")
    run = begin()
    with run.attempt():
        write(folder, {"a b": "1\n3", "gone": None, "d/new": "n\n", "empty": "", "я": "@@ -1 +1 @@\n"})
        (folder / "tool").chmod(0o755)
        (folder / "link").symlink_to("tool")
    write(tmp_path, {"patch": run.ledger.diff()})
    git(copy, "apply", tmp_path / "patch")

    assert tree(copy) == tree(folder)


def test_a_binary_file_is_named_but_not_shown(begin):
    run = begin()
    run.turn({"image": b"\0PIXELS"})

    assert [(file.path, file.change, file.added) for file in run.last.files] == [("image", "added", 0)]
    assert run.ledger.diff().endswith("[binary file]\n")
    assert run.ledger.versions(["image", "other"].__contains__) == {"image": (None, b"\0PIXELS")}


def test_a_cut_diff_keeps_small_files_whole_and_both_ends_of_large_ones(begin):
    run = begin()
    long = "".join(f"строка {number}\n" for number in range(5000))
    run.turn({"a": long, "b": "表" * 50_000, "c": "small\n", "d": long})
    diff = run.ledger.diff(limit=3001)

    assert 1000 < len(diff) <= 3001
    assert (diff.count("+строка 0\n"), diff.count("+строка 4999\n"), diff.count("bytes cut")) == (2, 2, 3)
    assert "+small\n" in diff
    assert "\ufffd" not in diff


@pytest.mark.parametrize("limit", [50, 2000])
def test_files_that_do_not_fit_are_counted(begin, limit):
    run = begin()
    run.turn({f"file{number}": f"{number}\n" for number in range(300)})
    diff = run.ledger.diff(limit=limit)

    assert len(diff) <= limit
    assert diff.endswith(f"[… {300 - diff.count('diff --git')} more files cut …]\n")
