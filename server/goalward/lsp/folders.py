"""Workspace folders, and converting between the editor's URIs and resolved paths."""

from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types
from pygls.uris import to_fs_path

from goalward.goal.errors import GoalwardError
from goalward.workspace.paths.spelling import true_path


def path_of(uri: str) -> Path | None:
    """None for anything but a file URI."""
    spelt = to_fs_path(uri)
    return true_path(Path(spelt)) if spelt and "\0" not in spelt else None


def first_folders(hello: types.InitializeParams) -> list[str]:
    if hello.workspace_folders:
        return [folder.uri for folder in hello.workspace_folders]
    if hello.root_uri:
        return [hello.root_uri]
    return [Path(hello.root_path).absolute().as_uri()] if hello.root_path else []


class Folders:
    """Goalward names a folder by its resolved path; the editor may know it through a symbolic link."""

    def __init__(self) -> None:
        self._spelt: dict[Path, Path] = {}

    def __iter__(self) -> Iterator[Path]:
        return iter(list(self._spelt))

    def __contains__(self, folder: Path) -> bool:
        return folder in self._spelt

    def add(self, uri: str) -> Path | None:
        """The folder, if it is new and on disk."""
        folder, spelt = path_of(uri), to_fs_path(uri)
        if folder is None or spelt is None or folder in self._spelt:
            return None
        self._spelt[folder] = Path(spelt).absolute()
        return folder

    def remove(self, uri: str) -> Path | None:
        folder = path_of(uri)
        return folder if folder and self._spelt.pop(folder, None) else None

    def containing(self, path: Path) -> Path | None:
        return next((folder for folder in (path, *path.parents) if folder in self._spelt), None)

    def named(self, uri: str) -> Path:
        """The workspace folder that is at `uri`, or holds it."""
        path = path_of(uri)
        folder = self.containing(path) if path else None
        if folder is None:
            raise GoalwardError(f"{uri} is not the URI of a folder that is open in this editor.")
        return folder

    def uri(self, path: Path) -> str:
        folder = self.containing(path)
        return (self._spelt[folder] / path.relative_to(folder) if folder else path).as_uri()
