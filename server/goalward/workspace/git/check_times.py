"""When Goalward's own commands ran in a goal's worktree.

Checkpoints do not watch ignored folders. These times tell what the setup and the checks have built
there, which may be deleted with the worktree, from what the user has put there.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from goalward.workspace.git.repository import Repository, read_text

_LOG = "goalward-check-times"


def begin_log(top: Path) -> None:
    """Only a worktree that has a log gets entries. It is in the git folder, so it goes with the worktree."""
    if repository := Repository.at(top):
        (repository.git_dir / _LOG).touch()


@contextmanager
def logged(folder: Path) -> Iterator[None]:
    began = time.time()
    try:
        yield
    finally:
        repository = Repository.around(folder)
        if repository and (log := repository.git_dir / _LOG).exists():
            with suppress(OSError), log.open("a") as file:
                file.write(f"{began} {time.time()}\n")


def check_times(top: Path) -> list[tuple[float, float]]:
    repository, times = Repository.at(top), []
    for line in read_text(repository.git_dir / _LOG).splitlines() if repository else ():
        with suppress(ValueError):  # cut short by a full disk
            began, ended = map(float, line.split())
            times.append((began, ended))
    return times
