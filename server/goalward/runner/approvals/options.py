"""A program's harmless options, and which of its arguments may name files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from goalward.runner.approvals.shell import NotUnderstood


@dataclass
class Arguments:
    operands: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)  # files that options name
    options: list[tuple[str, str]] = field(default_factory=list)  # each with its value

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.options if name in names]


class Options:
    """`-abc` stands for three options. One that ends in `=` takes a text, and one in `@` a file to read.

    Any long option may carry `=text`. With `whole`, an option is a whole word after one dash, as find's are.
    """

    def __init__(self, listed: str, *, whole: bool = False) -> None:
        self._whole = whole
        self._takes: dict[str, str] = {}
        for entry in listed.split():
            name = entry.rstrip("=@")
            names = [name] if whole or name.startswith("--") else [f"-{letter}" for letter in name[1:]]
            self._takes |= dict.fromkeys(names, entry[len(name) :])

    def read(self, words: Sequence[str]) -> Arguments:
        """Raises NotUnderstood at an option that is not listed."""
        found, rest = Arguments(), iter(words)
        for word in rest:
            if word == "--" and "--" not in self._takes:
                found.operands += rest
            elif word == "-" or not word.startswith("-"):
                found.operands.append(word)
            elif not re.fullmatch(r"-\d+", word):
                for name, attached in self._split(word):
                    takes = self._takes.get(name)
                    if takes is None:
                        raise NotUnderstood
                    value = next(rest, "") if takes and attached is None else attached or ""
                    found.options.append((name, value))
                    if takes == "@":
                        found.files.append(value)
        return found

    def _split(self, word: str) -> list[tuple[str, str | None]]:
        if self._whole or word.startswith("--"):
            name, equals, value = word.partition("=")
            return [(name, value if equals else None)]
        options: list[tuple[str, str | None]] = []
        for place, letter in enumerate(word[1:], 2):
            if self._takes.get(f"-{letter}") or word[place:].isdecimal():
                return [*options, (f"-{letter}", word[place:] or None)]
            options.append((f"-{letter}", None))
        return options
