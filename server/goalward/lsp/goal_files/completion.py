"""Completion in goal files: fields, limits and workspace paths. Reads the disk, so call it in a thread."""

import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from lsprotocol import types
from lsprotocol.types import CompletionItemKind as Kind

from goalward.goal.measure.target import EXAMPLES
from goalward.goal.syntax import FIELDS, LIMIT_FLAGS, field_at
from goalward.goal.syntax.fields import PAIRED
from goalward.lsp.goal_files.goal_file import GoalFile

MOST_ITEMS = 200
MOST_ENTRIES = 20_000
WORD_CHARS = 500

NAME_SO_FAR = re.compile(r"\ufeff?\s{0,40}(?:[-*+] |\d{1,3}[.)] |#{2,6} )?(?P<name>(?:[^\W\d]{1,20} ?){0,3})")
SWITCH_SO_FAR = re.compile(r"^\W{0,9}prove\W{0,3}:\W{0,3}(\w{0,3})$", re.I)
PATH_FIELDS = ("boundaries", "tests_may_change")
COMMAND_FIELDS = ("check", "measure")
TARGET_SO_FAR = re.compile(r"^\W{0,9}target\W{0,3}?:[*_\s]{0,3}([<>=+-]{0,2})$", re.I)
WORD_BREAK = re.compile(r"""[\s,;:：!`"'(=]""")


def completions(file: GoalFile, position: types.Position) -> types.CompletionList:
    line, column = file.text.locate(position)
    before = file.text.lines[line][:column]
    word = WORD_BREAK.split(before[-WORD_CHARS:])[-1]
    items: list[types.CompletionItem] = []

    def add(label: str, kind: Kind, typed: str, text: str, detail: str | None = None) -> None:
        edit = types.TextEdit(file.text.range(line, column - len(typed), column), text)
        order = f"{len(items):04}"
        items.append(types.CompletionItem(label, kind=kind, detail=detail, text_edit=edit, sort_text=order))

    if len(before) < 100 and (start := NAME_SO_FAR.fullmatch(before)):
        for field in FIELDS.values():
            if field.label.startswith(start["name"].lower()):
                add(field.label, Kind.Field, start["name"], f"{field.label}: ", field.summary)
    within = field_at(str(file.text), line)
    if word.startswith("--") and within not in COMMAND_FIELDS:
        for flag, limit in LIMIT_FLAGS.items():
            if flag.startswith(word):
                add(flag, Kind.Keyword, word, f"{flag} ", f"{limit.summary} For example, {limit.example}.")
        if "--prove".startswith(word):
            add("--prove", Kind.Keyword, word, "--prove", FIELDS["prove"].summary.removeprefix("yes: "))
        for name in (name for name in PAIRED if f"--{name}".startswith(word)):
            add(f"--{name}", Kind.Keyword, word, f"--{name} ", FIELDS[name].summary)
    elif typed_sign := TARGET_SO_FAR.search(before[-WORD_CHARS:]):
        for example in (example for example in EXAMPLES if example.startswith(typed_sign[1])):
            add(example, Kind.Value, typed_sign[1], example)
    elif typed_switch := SWITCH_SO_FAR.search(before[-WORD_CHARS:]):
        for value in ("yes", "no"):
            add(value, Kind.Value, typed_switch[1], value)
    elif file.folder and (within in PATH_FIELDS or "/" in word or (within in COMMAND_FIELDS and word)):
        typed = word.rpartition("/")[2]
        for name in sorted(_names(file.folder, word))[:MOST_ITEMS]:
            add(name, Kind.Folder if name.endswith("/") else Kind.File, typed, name)
    return types.CompletionList(is_incomplete=True, items=items)


def _names(folder: Path, word: str) -> Iterator[str]:
    """The names that can complete the path `word`. Hidden names come only once their dot is typed."""
    parent, _, typed = word.rpartition("/")
    try:
        if not (directory := (folder / parent).resolve()).is_relative_to(folder):
            return
        with os.scandir(directory) as entries:
            for entry in itertools.islice(entries, MOST_ENTRIES):
                name = entry.name
                hidden = name.startswith((".", "__pycache__")) and not typed
                if name.lower().startswith(typed.lower()) and name.isprintable() and not hidden:
                    yield name + "/" * entry.is_dir()
    except (OSError, ValueError):
        return
