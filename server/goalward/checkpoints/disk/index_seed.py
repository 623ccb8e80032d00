"""Taking the first snapshot's contents from the user's repository, instead of reading every file."""

import os
import re
from collections.abc import Mapping
from concurrent.futures import Executor
from contextlib import suppress
from pathlib import Path

from goalward.checkpoints.contents.entry import MAX_STORED
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.disk.listing import split_path
from goalward.workspace.git.command import GitError, git
from goalward.workspace.git.repository import Repository

# A tag other than H marks a file that git does not look at, such as an assume-unchanged one.
_INDEX_LINE = re.compile(r"(?:H 100... (.{40}) 0|[^\t]*)\t([^\0]*/|)([^\0]*)\0")
_UNFILTERED = "attr:!filter !ident !working-tree-encoding"


class IndexSeed:
    """One repository's index. Git works in the background while the caller walks the folder."""

    def __init__(
        self, repository: Repository, workspace: Path, prefix: str, objects: Objects, pool: Executor
    ) -> None:
        self._repository = repository
        self._folder = workspace / prefix
        self._prefix = prefix
        self._objects = objects
        self._index_before = self._index_stamp()
        try:
            listing = os.fsdecode(git(self._folder, "ls-files", "-z", "--stage", "-v"))
        except GitError:  # a damaged or distrusted repository is read like any other folder
            listing = self._names_alone()
        self._doubtful = pool.submit(self._doubtful_paths)
        # By folder, each tracked name's blob id. It is empty for a subfolder, and for a blob that cannot be
        # trusted.
        self.tracked = _by_folder(prefix, listing)
        self._sizes = pool.submit(self._secure)

    def finish(self) -> Mapping[str, int]:
        """Strikes the doubtful blobs from `tracked`, and returns the sizes of those now in the store.

        A blob is the file's exact content only if the sizes agree too: git may have converted line ends.
        """
        try:
            doubtful, sizes = self._doubtful.result(), self._sizes.result()
        except GitError:
            doubtful, sizes = [], {}
        if not sizes or self._index_stamp() != self._index_before:
            self.tracked.clear()
        for path in doubtful:
            prefix, name = split_path(self._prefix + path)
            self.tracked.get(prefix, {}).pop(name, None)
        return sizes

    def _names_alone(self) -> str:
        """Lists the tracked names from the index alone, with no settings or objects.

        They are needed because tracked files are watched even if they are ignored.
        """
        env = {
            "GIT_DIR": str(self._objects.git_dir),
            "GIT_WORK_TREE": str(self._repository.top),
            "GIT_INDEX_FILE": str(self._repository.git_dir / "index"),
        }
        try:
            names = os.fsdecode(git(self._folder, "ls-files", "-z", env=env)).split("\0")[:-1]
        except GitError:
            return ""
        return "".join(f"\t{name}\0" for name in names)

    def _doubtful_paths(self) -> list[str]:
        filtered = git(self._folder, "ls-files", "-z", f":(exclude,{_UNFILTERED})")
        strictly = (
            "-c",
            "core.trustctime=true",
            "-c",
            "core.checkStat=default",
            "-c",
            "core.preloadIndex=no",
        )
        compare = ("diff-files", "-z", "--name-only", "--relative", "--ignore-submodules")
        # Leaving filtered files out keeps git from running the user's filter programs.
        changed = git(self._folder, *strictly, *compare, *([f":({_UNFILTERED})"] if filtered else []))
        return os.fsdecode(filtered + changed).split("\0")

    def _secure(self) -> Mapping[str, int]:
        """Links or copies the blobs into Goalward's store, so that the user's `git gc` cannot delete them."""
        oids = [oid for names in self.tracked.values() for oid in names.values() if oid]
        if not oids:
            return {}
        source = self._repository.common_dir / "objects"
        # Asking git for an absent object is slow, and so is listing every object in linked packs.
        sizes = self._objects.sizes(oids) if self._link_packs(source) else self._objects.all_sizes()
        if missing := [oid for oid in oids if oid not in sizes]:
            found = self._objects.sizes(missing, also=source)
            if wanted := [oid for oid, size in found.items() if size <= MAX_STORED]:
                self._objects.pack(wanted, also=source)
            return {**sizes, **found}
        return sizes

    def _link_packs(self, source: Path) -> bool:
        """A hard link costs no time and no space. Where there can be none, the blobs are copied."""
        if os.name == "nt":  # there, a link in use would keep the user's git from deleting its pack
            return False
        linked = False
        for index in source.glob("pack/pack-*.idx"):
            with suppress(OSError):
                for file in (index.with_suffix(".pack"), index):
                    with suppress(FileExistsError):
                        os.link(file, self._objects.packs / file.name)
                linked = True
        return linked

    def _index_stamp(self) -> tuple[int, int] | None:
        with suppress(OSError):
            status = (self._repository.git_dir / "index").stat()
            return status.st_mtime_ns, status.st_ino
        return None


def _by_folder(prefix: str, listing: str) -> dict[str, dict[str, str]]:
    folders: dict[str, dict[str, str]] = {prefix: {}}
    for oid, parent, name in _INDEX_LINE.findall(listing):
        parent = prefix + parent
        while (names := folders.get(parent)) is None:
            folders[parent] = {name: oid}
            oid, (parent, name) = "", split_path(parent[:-1])
        names[name] = oid
    return folders
