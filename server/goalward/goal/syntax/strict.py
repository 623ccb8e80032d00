"""Making a script fail as soon as any of its lines does.

`set -e` overlooks `! a`, and a failing `a` in `a && b`. So a test of their exit code follows them.
`|| exit` would not do: it turns `set -e` off inside `b`.
"""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from goalward.goal.bash import parse_bash

if TYPE_CHECKING:
    from tree_sitter import Node

_STRICT = "set -e\n"
_LINES = ("list", "pipeline", "negated_command", "redirected_statement")
# matches the end of a line that is not sent to the background
_LINE_ENDS = re.compile(rb"[ \t]*(?:[;#)\r\n]|$)")
# `grep -q TODO a.py && exit 1` is a condition, whose first half is meant to fail.
_JUMPS = (b"exit", b"return", b"continue", b"break", b"false")


def failing_with_any_line(script: str) -> str:
    """The script, made to fail at its first failing line. A single command is returned as it is."""
    if "\n" not in script.strip():
        return script
    source = script.encode(errors="surrogatepass")
    root = parse_bash(source)
    if [child.type for child in root.children] == ["command"]:
        return script
    for end, has_document in sorted(_overlooked(root), reverse=True):
        if _LINE_ENDS.match(source, end):
            # Nothing may follow on the line that closes a here-document.
            source = source[:end] + (b"\n" if has_document else b"; ") + b"test $? = 0" + source[end:]
    return _STRICT + source.decode(errors="surrogatepass").removeprefix(_STRICT)


def _overlooked(root: "Node") -> Iterator[tuple[int, bool]]:
    """Where each such line ends, and whether that is with a here-document."""
    pending = [root]
    while pending:
        block = pending.pop()
        conditions = block.children_by_field_name("condition")
        parts = [part for part in block.named_children if part.type != "comment" and part not in conditions]
        pending += [part for part in parts if part.type not in ("command", "variable_assignment")]
        if block.type in (*_LINES, "heredoc_redirect"):
            continue
        # A shell exits as its last line does.
        for line in parts[:-1] if block.type in ("program", "subshell") else parts:
            pieces = list(_pieces(line))
            # The grammar reads the end of `! { a; }` as a command.
            if any(piece.text in (b"&&", b"!", b"}") for piece in pieces) and not _jumps(line):
                yield line.end_byte, pieces[-1].type == "heredoc_end"


def _pieces(line: "Node") -> Iterator["Node"]:
    """Its commands and what joins them, in order."""
    pending = [line]
    while pending:
        node = pending.pop()
        if node.type in (*_LINES, "heredoc_redirect"):
            pending += reversed(node.children)
        else:
            yield node


def _jumps(line: "Node") -> bool:
    while line.type in ("list", "compound_statement") and line.named_children:
        line = line.named_children[-1]
    name = line.child_by_field_name("name")
    return name is not None and name.text in _JUMPS
