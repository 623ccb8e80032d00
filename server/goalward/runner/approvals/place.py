"""A folder that a command runs in, and whether what the command names from there is in the workspace."""

import glob
import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from msgspec import Struct

from goalward.runner.approvals.shell import NotUnderstood, Word
from goalward.workspace.paths.boundary import relative_path

_MOST_FILES = 5_000


class Place(Struct, frozen=True):
    workspace: Path
    folder: Path

    def holds(self, paths: Iterable[str]) -> bool:
        """Links are followed. A word that names no file, such as a revision, counts as inside."""
        return all(
            path == "/dev/null"
            or (
                not path.startswith("~")
                and relative_path(self.workspace, str(self.folder / path)) is not None
            )
            for path in paths
        )

    def holds_links_below(self, paths: Iterable[str]) -> bool:
        """For a program that follows the links that it finds. A tree too large to look through fails."""
        trees = (os.walk(self.folder / path, followlinks=True) for path in paths)
        entries = (
            Path(top, name) for tree in trees for top, folders, files in tree for name in folders + files
        )
        for number, entry in enumerate(entries):
            if number >= _MOST_FILES or (os.path.islink(entry) and not self.holds([str(entry)])):  # noqa: PTH114
                return False
        return True

    def entered(self, path: str) -> "Place":
        """The place after `cd path`.

        `cd` resolves `link/..` by name while other programs follow the link, so NotUnderstood is raised where
        the two differ.
        """
        folder = Path(os.path.normpath(self.folder / path))
        if not self.holds([path]) or os.path.realpath(folder) != os.path.realpath(self.folder / path):
            raise NotUnderstood
        return Place(self.workspace, folder)

    def expanded(self, words: Iterable[Word]) -> list[str]:
        """The words after glob expansion, since a pattern may match a link, or a file named
        like an option.
        """
        texts = []
        for word in words:
            # Some shells let `.*` match `..`.
            if word.pattern and not self.holds(
                [word.text, word.text.replace(".*", "..").replace(".?", "..")]
            ):
                raise NotUnderstood
            matches = glob.iglob(word.pattern, root_dir=self.folder) if word.pattern else ()  # noqa: PTH207
            texts += sorted(islice(matches, _MOST_FILES + 1)) or [word.text]
            if len(texts) > _MOST_FILES:
                raise NotUnderstood
        return texts
