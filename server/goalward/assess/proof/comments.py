"""Giving the old source the new comments, so that a changed comment can never be what turns a test."""

import posixpath
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from tree_sitter import Node

from goalward.assess.guards import paths
from goalward.assess.guards.syntax import COMMENTS, UnreadableError, find, parse, parts, text
from goalward.workspace.links import LinkTarget

# Without a grammar, a comment is known by its marks, where a space or the line's start comes before it.
_MARKS = {
    **dict.fromkeys((".sh", ".bash", ".rb", ".pl", ".r", ".ex", ".exs", ".yaml", ".yml", ".toml"), "# {}"),
    **dict.fromkeys((".c", ".h", ".cc", ".cpp", ".hpp", ".cs", ".kt", ".swift", ".php", ".dart"), "// {}"),
    **dict.fromkeys((".sql", ".lua", ".hs"), "-- {}"),
    **dict.fromkeys((".css", ".scss", ".less"), "/* {} */"),
    **dict.fromkeys((".html", ".htm", ".xml", ".svg", ".vue", ".svelte"), "<!-- {} -->"),
}
_BLOCK = r"/\*(?s:.*?)\*/"
_COMMENT = {"# {}": r"#(?!!).*", "// {}": rf"//.*|{_BLOCK}", "-- {}": "-- .*", "/* {} */": _BLOCK}
_QUOTED = r"""(?:"[^"\n]*"|'[^'\n]*')"""
# A compiler or a linter acts on these, so they are code.
_DIRECTIVE = re.compile(
    r"#!|//(go:|export | ?\+build|/ *<)|# *(-\*-|coding[:=]|type: |noqa|pragma|pylint:|fmt:|cython:)"
    r"|/[/*]+ *(@ts-|@jsx|@flow|eslint|nolint|prettier-|biome-)"
)
_MOST_COMPARED_LINES = 20_000


class _Line(NamedTuple):
    code: str
    above: str  # the comments on the lines before it
    written: str


def differs_in_code(path: str, old: bytes, new: bytes) -> bool:
    """Whether two versions differ in more than comments.

    Layout counts, since a formatter's check looks at it.
    """
    before, after = (_read(path, content) for content in (old, new))
    if not (before and after):
        return True
    return before[1] == after[1] or _code(before[0]) != _code(after[0])


def without_comments(path: str, content: bytes) -> bytes:
    read = _read(path, content)
    return "\n".join(_code(read[0])).encode() if read else content


def with_new_comments(path: str, old: bytes, new: bytes) -> bytes:
    """The old code, with each comment that the new has and with none that it has dropped."""
    before, after = _read(path, old), _read(path, new)
    if not (before and after) or before[1] == after[1]:
        return old
    (old_lines, _), (new_lines, comments) = before, after
    result = old.decode()
    if len(old_lines) + len(new_lines) <= _MOST_COMPARED_LINES:
        mixed = "".join(_mixed(old_lines, new_lines))
        # A change may have cut through a comment of several lines.
        if (read := _read(path, mixed.encode())) and _code(read[0]) == _code(old_lines):
            result = mixed
    mark, lost = _mark(path), [comment for comment in comments if comment not in result]
    if mark.endswith("{}"):
        lost = [mark.format(line) for comment in lost for line in comment.splitlines()]
    return "".join([result, *(f"\n{comment}\n" for comment in lost)]).encode()


def _mixed(old: list[_Line], new: list[_Line]) -> Iterator[str]:
    before, after = ([line.code for line in lines] for lines in (old, new))
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if kind == "equal":
            yield from (line.above + line.written for line in new[new_start:new_end])
        elif start < end:
            yield new[new_start].above if new_start < new_end else ""
            yield from (f"{line.code}\n" for line in old[start:end])


def _code(lines: list[_Line]) -> list[str]:
    return [line.code for line in lines if line.code]


def _read(path: str, content: bytes) -> tuple[list[_Line], list[str]] | None:
    """The lines and the comments. None if the language is not known, or the file is not valid in it."""
    if isinstance(content, LinkTarget):
        return None
    try:
        spans = _comment_spans(path, content.decode())
    except (UnicodeDecodeError, UnreadableError):
        return None
    blanked = bytearray(content)
    for start, end in spans:
        blanked[start:end] = re.sub(rb"[^\n]", b"\0", content[start:end])
    lines, waiting = [], ""
    for plain, written in zip(blanked.decode().split("\n"), content.decode().split("\n"), strict=True):
        code = plain.replace("\0", "").rstrip() if "\0" in plain else plain
        if code or "\0" not in plain:
            lines.append(_Line(code, waiting, f"{written}\n"))
        waiting = "" if code or "\0" not in plain else f"{waiting}{written}\n"
    return [*lines, _Line("", waiting, "")], [content[start:end].decode() for start, end in spans]


def _comment_spans(path: str, source: str) -> list[tuple[int, int]]:
    """In bytes. Raises UnreadableError."""
    if language := paths.language_of(path):
        if (root := parse(language, source)).has_error:
            raise UnreadableError
        nodes = [*find(root, COMMENTS), *(_docstrings(root) if language == "python" else ())]
        return sorted((node.start_byte, node.end_byte) for node in nodes if not _DIRECTIVE.match(text(node)))
    if not (mark := _mark(path)):
        raise UnreadableError
    comment = _COMMENT.get(mark, r"<!--(?s:.*?)-->")
    found = re.finditer(rf"{_QUOTED}|(?<![^\s;{{}}>])(?P<comment>{comment})".encode(), source.encode())
    return [each.span() for each in found if each["comment"]]


def _docstrings(block: Node) -> Iterator[Node]:
    """The strings that stand alone as statements. They do nothing, so they count as comments."""
    for statement in parts(block):
        if statement.type == "expression_statement" and [each.type for each in parts(statement)] == [
            "string"
        ]:
            yield statement
        else:
            for inner in find(statement, {"block"}):
                yield from _docstrings(inner)


def _mark(path: str) -> str:
    if language := paths.language_of(path):
        return "# {}" if language == "python" else "// {}"
    return _MARKS.get(posixpath.splitext(path)[1].lower(), "")
