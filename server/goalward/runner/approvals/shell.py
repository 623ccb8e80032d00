"""A command line as the simple commands that it runs. Whatever is more than that is not understood."""

import glob
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from msgspec import Struct

from goalward.goal.bash import parse_bash

if TYPE_CHECKING:
    from tree_sitter import Node

MAX_CHARS = 20_000

_GROUPS = {"program", "list", "pipeline", "subshell", "redirected_statement", "command", "file_redirect"}
_WORDS = {"command_name", "word", "number", "string", "raw_string", "concatenation", "simple_expansion"}
_JOINS = {"&&", "||", ";", "|", "|&", "(", ")"}
_REDIRECTS = {"<", ">", ">>", "&>", "&>>", ">&"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f]")
_GAP = re.compile(r"(?:[ \t\n]|(?<=[ \t])\\\n)*")
# The only expansion in a word is `$?`. In double quotes, a dollar sign that starts nothing is text.
_PIECE = re.compile(
    r"""'(?P<single>[^']*)'|"(?P<double>(?:[^"\\$`]|\\[^\n]|\$(?=[?"\s|)/\\]))*+)"|\\(?P<escaped>[^\n])"""
    r"""|(?P<bare>[^ \t\n'"\\$`;&|<>()]+|\$\?)"""
)
_GIT_BRACES = re.compile(r"[@^]\{[\w-]*+\}")  # as in `@{u}..HEAD`, which no shell expands
# cmd and PowerShell do not agree with a POSIX shell on what quotes protect.
_ACTIVE_ON_WINDOWS = re.compile(r"[;&|<>`$(){}\n]")


class NotUnderstood(Exception):
    pass


class Word(Struct, frozen=True):
    text: str
    pattern: str | None = None  # if the shell expands it to file names


@dataclass
class Command:
    after: str  # what joins it to the command before: one of _JOINS, or several in a row
    variables: list[str] = field(default_factory=list)  # as NAME=value
    words: list[Word] = field(default_factory=list)
    inputs: list[Word] = field(default_factory=list)  # files that are redirected into it

    @property
    def texts(self) -> list[str]:
        return [word.text for word in self.words]

    @property
    def is_fed(self) -> bool:
        """Whether it is given input, which could be a program to it."""
        return bool(self.inputs) or self.after.rstrip("(") in ("|", "|&")


def parse(line: str) -> list[Command]:
    """Raises NotUnderstood for substitutions, writes by redirection, loops, background jobs and the like."""
    if len(line) > MAX_CHARS or _CONTROL.search(line):
        raise NotUnderstood
    if sys.platform == "win32":
        line = line.replace("\\", "/")
    commands = [Command(";")]
    tokens = _tokens(line.encode(errors="replace"))
    for kind, text in tokens:
        last = commands[-1]
        if kind in _JOINS and last.words:
            commands.append(Command(kind))
        elif kind in _JOINS and not (last.variables or last.inputs):
            last.after += "" if text == "\n" else kind
        elif kind == "variable_assignment" and not last.words:
            last.variables.append(_word(text).text)
        elif kind in _WORDS:
            last.words.append(_word(text))
        elif kind in _REDIRECTS:
            target = _word(next(tokens, ("", ""))[1])
            if kind == "<":
                last.inputs.append(target)
            elif target.text != "/dev/null" and not (kind == ">&" and target.text in ("1", "2")):
                raise NotUnderstood
        elif kind != "file_descriptor":
            raise NotUnderstood
    if not commands[-1].words:
        end = commands.pop()
        if end.variables or end.inputs or not commands:
            raise NotUnderstood
    return commands


def _tokens(source: bytes) -> Iterator[tuple[str, str]]:
    """In the order written, because the grammar nests chains, pipes and redirections unlike a shell."""
    root = parse_bash(source)
    if root.has_error:
        raise NotUnderstood
    end, before = 0, ";"
    for node in _leaves(root):
        gap = source[end : node.start_byte].decode()
        joined = before in _WORDS | {"variable_assignment"} and node.type not in _JOINS | _REDIRECTS
        if not _GAP.fullmatch(gap) or (joined and not gap):
            raise NotUnderstood
        if "\n" in gap.replace("\\\n", ""):
            yield ";", "\n"
        end, before = node.end_byte, node.type
        if node.type != "comment":
            yield node.type, source[node.start_byte : end].decode()
        elif sys.platform == "win32":
            raise NotUnderstood
    if source[end:].strip():
        raise NotUnderstood


def _leaves(root: "Node") -> Iterator["Node"]:
    stack = [root]
    while stack:
        node = stack.pop()
        if node.type in _GROUPS:
            stack.extend(reversed(node.children))
        else:
            yield node


def _word(written: str) -> Word:
    pieces = list(_PIECE.finditer(written))
    if not pieces or sum(len(piece[0]) for piece in pieces) != len(written):
        raise NotUnderstood
    texts = [_unquoted(piece) for piece in pieces]
    bare = "".join(piece["bare"] or "_" for piece in pieces).replace("$?", "_")
    text = "".join(texts)
    in_braces = _GIT_BRACES.sub("", bare).partition("{")[2]
    if "," in in_braces or ".." in in_braces or (sys.platform == "win32" and _ACTIVE_ON_WINDOWS.search(text)):
        raise NotUnderstood
    if not re.search(r"[*?\[]", bare):
        return Word(text)
    return Word(text, "".join(p["bare"] or glob.escape(t) for p, t in zip(pieces, texts, strict=True)))


def _unquoted(piece: re.Match[str]) -> str:
    if piece["double"] is not None:
        return re.sub(r'\\([$`"\\])', r"\1", piece["double"])
    return piece["single"] or piece["escaped"] or piece["bare"] or ""
