"""Taking the first snapshot's contents from the user's repository, instead of reading every file."""

import os
import re
from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from contextlib import suppress
from pathlib import Path

from goalward.workspace.checkpoints.entry import MAX_STORED
from goalward.workspace.checkpoints.objects import Objects
from goalward.workspace.git import GitError, git
from goalward.workspace.repository import Repository

# A tag other than H marks a file that git does not look at, such as an assume-unchanged one.
_INDEX_LINE = re.compile(r"(?:H 100\d\d\d ([0-9a-f]{40}) 0|[^\t]*)\t([^\0]*)\0")
_UNFILTERED = "attr:!filter !ident !working-tree-encoding"


class Lender:
    """One repository's index. Git works in the background while the caller walks the folder."""

    def __init__(self, repository: Repository, folder: Path, objects: Objects, pool: Executor) -> None:
        self._repository = repository
        self._folder = folder
        self._objects = objects
        self._index_before = self._index_stamp()
        self._doubtful = pool.submit(self._doubtful_paths)
        try:
            listing = os.fsdecode(git(folder, "ls-files", "-z", "--stage", "-v"))
        except GitError:  # a damaged or distrusted repository is read like any other folder
            listing = ""
        self.oids: dict[str, str] = {path: oid for oid, path in _INDEX_LINE.findall(listing)}
        self._sizes = pool.submit(self._secure)

    def loans(self) -> tuple[Mapping[str, str], Mapping[str, int]]:
        """Blob ids by path, and the sizes of those now in the store.

        A blob is the file's exact content only if the sizes agree too: git may have converted line ends.
        """
        try:
            doubtful, sizes = self._doubtful.result(), self._sizes.result()
        except GitError:
            return {}, {}
        if self._index_stamp() != self._index_before:
            return {}, {}
        return self.oids | dict.fromkeys(doubtful, ""), sizes

    def _doubtful_paths(self) -> list[str]:
        filtered = git(self._folder, "ls-files", "-z", f":(exclude,{_UNFILTERED})")
        strictly = ("-c", "core.trustctime=true", "-c", "core.checkStat=default")
        compare = ("diff-files", "-z", "--name-only", "--relative", "--ignore-submodules")
        # Leaving filtered files out keeps git from running the user's filter programs.
        changed = git(self._folder, *strictly, *compare, *([f":({_UNFILTERED})"] if filtered else []))
        return os.fsdecode(filtered + changed).split("\0")

    def _secure(self) -> Mapping[str, int]:
        """Puts the blobs where the user's `git gc` cannot take them."""
        oids = list(filter(None, self.oids.values()))
        if not oids:
            return {}
        source = self._repository.common_dir / "objects"
        self._link_packs(source)
        sizes = self._objects.sizes(oids)
        if missing := [oid for oid in oids if oid not in sizes]:
            found = self._objects.sizes(missing, also=source)
            if wanted := [oid for oid, size in found.items() if size <= MAX_STORED]:
                self._objects.pack(wanted, also=source)
            return {**sizes, **found}
        return sizes

    def _link_packs(self, source: Path) -> None:
        """A hard link costs no time and no space. Where there can be none, the blobs are copied."""
        if os.name == "nt":  # there, a link in use would keep the user's git from deleting its pack
            return
        for index in source.glob("pack/pack-*.idx"):
            with suppress(OSError):
                for file in (index.with_suffix(".pack"), index):
                    with suppress(FileExistsError):
                        os.link(file, self._objects.packs / file.name)

    def _index_stamp(self) -> tuple[int, int] | None:
        with suppress(OSError):
            status = (self._repository.git_dir / "index").stat()
            return status.st_mtime_ns, status.st_ino
        return None


def names_by_folder(prefix: str, paths: Iterable[str]) -> dict[str, list[str]]:
    """The tracked names in each folder, subfolders included."""
    names: dict[str, list[str]] = {prefix: []}
    for path in paths:
        path = prefix + path
        while True:
            cut = path.rfind("/") + 1
            if (siblings := names.get(path[:cut])) is not None:
                siblings.append(path[cut:])
                break
            names[path[:cut]] = [path[cut:]]
            path = path[: cut - 1]
    return names
