"""Commands that make, move and delete files. They pass as edits do, if a checkpoint could undo them.

A line is judged before any of it runs. That is sound because no command that passes makes or moves a
link, so a path that leads through none now will lead through none later in the line.
"""

import os
import re
import stat
import sys
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath

from msgspec import Struct

from goalward.checkpoints.contents.entry import MAX_STORED
from goalward.runner.approvals.options import Options
from goalward.runner.approvals.place import Place
from goalward.runner.approvals.shell import NotUnderstood, Word
from goalward.workspace.paths.boundary import Boundary
from goalward.workspace.paths.caches import VERSION_CONTROL, is_cache
from goalward.workspace.paths.pattern import lexical_path, relative_path
from goalward.workspace.scope import Scope

_MOST_ENTRIES = 20_000
_PROGRAMS = {
    "mkdir": Options("-pv --parents --verbose"),
    "touch": Options("-c --no-create"),
    "rm": Options("-rRfdv --recursive --force --dir --verbose"),
    "rmdir": Options("-v --verbose"),
    "mv": Options("-fnv --force --no-clobber --verbose"),
    "cp": Options("-rRafnpv --recursive --archive --force --no-clobber --verbose"),
}
# No checkpoint holds these, and the next run of a tool makes them again without installing anything.
_DISPOSABLE = frozenset({"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"})
# Shells disagree on what these patterns match, and zsh reads `=ls` as the path of `ls`.
_AMBIGUOUS_PATTERN = re.compile(r"\*\*|\[")
_EXPANDED = re.compile(r"^[~=]|\$\?|^$")
_SPECIAL_TO_POWERSHELL = re.compile(r"[,*?\[]|(?<!^[A-Za-z]):|:(?!/)")


class Editable(Struct, frozen=True):
    """What the agent may edit, and what the goal's checkpoints watch. Paths are relative to the workspace."""

    boundary: Boundary
    scope: Scope

    def may_create(self, path: str) -> bool:
        """A name like an option is refused, since a pattern later in the line could hand it to a program."""
        return self.boundary.permits(path) and not any(name.startswith("-") for name in path.split("/"))

    def may_destroy(self, path: str) -> bool:
        """Whether the path and everything below it may be deleted or overwritten.

        If nothing is there yet, only the boundary decides.
        """
        if not os.path.lexists(self.scope.folder / path):
            return self.boundary.permits(path)
        return all(self._is_disposable(each) or self._comes_back(each) for each in self.entries(path))

    def may_rewrite(self, path: str, suffixes: tuple[str, ...]) -> bool:
        """Whether a formatter may run on the path.

        Formatters skip ignored and installed files unless those are named.
        """
        if not (self.scope.folder / path).is_dir():
            return self.may_destroy(path)
        if path and not self._watches(path, is_folder=True):
            return False
        found = (each for each in self.entries(path, only_watched=True) if each.endswith(suffixes))
        return all(self.boundary.permits(each) and self._stays_inside(each) for each in found)

    def entries(self, path: str, *, only_watched: bool = False) -> Iterator[str]:
        """The files, links and empty folders at or below it. Raises NotUnderstood if there are too many."""
        pending = [path]
        for _ in range(_MOST_ENTRIES):
            if not pending:
                return
            file = self.scope.folder / (each := pending.pop())
            is_folder = file.is_dir() and not file.is_symlink()
            if only_watched and each and not self._watches(each, is_folder=is_folder):
                continue
            if is_folder and (names := [child.name for child in file.iterdir()]):
                pending += (f"{each}/{name}" if each else name for name in names)
            elif not (only_watched and is_folder):
                yield each
        raise NotUnderstood

    def _is_disposable(self, path: str) -> bool:
        if _DISPOSABLE.isdisjoint(path.split("/")):
            return False
        return not ((self.scope.folder / path).is_symlink() or self.scope.watches_path(path))

    def _comes_back(self, path: str) -> bool:
        status = (self.scope.folder / path).lstat()
        is_folder = stat.S_ISDIR(status.st_mode)
        is_stored = stat.S_ISREG(status.st_mode) and status.st_size <= MAX_STORED and status.st_nlink == 1
        is_there = is_folder or (is_stored and self._watches(path, is_folder=False))
        return is_there and self.boundary.permits(path) and not _in_repository_folder(path)

    def _watches(self, path: str, *, is_folder: bool) -> bool:
        inner = f"{path}/_" if is_folder else path
        return self.scope.watches_path(path, is_folder) and not is_cache(self.scope.folder, inner)

    def _stays_inside(self, path: str) -> bool:
        return relative_path(self.scope.folder, path) is not None


def changes_files(words: Sequence[Word], place: Place, editable: Editable) -> bool:
    """Whether this is a file command that the agent may run. May raise NotUnderstood or OSError."""
    program = re.sub(r"^(/usr)?/bin/", "", words[0].text)
    if program not in _PROGRAMS:
        return False
    require_plain_patterns(words)
    operands = _PROGRAMS[program].read(place.expanded(words[1:])).operands
    paths = [direct_path(place, operand) for operand in operands]
    if program in ("mkdir", "touch"):
        return all(map(editable.may_create, paths))
    if program in ("rm", "rmdir"):
        return all(path and editable.may_destroy(path) for path in paths)
    if len(paths) < 2:
        return False
    *sources, target = paths
    # `cp -r a/. b` fills `b` itself, and so does `cp -r a/ b` on macOS.
    pours = [operand.endswith((".", "/")) and program == "cp" for operand in operands]
    return all(
        _may_put(source, target, editable, pours=poured) and (program == "cp" or editable.may_destroy(source))
        for source, poured in zip(sources, pours, strict=False)
    )


def is_file_command(words: Sequence[str]) -> bool:
    return PurePosixPath(words[0]).name in _PROGRAMS


def require_plain_patterns(words: Sequence[Word]) -> None:
    if any(word.pattern and _AMBIGUOUS_PATTERN.search(word.text) for word in words):
        raise NotUnderstood


def direct_path(place: Place, operand: str) -> str:
    """Raises NotUnderstood for one that is outside, in `.git`, a link, or reached through a link."""
    if _EXPANDED.search(operand) or (sys.platform == "win32" and _SPECIAL_TO_POWERSHELL.search(operand)):
        raise NotUnderstood
    whole = str(place.folder / operand)
    path = relative_path(place.workspace, whole)
    if path is None or path != lexical_path(place.workspace, whole) or _in_repository_folder(path):
        raise NotUnderstood
    return path


def _may_put(source: str, target: str, editable: Editable, *, pours: bool) -> bool:
    """An earlier part of the line may make the target a folder, so both readings must pass."""
    folder = editable.scope.folder
    if not (source and (folder / source).exists()):
        return False
    entries = list(editable.entries(source))
    if any((folder / each).is_symlink() or _in_repository_folder(each) for each in entries):
        return False
    entries = [each for each in entries if _DISPOSABLE.isdisjoint(each.split("/"))] or [source]
    inner = str(PurePosixPath(target, PurePosixPath(source).name))
    places = [inner] if (folder / target).is_dir() and not pours else [inner, target]
    return all(
        place
        and (not os.path.lexists(folder / place) or editable.may_destroy(place))
        and all(editable.may_create(place + each.removeprefix(source)) for each in entries)
        for place in places
    )


def _in_repository_folder(path: str) -> bool:
    return not VERSION_CONTROL.isdisjoint(path.lower().split("/"))
