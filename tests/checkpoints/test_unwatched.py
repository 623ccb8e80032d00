"""Moves out of ignored places and of large files: nothing is lost, and ignored content stays unseen."""

import subprocess

import pytest

from goalward.checkpoints.contents.entry import MAX_STORED
from goalward.checkpoints.restoring.undoing import STRANDED
from tests.support.workspaces import let_the_clock_tick, repository, tree, write

FILES = {
    ".gitignore": "/.env\n/data/\n*.key\n/build/\n",
    ".env": "SECRET=1\n",
    "data/rows.csv": "SECRET,1\n",
    "build/old.o": "old",
    "config": "0\n",
}


def turn_of(run, command, **ending):
    let_the_clock_tick(run.state)
    with run.attempt(command=command, **ending):
        subprocess.run(command, shell=True, cwd=run.folder, check=True)


@pytest.mark.parametrize("patterns", [(), ("!.env",)])
@pytest.mark.parametrize(
    "command",
    [
        "mv .env .env.local",
        "mv .env .env.local && echo MORE=1 >> .env.local",
        "mv .env settings.ini",
        "mv .env config",
        "cp .env copied",
        "mkdir app && mv data app/data",
        "mv data fixtures",
        "mkdir app && cp -r data app/",
        "tar cf data.tar data && rm -r data",
        "tar cf backup.tar data && rm -r data",
        "mv data/rows.csv rows.csv",
        "cp .env settings.ini && rm .env",
    ],
)
def test_ignored_content_reaches_no_diff_and_survives_a_rollback(folder, fill, begin, command, patterns):
    fill(FILES)
    run = begin(patterns=patterns)
    turn_of(run, command)
    turn_of(run, "for name in .env.local copied; do [ ! -e $name ] || mv $name moved-again; done")

    assert run.changed()
    assert "SECRET" not in run.ledger.diff() + run.ledger.diff(everyone=True)
    assert not any(b"SECRET=" in text for text in run.ledger.read(run.ledger.paths()).values())
    run.rollback()
    left = b"".join(content for _, content in tree(folder).values() if content)
    assert b"SECRET=1" in left
    assert b"SECRET,1" in left


@pytest.mark.parametrize(
    "command", ["gzip big.csv", "mv big.csv other.csv", "tar czf big.tgz big.csv; rm big.csv"]
)
def test_what_a_large_file_became_is_left(folder, begin, command):
    write(folder, {"big.csv": bytes(MAX_STORED + 1)})
    run = begin()
    turn_of(run, command)
    before = tree(folder)

    assert len(run.rollback().left) == 2
    assert tree(folder) == before


def test_new_source_is_shown_and_undone_although_something_ignored_went(folder, fill, begin):
    fill(FILES)
    run = begin()
    turn_of(
        run, "rm -r build; echo new > build.sh; mkdir build; cp build.sh build/; mv config renamed; rm .env"
    )

    assert run.changed_lines() == ["+new", "-0", "+0"]
    assert run.rollback().changed == ("build.sh", "config", "renamed")


def test_what_a_moved_folder_took_along_is_listed(folder, begin):
    repository(folder, FILES | {"api/app.py": "0\n", "api/tls.key": "SECRET"})
    repository(folder / "api/lib", {"a": "0"})
    run = begin()
    turn_of(run, "mv api server")

    assert run.rollback().left == {"server/lib/.git": STRANDED, "server/tls.key": STRANDED}
    assert sorted(tree(folder / "api")) == ["app.py", "lib", "lib/a"]
    assert (folder / "server/tls.key").read_text() == "SECRET"


def test_a_copy_is_left_because_its_original_may_go_later(folder, fill, begin):
    fill(FILES)
    run = begin()
    turn_of(run, "cp .env settings.ini")
    turn_of(run, "rm .env")

    assert list(run.rollback().left) == ["settings.ini"]


def test_removing_a_build_product_hides_no_source_of_that_name(folder, fill, begin):
    fill({".gitignore": "/main\n", "main": "built", "main.c": "old\n"})
    run = begin()
    turn_of(run, "rm main; echo new > main.c; echo more > main.h")

    assert run.changed_lines() == ["-old", "+new", "+more"]
    assert run.rollback().changed == ("main.c", "main.h")
