"""One entry of a boundary: a path or glob, anchored at the workspace folder."""

import os
import re
import sys
import unicodedata
from pathlib import Path

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.workspace.paths.globs import has_wildcard, path_regex

_MOST_ALTERNATIVES = 256
_BRACES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")


class PathPattern(Struct, frozen=True):
    """Covers what it matches, and everything below that."""

    text: str
    stem: str  # the names before the first wildcard
    glob: re.Pattern[str]

    @classmethod
    def of(cls, text: str) -> "PathPattern":
        return cls(text, _split(text)[0], re.compile(path_regex(_comparable(text))))

    def covers(self, path: str) -> bool:
        # The pattern is tried literally first, since `app/[id]` is more often a folder's name than a
        # character set.
        subject = _comparable(path) + "/"
        return _is_within(subject, self.text) or self.glob.match(subject) is not None

    def passes_through(self, path: str) -> bool:
        """Whether the pattern spells out `path` as its own start."""
        return _is_within(_comparable(self.text) + "/", path)


def read_pattern(folder: Path, text: str) -> list[PathPattern]:
    """The pattern as written and with links resolved, less any reading that leads outside."""
    readings: dict[str, None] = {}
    for alternative in alternatives(text):
        stem, rest = _split(alternative)
        for base in (lexical_path(folder, stem), relative_path(folder, stem)):
            if base is not None:
                readings["/".join(filter(None, (base, rest)))] = None
    return [PathPattern.of(reading) for reading in readings]


def leads_outside(folder: Path, text: str) -> bool:
    parts = map(_split, alternatives(text))
    return any(relative_path(folder, stem) is None or ".." in rest.split("/") for stem, rest in parts)


def alternatives(text: str) -> list[str]:
    """The pattern without its `!`, once for each choice in braces such as `*.{ts,tsx}`."""
    start = os.path.expanduser(text.removeprefix("!").strip()).replace(os.sep, "/")  # noqa: PTH111
    found = [start]
    for alternative in found:
        if braces := _BRACES.search(alternative):
            head, tail = alternative[: braces.start()], alternative[braces.end() :]
            found += [head + choice + tail for choice in braces[1].split(",")]
        if len(found) > _MOST_ALTERNATIVES:
            raise GoalwardError(f"The boundary {text} has too many {{a,b}} choices. Use a wildcard.")
    return [alternative for alternative in found if not _BRACES.search(alternative)]


def relative_path(folder: Path, path: str) -> str | None:
    """The path relative to the folder, with `..` and links resolved.

    Empty for the folder itself, None if it is outside.
    """
    try:
        return _below(Path(os.path.realpath(folder)), Path(os.path.realpath(folder / path)))
    except (OSError, ValueError):  # no file can have that name
        return None


def lexical_path(folder: Path, path: str) -> str | None:
    """Like `relative_path`, but links inside the workspace are left as they are."""
    whole = Path(os.path.normpath(folder / path))
    inside = _below(folder, whole)
    return inside if inside is not None else _below(Path(os.path.realpath(folder)), whole)


def _below(folder: Path, path: Path) -> str | None:
    return "/".join(path.relative_to(folder).parts) if path.is_relative_to(folder) else None


def _split(text: str) -> tuple[str, str]:
    names = text.split("/")
    plain = next((index for index, name in enumerate(names) if has_wildcard(name)), len(names))
    stem = "/".join(names[:plain]) or ("/" if text.startswith("/") else "")
    return stem, "/".join(name for name in names[plain:] if name not in ("", "."))


def _is_within(subject: str, start: str) -> bool:
    return not start or subject.startswith(_comparable(start) + "/")


def _comparable(path: str) -> str:
    composed = unicodedata.normalize("NFC", path)
    return composed.lower() if sys.platform in ("darwin", "win32") else composed
