"""Git's ignore rules, read from text, so that they can be frozen."""

import os
import re
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from msgspec import Struct

from goalward.workspace.git.command import GitError, git
from goalward.workspace.git.repository import Repository, read_text
from goalward.workspace.paths.globs import name_regex, path_regex


class _Block(Struct, frozen=True):
    """Neighbouring lines that all ignore, or are all negated. Their order does not matter."""

    ignores: bool
    file_names: re.Pattern[str]
    folder_names: re.Pattern[str]
    file_paths: re.Pattern[str]
    folder_paths: re.Pattern[str]


class Rules(Struct, frozen=True):
    """The rules in force in one folder.

    Each layer is an ignore file, innermost first, with the path from it to this folder.
    """

    layers: tuple[tuple[str, tuple[_Block, ...]], ...] = ()

    def adding(self, text: str) -> "Rules":
        return Rules((("", _blocks(text)), *self.layers)) if text else self

    def inside(self, name: str) -> "Rules":
        return Rules(tuple((f"{way}{name}/", blocks) for way, blocks in self.layers))

    def ignores(self, name: str, is_folder: bool) -> bool:
        for way, blocks in self.layers:
            for block in blocks:
                names = block.folder_names if is_folder else block.file_names
                paths = block.folder_paths if is_folder else block.file_paths
                if names.fullmatch(name) or paths.fullmatch(f"{way}{name}/"):
                    return block.ignores
        return False


def repository_excludes(repository: Repository) -> str:
    """The user's global ignore file, then the repository's `info/exclude`."""
    try:
        setting = git(repository.top, "config", "--path", "--get", "core.excludesFile")
        personal = repository.top / os.fsdecode(setting).rstrip("\n")
    except GitError:  # not set
        personal = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git/ignore")
    return read_ignore_file(personal) + "\n" + read_ignore_file(repository.common_dir / "info/exclude")


def read_ignore_file(path: Path) -> str:
    """Only the lines that are rules."""
    text = read_text(path).removeprefix("\ufeff").replace("\r\n", "\n")
    return "\n".join(line for line in text.split("\n") if line.strip() and not line.startswith("#"))


@lru_cache(maxsize=1024)
def _blocks(text: str) -> tuple[_Block, ...]:
    rules = [_without_padding(line) for line in reversed(text.split("\n")) if line]
    return tuple(
        _block(not negated, [rule[negated:] for rule in run])
        for negated, run in groupby(rules, key=lambda rule: rule.startswith("!"))
    )


def _without_padding(line: str) -> str:
    rule = line.rstrip(" ")
    return rule + " " if rule.endswith("\\") and rule != line else rule


def _block(ignores: bool, rules: list[str]) -> _Block:
    groups: list[list[str]] = [[], [], [], []]
    file_names, folder_names, file_paths, folder_paths = groups
    for rule in rules:
        glob = rule.removesuffix("/")
        anchored = "/" in glob
        regex = path_regex(glob.removeprefix("/")) if anchored else name_regex(glob)
        (folder_paths if anchored else folder_names).append(regex)
        if glob == rule:
            (file_paths if anchored else file_names).append(regex)
    return _Block(ignores, *(re.compile("|".join(group) or "(?!)") for group in groups))
