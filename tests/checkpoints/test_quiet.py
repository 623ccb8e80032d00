"""The snapshot before a turn passes over folders in which nothing was reported."""

import sys
import time

import pytest

from goalward.checkpoints.disk.quiet import QuietFolders
from tests.support.waiting import until
from tests.support.workspaces import write

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux's events are followed")

FILES = {"a/b/c/file": "0\n", "d/file": "0\n"}


@pytest.fixture
def run(folder, begin):
    """After a turn, with files that are too old to be read again just for their times."""
    write(folder, FILES)
    run = begin()
    until(lambda: time.time() > (folder / "d/file").stat().st_ctime + 0.05, "the times to settle")
    run.turn({})
    yield run
    run.ledger.close()


def test_only_the_folders_with_events_are_scanned(folder):
    write(folder, FILES)
    watched = QuietFolders(folder)
    assert not watched.before_scan()
    for prefix in ("", "a/", "a/b/", "a/b/c/", "d/"):
        watched.entering(prefix)
    watched.after_scan()
    write(folder, {"a/b/new": ""})
    assert sorted(watched.before_scan()) == ["", "a/", "a/b/c/", "d/"]
    (folder / "a").rename(folder / "e")
    assert sorted(watched.before_scan()) == ["d/"]
    watched.close()


def test_an_edit_between_turns_is_the_users(folder, run):
    write(folder, {"a/b/c/file": "0\nmine\n"})
    run.turn({"a/b/c/file": "agent\n0\nmine\n"})
    run.rollback()
    assert (folder / "a/b/c/file").read_text() == "0\nmine\n"


def test_a_folder_that_is_replaced_by_its_like_is_scanned(folder, run):
    (folder / "a").rename(folder.parent / "away")
    write(folder, {"a/b/c/file": "mine\n"})
    run.turn({})
    write(folder, {"a/b/c/file": "mine again\n"})
    run.turn({})
    assert run.authors() == {"a/b/c/file": "user"}


def test_a_write_with_no_event_is_found_after_the_turn_and_counts_as_the_agents(folder, run):
    (folder.parent / "link").hardlink_to(folder / "d/file")
    (folder.parent / "link").write_text("unreported\n")
    assert run.turn({}) == {"d/file": "modified"}
