"""One name for each folder, since its goals and its lock are found by that name."""

import os
import sys
from contextlib import suppress
from pathlib import Path

_LONGEST_ON_MACOS = 1024


def true_path(path: Path) -> Path:
    """The path with links resolved, and its folders spelt as they are on disk.

    macOS takes `Work` for `work`, and either Unicode form of `é`, but `resolve` keeps the spelling that it
    was given.
    """
    path = path.resolve()
    if sys.platform == "darwin":
        import fcntl

        for folder in (path, *path.parents):
            with suppress(OSError):
                opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
                try:
                    name = fcntl.fcntl(opened, fcntl.F_GETPATH, bytes(_LONGEST_ON_MACOS))
                finally:
                    os.close(opened)
                return Path(os.fsdecode(name.partition(b"\0")[0])) / path.relative_to(folder)
    return path
