"""Symbolic links that work only on this machine, and so stay out of commits and merges. Blocking."""

import os
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from goalward.workspace.git.ignore import Rules, read_ignore_file, repository_excludes
from goalward.workspace.git.repository import Repository

STRAY_LINK = "it is a link that leads out of the repository or stands in for an ignored folder"


def stray_links(folder: Path, paths: Collection[str]) -> set[str]:
    """Those of `paths`, relative to `folder`, that are such a link on disk, or files that one replaced."""
    links = [path for path in paths if (folder / path).is_symlink()]
    if not links or (repository := Repository.around(folder)) is None:
        return set()
    folder, excludes = folder.resolve(), Rules().adding(repository_excludes(repository))
    stray = {
        path
        for path in links
        if _leads_out(repository.top, folder / path)
        or _is_ignored_as_folder(repository.top, folder / path, excludes)
    }
    return {path for path in paths if path in stray or stray & set(map(str, PurePosixPath(path).parents))}


def _leads_out(top: Path, link: Path) -> bool:
    """A full path, or one that climbs above the top and back, leads elsewhere in every other clone."""
    target = link.readlink()
    as_written = Path(os.path.normpath(link.parent.relative_to(top) / target))
    if as_written.anchor or as_written.parts[:1] == ("..",):
        return True
    return not Path(os.path.realpath(link)).is_relative_to(top)


def _is_ignored_as_folder(top: Path, link: Path, rules: Rules) -> bool:
    """To git a link is a file, so the rule `vendor/` does not cover a link named `vendor`."""
    if link.is_file():
        return False
    place = top
    for name in link.parent.relative_to(top).parts:
        rules = rules.adding(read_ignore_file(place / ".gitignore")).inside(name)
        place /= name
    return rules.adding(read_ignore_file(place / ".gitignore")).ignores(link.name, True)
