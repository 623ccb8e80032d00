from pathlib import Path

import pytest

from goalward.goal.errors import GoalwardError
from goalward.workspace.limits import check_workspace
from tests.support.workspaces import write


def test_home_root_and_a_missing_folder_are_refused(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "link").symlink_to(tmp_path)
    for folder, reason in (
        (tmp_path / "link", "home"),
        (Path("/"), "root"),
        (tmp_path / "no", "not a folder"),
    ):
        with pytest.raises(GoalwardError, match=f"is (your |the )?{reason}"):
            check_workspace(folder)


def test_only_unignored_files_count_towards_the_limit(tmp_path):
    write(tmp_path, {f"{top}/{number}": "" for top in ("src", "out", "node_modules") for number in range(9)})
    write(tmp_path, {".gitignore": "out/\n"})
    check_workspace(tmp_path, max_files=10)

    write(tmp_path, {"one more": ""})
    with pytest.raises(GoalwardError, match="over 10 files"):
        check_workspace(tmp_path, max_files=10)


def test_git_must_be_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(GoalwardError, match="Install git"):
        check_workspace(tmp_path)
