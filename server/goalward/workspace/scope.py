"""Which entries of a workspace are watched, by the ignore rules as they stood at the start."""

import os
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import Struct

from goalward.workspace.git.ignore import Rules, read_ignore_file, repository_excludes
from goalward.workspace.git.repository import Repository
from goalward.workspace.paths.caches import VERSION_CONTROL, holds_cache, is_cache_name, may_hold_cache_name
from goalward.workspace.paths.pattern import PathPattern

# A restore writes each file under this name first.
PARTIAL_FILE = ".goalward-partial"


@dataclass
class Frozen:
    """Folders are named by their prefix: `src/app/`, or empty for the workspace itself."""

    # From the top of an enclosing repository down to the workspace: each folder's rules and the next name.
    above: list[tuple[str, str]] = field(default_factory=list)
    # each repository's own excludes; the rules start afresh there
    repositories: dict[str, str] = field(default_factory=dict)
    ignore_files: dict[str, str] = field(default_factory=dict)
    tracked: dict[str, str] = field(default_factory=dict)  # names joined by `/`. Git never ignores these
    tracked_caches: bool = False  # whether tracked files count inside caches too. Not in format 1


class Place(Struct, frozen=True):
    """A folder, with what it inherits."""

    prefix: str
    rules: Rules
    ignored: bool = False
    in_cache: bool = False


class Scope:
    """While `learning`, entering a folder adds its rules to `frozen`."""

    def __init__(
        self,
        folder: Path,
        frozen: Frozen,
        excluded: Sequence[PathPattern] = (),
        *,
        hidden: Collection[str] = (),
        learning: bool = False,
    ) -> None:
        self.folder = folder
        self.frozen = frozen
        self.learning = learning
        self._excluded = excluded
        self._hidden = hidden  # Goalward's own state, if the user keeps it in the workspace
        self._tracked: dict[str, frozenset[str]] = {}
        self._places: dict[str, Place] = {}

    def top(self) -> Place:
        if self.learning:
            self.frozen.above = _rules_above(self.folder)
        rules = Rules()
        for text, name in self.frozen.above:
            rules = rules.adding(text)
            if rules.ignores(name, is_folder=True):
                # A repository that ignores the whole workspace says nothing useful about its files.
                return self._place("", Rules())
            rules = rules.inside(name)
        return self._place("", rules)

    def enter(self, parent: Place, name: str) -> Place:
        prefix = f"{parent.prefix}{name}/"
        if prefix not in self._places:
            self._places[prefix] = self._place(
                prefix,
                parent.rules.inside(name),
                parent.ignored or parent.rules.ignores(name, is_folder=True),
                parent.in_cache or is_cache_name(name, is_folder=True),
            )
        return self._places[prefix]

    def watches(self, place: Place, name: str, is_folder: bool) -> bool:
        if name in VERSION_CONTROL or name == PARTIAL_FILE:
            return False
        path = place.prefix + name
        cached = is_cache_name(name, is_folder)
        if cached or place.in_cache:
            if self.frozen.tracked_caches and name in self._tracked_in(place.prefix):
                return True
            named = any(pattern.passes_through(path) for pattern in self._excluded)
            return named or (not cached and self._is_excluded(path))
        if name in self._tracked_in(place.prefix):
            return True
        if is_folder and path in self._hidden:
            return False
        if place.ignored or place.rules.ignores(name, is_folder):
            return self._is_excluded(path) or any(pattern.passes_through(path) for pattern in self._excluded)
        return True

    def is_ignored(self, place: Place, name: str, is_folder: bool) -> bool:
        """Whether an unwatched entry is ignored by git and is no cache.

        Such an entry may hold the user's data.
        """
        cached = place.in_cache or is_cache_name(name, is_folder) or name in VERSION_CONTROL
        return not cached and (place.ignored or place.rules.ignores(name, is_folder))

    def tracked_sources(self, place: Place) -> frozenset[str]:
        """A shortcut: files of these names are watched."""
        tracked = self.frozen.tracked.get(place.prefix, "").split("/")
        return frozenset(() if place.in_cache or may_hold_cache_name(tracked) else tracked)

    def is_new_cache(self, place: Place, name: str) -> bool:
        """Whether a folder has become a cache.

        Only one that was not watched before can, so that a marker file cannot hide source.
        """
        path = place.prefix + name
        if name in self._tracked_in(place.prefix) or any(
            each.passes_through(path) for each in self._excluded
        ):
            return False
        return holds_cache(f"{self.folder}/{path}")

    def watches_path(self, path: str, is_folder: bool = False) -> bool:
        *folders, name = path.split("/")
        place = self.top()
        for folder in folders:
            if not self.watches(place, folder, is_folder=True):
                return False
            place = self.enter(place, folder)
        return self.watches(place, name, is_folder)

    def _is_excluded(self, path: str) -> bool:
        return any(pattern.covers(path) for pattern in self._excluded)

    def _tracked_in(self, prefix: str) -> frozenset[str]:
        if prefix not in self._tracked:
            self._tracked[prefix] = frozenset(self.frozen.tracked.get(prefix, "").split("/"))
        return self._tracked[prefix]

    def _place(self, prefix: str, rules: Rules, ignored: bool = False, in_cache: bool = False) -> Place:
        if self.learning and not in_cache:
            self._learn(prefix)
        if prefix in self.frozen.repositories:
            rules = Rules().adding(self.frozen.repositories[prefix])
        return Place(prefix, rules.adding(self.frozen.ignore_files.get(prefix, "")), ignored, in_cache)

    def _learn(self, prefix: str) -> None:
        folder = f"{self.folder}/{prefix}"
        if os.access(folder + ".git", os.F_OK) and (repository := Repository.at(Path(folder))):
            self.frozen.repositories[prefix] = repository_excludes(repository)
        if os.access(folder + ".gitignore", os.F_OK):
            self.frozen.ignore_files[prefix] = read_ignore_file(Path(folder, ".gitignore"))


def _rules_above(folder: Path) -> list[tuple[str, str]]:
    repository = Repository.around(folder)
    if repository is None or repository.top == folder:
        return []
    above = []
    here, text = repository.top, repository_excludes(repository)
    for name in folder.relative_to(repository.top).parts:
        above.append((text + "\n" + read_ignore_file(here / ".gitignore"), name))
        here, text = here / name, ""
    return above
