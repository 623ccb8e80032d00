"""`verify` in checkouts that are shallow, filtered or nested, and what it says that it left out."""

import os

import pytest

from goalward.assess.git_subject import GitSubject, branch_point
from goalward.goal.errors import GoalwardError
from tests.assess.samples import SAMPLES, UNITTEST, verify
from tests.support.workspaces import commit, git, repository, write

SHIP = SAMPLES["unittest"]


def test_a_shallow_clone_without_the_branch_point_is_refused(tmp_path):
    origin, clone = tmp_path / "origin", tmp_path / "clone"
    SHIP.start(origin)
    start = branch_point(origin, "HEAD")
    git(origin, "branch", "work")
    commit(origin, {"a": ""})
    git(origin, "checkout", "-q", "work")
    commit(origin, {"b": ""})
    git(tmp_path, "clone", "-q", "--depth=1", origin.as_uri(), "clone")
    git(clone, "fetch", "-q", "--depth=1", "origin", "main:refs/remotes/origin/main")
    with pytest.raises(GoalwardError, match="git fetch --unshallow"):
        branch_point(clone, "origin/main")
    git(clone, "fetch", "-q", "--unshallow")
    assert branch_point(clone, "origin/main") == start


def test_files_are_compared_and_restored_through_filters(tmp_path):
    repository(tmp_path)
    git(tmp_path, "config", "filter.coded.clean", "grep -v output | tr a-y b-z")
    git(tmp_path, "config", "filter.coded.smudge", "tr b-z a-y")
    files = {"same.csv": "one\noutput\n", "changed.csv": "two\n", "gone.csv": "three\n"}
    commit(
        tmp_path, {".gitattributes": "/api/*.csv filter=coded"} | {f"api/{k}": v for k, v in files.items()}
    )
    folder = tmp_path / "api"
    os.utime(folder / "same.csv", (1, 1))
    write(folder, {"changed.csv": "four\n"})
    (folder / "gone.csv").unlink()
    assert GitSubject(folder, "HEAD").changes == {
        "changed.csv": (b"two\n", b"four\n"),
        "gone.csv": (b"three\n", None),
    }


def test_a_pointer_never_stands_for_the_old_content(tmp_path):
    pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:{}\nsize 4\n".format
    SHIP.start(tmp_path, {"a.csv": pointer("a" * 64)})
    write(tmp_path, {"a.csv": pointer("b" * 64)})
    assert list(GitSubject(tmp_path, "HEAD").changes) == ["a.csv"]
    write(tmp_path, {"a.csv": "1,2\n"})
    with pytest.raises(GoalwardError, match="git lfs fetch"):
        assert GitSubject(tmp_path, "HEAD").changes


def test_slips_in_the_goal_and_changes_outside_the_folder_are_named(empty):
    SHIP.start(empty.folder, {"api/a.py": "", "same.py": "", "old.py": "a"})
    commit(empty.folder, {"old.py": "b"})
    write(empty.folder, {"new.py": "", "api/a.py": "a = 1"})
    os.utime(empty.folder / "same.py", (1, 1))
    words = ("verify", "--base", "HEAD~", "Fix add\nchek: pytest -q")
    slip, outside = empty.shell(*words, "--json", cwd=empty.folder / "api").status["warnings"]
    assert "Line 2" in slip and "not assessed: new.py, old.py." in outside
    out = empty.shell(*words).out
    assert slip in out and "not assessed" not in out


def test_a_changed_submodule_is_said_to_be_left_out(empty):
    SHIP.start(empty.folder / "lib", {"a.py": ""})
    SHIP.start(empty.folder)
    commit(empty.folder / "lib", {"a.py": "a = 1"})
    empty.write("test_ship.py", SHIP.fake_fix()["test_ship.py"])
    status = verify(empty, "--check", UNITTEST).status
    assert status["warnings"] == ["Changes in submodules were not assessed: lib."]
    assert "no source did" not in str(status["proof_facts"])


def test_any_line_of_a_check_on_the_command_line_can_fail_it(empty):
    SHIP.start(empty.folder)
    for goal in ((), ("Fix it",)):
        assert verify(empty, "--check", "false && true\ntrue", *goal).code == 1


@pytest.mark.parametrize("was", ["a link", "too large to read"])
def test_an_old_file_is_never_replaced_by_a_stand_in(empty, was):
    source = SHIP.files()["ship.py"]
    if was == "a link":
        write(empty.folder, {"fees.py": source})
        (empty.folder / "ship.py").symlink_to("fees.py")
    else:
        write(empty.folder, {"ship.py": source + "#" * 11 * 1024 * 1024})
    SHIP.start(empty.folder, {"test_ship.py": SHIP.files()["test_ship.py"]})
    write(empty.folder, {"ship.py": None})
    write(empty.folder, SHIP.fake_fix())
    assert verify(empty, "--check", UNITTEST).status["proof"] == "checked"


def partial_clone(project, change, *options):
    origin = project.root / "origin"
    SHIP.start(origin, SHIP.files() | {"other/a.py": ""})
    git(origin, "config", "uploadpack.allowFilter", "true")
    commit(origin, change)
    git(project.root, "clone", "-q", "--filter=blob:none", *options, origin.as_uri(), str(project.folder))
    return origin


@pytest.mark.parametrize("reachable", [True, False])
def test_a_partial_clone_never_takes_a_blob_that_it_lacks_for_no_file(empty, reachable):
    origin = partial_clone(empty, {"test_ship.py": None})
    if not reachable:
        origin.rename(empty.root / "gone")

    done = empty.shell("verify", "--base", "HEAD~", "--static")

    assert done.code == (5 if reachable else 2)
    assert "was deleted" in done.out if reachable else "partial clone" in done.err


def test_a_file_outside_a_sparse_checkout_is_not_deleted(empty):
    partial_clone(empty, {"other/a.py": "a = 1", "other/test_a.py": SHIP.files()["test_ship.py"]}, "--sparse")

    assert GitSubject(empty.folder, "HEAD~").changes["other/a.py"] == (b"", b"a = 1")
    assert empty.shell("verify", "--base", "HEAD~", "--static").code == 0
