import pytest

from tests.support.workspaces import Run, repository, write


@pytest.fixture(autouse=True)
def no_personal_git_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "work").mkdir()
    return tmp_path / "work"


@pytest.fixture
def begin(folder, tmp_path):
    return lambda at=folder, patterns=(), goal="goal": Run(at, tmp_path / "state", patterns, goal)


@pytest.fixture(params=["git", "plain"])
def fill(request, folder):
    return lambda files: (repository if request.param == "git" else write)(folder, files)
