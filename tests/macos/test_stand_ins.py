"""What is documented of macOS, played by stand-ins on Linux."""

import fcntl
import os
import subprocess
import sys
import time
import unicodedata
from pathlib import Path
from types import SimpleNamespace

import pytest

from goalward.agents.ahp.session import folders_of
from goalward.goal.evidence import ProcessId
from goalward.lsp.folders import path_of
from goalward.processes import sessions, tree
from goalward.workspace.paths import pattern, spelling
from tests.support.children import written_pid
from tests.support.processes import running
from tests.support.scripted_agent import hang, shell
from tests.support.waiting import until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins are for Linux")

MACOS = SimpleNamespace(platform="darwin")
# On macOS, the environment of a program such as /bin/sleep reads as empty.
ORPHAN = "env -i sleep 600 >/dev/null 2>&1 & echo $! > ../orphan"


def folded(name):
    return unicodedata.normalize("NFD", name).casefold()


@pytest.fixture
def apfs(monkeypatch):
    """A folder opens by any spelling of its name, and `F_GETPATH` gives the one on disk."""

    def open_folder(path, flags):
        found = Path("/")
        for name in path.parts[1:]:
            found /= next((each.name for each in found.iterdir() if folded(each.name) == folded(name)), name)
        return os.open(found, flags)

    def get_path(descriptor, command, buffer):
        assert command == fcntl.F_GETPATH
        return bytes(Path(f"/proc/self/fd/{descriptor}").readlink()).ljust(len(buffer), b"\0")

    monkeypatch.setattr(spelling, "sys", MACOS)
    monkeypatch.setattr(spelling, "os", SimpleNamespace(**vars(os) | {"open": open_folder}))
    monkeypatch.setattr(fcntl, "fcntl", get_path)
    monkeypatch.setattr(fcntl, "F_GETPATH", 50, raising=False)


@pytest.mark.parametrize("spelt", ["Café", "CAFÉ", "cafe\u0301"])
def test_a_folder_has_one_name_however_an_editor_or_a_chat_spells_it(apfs, tmp_path, spelt):
    (folder := tmp_path.resolve() / "Café").mkdir()
    (folder / "a.py").touch()
    uri = (tmp_path / spelt).as_uri()
    assert path_of(uri) == folder
    assert folders_of({"workingDirectories": [uri]}) == [folder]
    assert [path_of(f"{uri}/{name}") for name in ("a.py", "new/b.py")] == [
        folder / "a.py",
        folder / "new/b.py",
    ]


def test_a_boundary_covers_any_spelling(monkeypatch):
    monkeypatch.setattr(pattern, "sys", MACOS)
    assert pattern.PathPattern.of("Café/*.PY").covers("CAFE\u0301/a.py")
    assert not pattern.PathPattern.of("Café/*.PY").covers("cafe/a.py")


async def test_an_orphan_that_shows_no_environment_is_listed_and_ends_with_the_goal(project, loop):
    project.agent.play([shell(ORPHAN), "Started it."])
    assert (await loop.run("Tidy up"))["status"] == "done"
    orphan = written_pid(project.root / "orphan")
    assert f"pid {orphan}" in project.judge.requests[0].text
    assert not running(orphan)


def test_it_also_ends_with_a_killed_owner(project):
    project.agent.play([shell(ORPHAN), hang()])
    owner = project.start("run", "Tidy up")
    until(lambda: project.agent.holding("hang"))
    orphan = written_pid(project.root / "orphan")
    assert running(orphan)
    owner.kill()
    until(lambda: not running(orphan), "the sweep")


def test_a_session_whose_number_has_passed_to_another_program_is_left_alone():
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as stranger:
        sessions.remember("goal", ProcessId(stranger.pid, time.time() - 60))
        tree.sweep("goal")
        assert stranger.poll() is None
        assert not sessions.leaders("goal")
