"""What the user has decided for one folder. It is kept with the state, where no repository can write it."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from filelock import FileLock
from msgspec import Struct, to_builtins

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace


class FolderNotes(Struct, frozen=True):
    checks: tuple[str, ...] = ()  # for goals that have none
    # the team file's content when it was trusted, or if it is not trusted yet, when it was first used
    team_file: str | None = None
    trusted: bool = False
    set_up: str | None = None  # identifies the checkout and the setup commands that last succeeded
    set_up_during: tuple[tuple[float, float], ...] = ()  # when the latest setups began and ended


def read_notes(state: Path, folder: Path) -> FolderNotes:
    """If the notes cannot be read, the folder counts as not trusted."""
    try:
        stored = json.loads(_file(state, folder).read_text(encoding="utf-8"))
        checks, spans = tuple(stored["checks"]), tuple((a, b) for a, b in stored.get("set_up_during", ()))
        return FolderNotes(checks, stored["team_file"], stored["trusted"], stored["set_up"], spans)
    except (OSError, ValueError, LookupError, TypeError):
        return FolderNotes()


def update_notes(state: Path, folder: Path, **changes: Any) -> None:
    file = _file(state, folder)
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(file.with_suffix(".lock")):
            notes = replace(read_notes(state, folder), **changes)
            file.with_suffix(".new").write_text(json.dumps(to_builtins(notes)), encoding="utf-8")
            file.with_suffix(".new").replace(file)
    except OSError as error:
        raise GoalwardError(f"Cannot write {file}: {error.strerror}.") from None


def forget_notes(state: Path, folder: Path) -> None:
    for suffix in (".json", ".lock"):
        _file(state, folder).with_suffix(suffix).unlink(missing_ok=True)


def _file(state: Path, folder: Path) -> Path:
    return state / "projects" / f"{hashlib.sha256(os.fsencode(folder)).hexdigest()[:32]}.json"
