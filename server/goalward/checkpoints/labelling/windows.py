"""The times at which an agent's tool calls may have written, and the files that each named."""

import math
import posixpath
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from goalward.checkpoints.labelling.mentions import Mentions
from goalward.goal.evidence import ToolCall
from goalward.goal.records import replace

SECOND = 10**9
JOB = "a background job"

_PART = re.compile(r"""(?:'[^']*'|"[^"]*"|[^;&|\n])+""")
_JOINED_STREAMS = re.compile(r"\d?>&\d|&(?=>)")
_REDIRECTION = re.compile(r""">>?\s*('[^']+'|"[^"]+"|[^\s'"<>]+)""")
_CHANGE_OF_FOLDER = re.compile(r"""[\s(]*cd\s+['"]?([^'"]+?)['"]?\s*$""")
# Matches the words that name no written file: the program that is run, and all of `git add` or `git commit`.
_PROGRAM = re.compile(
    r"^[\s(]*(?:git (?:add|commit)\b.*|(?:\S*\b(?:python[\d.]*|node|ruby|perl|(?:ba|z)?sh)\s+(?!-))?[^\s>]+)"
)
_LEAVES_JOB = re.compile(r"(?<![&|<>])&(?![&>])|\b(?:nohup|setsid|disown|Start-Process|Start-Job)\b")
_MOVES = re.compile(r"\b(?:mv|move|ren|rename)\b", re.I)
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")


class Window(Struct, frozen=True, dict=True):
    """Times are in nanoseconds, and infinite where they are not known."""

    began: float = -math.inf
    ended: float = math.inf
    title: str = ""
    edited: frozenset[str] = frozenset()  # for an edit call, the only files and folders that it can write
    words: frozenset[str] = frozenset()  # for a command, its words as paths in the workspace
    failed: bool = False  # for an edit call, which often fails because someone has just changed the file

    def names(self, path: str, *, is_new: bool, moved_folders: Collection[str]) -> bool:
        """Whether the call names this path.

        A command that names a folder names its files only if the folder came or went, since `lint src` may
        not have written them.
        """
        places = [path, *(parent for parent in _parents(path) if self.edited or parent in moved_folders)]
        if self.edited:
            return not self.edited.isdisjoint(places)
        if any(map(self._spells, places)):
            return True
        globs = (word for word in self._globs if word.count("/") == path.count("/"))
        return not is_new and any(fnmatchcase(path, glob) for glob in globs)

    def moves_along(self, path: str, moved_folders: Collection[str]) -> bool:
        """Whether the command moves a folder to a place above this path, and does not give the path."""
        if not self._moves or self._spells(path):
            return False
        folders = [word for word in self.words if word in moved_folders and not path.startswith(f"{word}/")]
        return bool(folders) and self.names(path, is_new=True, moved_folders=moved_folders)

    def moves_to(self, path: str, gone: Collection[str]) -> bool:
        """Whether the command may have moved one of the files that are `gone` to this path."""
        return self._moves and self._spells(path) and any(word in gone for word in self.words)

    def names_source(self, path: str, mover: "Window") -> bool:
        """Whether the call names a file that `mover` may have brought to this path."""
        name = posixpath.basename(path)
        return any(
            (own in mover.words and not own.startswith("-"))
            or (posixpath.basename(own) == name and not mover.words.isdisjoint(_parents(own)))
            for own in self.edited or self.words
        )

    def _spells(self, path: str) -> bool:
        """Whether the command's words give this path, as `mv a.py src` gives `src/a.py`."""
        folder, _, name = path.rpartition("/")
        return path in self.words or (folder in self.words and name in self._last_names)

    @cached_property
    def _moves(self) -> bool:
        return not self.edited and bool(_MOVES.search(self.title))

    @cached_property
    def _globs(self) -> list[str]:
        return [word for word in self.words if "*" in word or "?" in word]

    @cached_property
    def _last_names(self) -> frozenset[str]:
        return frozenset(map(posixpath.basename, self.words))


class Writers(Struct, frozen=True):
    """The calls of a turn that may have written. By default nothing is known, so one window covers it all."""

    calls: Sequence[ToolCall] = ()
    windows: Sequence[Window] = (Window(),)
    others: Sequence[Window] = ()  # the windows of another chat's calls

    @classmethod
    def of(
        cls, folder: Path, calls: Sequence[ToolCall], only_looks: Callable[[str], bool] = lambda _: False
    ) -> "Writers":
        """`only_looks` is whether a simple command reads or tests the files that it names."""
        return cls(calls, [window for call in calls for window in _windows(folder, call, only_looks)])

    def and_anything_from(self, moment: float | None, *, is_job: bool) -> "Writers":
        """Adds a window in which anything may have been written, for a job or for unreported calls.

        It begins at `moment`, in seconds, or with None covers the whole turn.
        """
        window = Window(moment * SECOND if moment else -math.inf, title=JOB if is_job else "")
        return replace(self, windows=[*self.windows, window])


def _windows(folder: Path, call: ToolCall, only_looks: Callable[[str], bool]) -> Iterator[Window]:
    began = call.began * SECOND if call.began else -math.inf
    ended = call.ended * SECOND if call.ended else math.inf
    command = call.command or ""
    if call.kind == "edit" and call.paths:
        if edited := Mentions(folder, [call]).edited:
            yield Window(began, ended, call.title, edited, failed=call.outcome == "failed")
        return
    yield Window(began, ended, command or call.title, words=frozenset(_words(folder, command, only_looks)))
    if call.leaves_job or leaves_a_job(command):
        yield Window(began, title=command or call.title)


def leaves_a_job(command: str) -> bool:
    return bool(_LEAVES_JOB.search(_QUOTED.sub("", command)))


def _words(folder: Path, command: str, only_looks: Callable[[str], bool]) -> Iterator[str]:
    here = ""
    for part in _PART.findall(_JOINED_STREAMS.sub("", command)):
        if entered := _CHANGE_OF_FOLDER.match(part):
            here = posixpath.join(here, entered[1])
            continue
        looks = only_looks(_REDIRECTION.sub("", part))
        named = " ".join(_REDIRECTION.findall(part)) if looks else _PROGRAM.sub("", part, count=1)
        for word in Mentions(folder, [ToolCall("execute", "", command=named)]).commanded:
            yield posixpath.normpath(posixpath.join(here, word)).removeprefix(f"{folder.as_posix()}/")


def _parents(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path
