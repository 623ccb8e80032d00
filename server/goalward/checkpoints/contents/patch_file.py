"""Changes as a file that `git apply` takes, whatever their bytes. `unified.py` is for reading."""

import os
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.contents.unified import comparable, diff_mode
from goalward.workspace.git.repository import Repository
from goalward.workspace.paths.names import shown


def write_patch(
    file: Path, folder: Path, objects: Objects, changes: Sequence[Change], is_private: Callable[[str], bool]
) -> None:
    """Its paths begin at the repository's top, since git silently skips any others."""
    repository = Repository.around(folder)
    inside = folder.relative_to(repository.top if repository else folder)
    held = {change for change in changes if comparable(change) and not is_private(change.path)}
    before = _tree(objects, ((inside / change.path, change.before) for change in held))
    after = _tree(objects, ((inside / change.path, change.after) for change in held))
    file.parent.mkdir(exist_ok=True)
    with file.open("wb") as output:
        for path in (shown(change.path) for change in changes if change not in held):
            output.write(f"Left out, being ignored, unreadable or over 10 MB: {path!r}\n".encode())
        output.flush()
        objects.git("diff-tree", "--binary", "--no-renames", before, after, stdout=output)


def _tree(objects: Objects, files: Iterable[tuple[Path, Entry | None]]) -> str:
    rows = (f"{diff_mode(entry)} {entry.oid}\t{path.as_posix()}\0" for path, entry in files if entry)
    with tempfile.TemporaryDirectory(dir=objects.scratch) as scratch:
        index = Path(scratch, "index")
        objects.git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)), index=index)
        return objects.git("write-tree", index=index).decode().strip()
