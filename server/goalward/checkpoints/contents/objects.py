"""File contents, kept in a git directory of Goalward's own. It has no index and no refs, so no locks."""

import os
import subprocess
import tempfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from goalward.checkpoints.contents.entry import blob_id, object_header, object_id
from goalward.workspace.git.command import finish_git, git, lines, start_git

_MOST_LOOSE = 100
_MOST_RECENT, _LARGEST_RECENT = 100, 64 * 1024
_CONFIG = "[core]\nrepositoryformatversion = 0\nbare = true\ncompression = 1\n"


class Objects:
    def __init__(self, git_dir: Path) -> None:
        self.git_dir = git_dir
        self.folder = git_dir / "objects"
        self.packs = self.folder / "pack"
        self.scratch = git_dir / "scratch"
        self.recent: dict[str, bytes] = {}  # small blobs, so that a usual turn starts few git processes
        self._env = {
            "GIT_DIR": str(git_dir),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_ATTR_NOSYSTEM": "1",
            "HOME": str(git_dir),
            "XDG_CONFIG_HOME": str(git_dir),
        }

    def create(self) -> None:
        for folder in (self.packs, self.scratch, self.git_dir / "refs"):
            folder.mkdir(parents=True, exist_ok=True)
        for name, text in (("config", _CONFIG), ("HEAD", "ref: refs/heads/unused\n")):
            if not (self.git_dir / name).exists():
                _write_whole(self.git_dir / name, text.encode(), self.scratch)

    def git(
        self,
        *arguments: str,
        stdin: bytes = b"",
        also: Path | None = None,
        stdout: IO[bytes] | None = None,
        index: Path | None = None,
    ) -> bytes:
        """`also` is another folder of objects to read from."""
        env = self._env | ({"GIT_INDEX_FILE": str(index)} if index else {})
        if also is not None:
            quoted = also.as_posix().replace("\\", "\\\\").replace('"', '\\"')
            env["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = f'"{quoted}"'
        return git(self.git_dir, *arguments, stdin=stdin, env=env, stdout=stdout)

    def write(self, content: bytes, kind: bytes = b"blob", into: Path | None = None) -> str:
        oid = object_id(kind, content)
        path = (into or self.folder) / oid[:2] / oid[2:]
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            _write_whole(path, zlib.compress(object_header(kind, len(content)) + content, 1), self.scratch)
        if kind == b"blob" and into is None:
            self._remember({oid: content})
        return oid

    @contextmanager
    def writing(self) -> Iterator[Callable[[bytes], str]]:
        """Yields a function that stores a blob.

        After the first few, blobs go into one pack, and can be read only once the block has ended.
        """
        count = 0
        packer: subprocess.Popen[bytes] | None = None

        def write(content: bytes) -> str:
            nonlocal count, packer
            count += 1
            if count <= _MOST_LOOSE:
                return self.write(content)
            packer = packer or start_git(self.git_dir, "fast-import", "--quiet", "--depth=0", env=self._env)
            assert packer.stdin is not None
            packer.stdin.write(b"blob\ndata %d\n%s\n" % (len(content), content))
            return blob_id(content)

        try:
            yield write
        finally:
            if packer is not None:
                finish_git(packer)

    def read(self, oids: Collection[str]) -> dict[str, bytes]:
        blobs = {oid: content for oid in oids if (content := self.recent.get(oid)) is not None}
        if others := set(oids) - blobs.keys():
            blobs |= split_blobs(self.git("cat-file", "--buffer", "--batch", stdin=lines(others)))
        if len(blobs) <= _MOST_RECENT:
            self._remember(blobs)
        return blobs

    def sizes(self, oids: list[str], also: Path | None = None) -> Mapping[str, int]:
        """The sizes of those objects that are present."""
        output = self.git("cat-file", "--buffer", "--batch-check=%(objectsize)", stdin=lines(oids), also=also)
        return {oid: int(size) for oid, size in zip(oids, output.splitlines(), strict=True) if size.isdigit()}

    def all_sizes(self) -> Mapping[str, int]:
        form = "--batch-check=%(objectname) %(objectsize)"
        words = self.git("cat-file", "--buffer", "--batch-all-objects", "--unordered", form).decode().split()
        return dict(zip(words[::2], map(int, words[1::2]), strict=True))

    def pack(self, oids: list[str], also: Path | None = None) -> str:
        """Copies these objects into a new pack, and returns its name."""
        arguments = ("pack-objects", "--quiet", "--window=0", str(self.packs / "pack"))
        return "pack-" + self.git(*arguments, stdin=lines(oids), also=also).decode().strip()

    def _remember(self, blobs: Mapping[str, bytes]) -> None:
        older = [(oid, content) for oid, content in self.recent.items() if oid not in blobs]
        small = [(oid, content) for oid, content in blobs.items() if len(content) <= _LARGEST_RECENT]
        self.recent = dict([*older, *small][-_MOST_RECENT:])


def split_blobs(output: bytes) -> dict[str, bytes]:
    """Reads the output of `cat-file --batch`. Missing objects are left out."""
    blobs = {}
    position = 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        oid, *_, size = output[position:start].split()
        position = start
        if size.isdigit():
            blobs[oid.decode()] = output[start : start + int(size)]
            position += int(size) + 1
    return blobs


def _write_whole(path: Path, content: bytes, scratch: Path) -> None:
    with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as partial:
        partial.write(content)
    Path(partial.name).replace(path)
