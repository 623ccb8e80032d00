"""Making a failure count that a pipe would hide, as in `pytest | tail`.

Only some shells have `pipefail`, and it fails `yes | head -1` too. So each command that feeds a pipe is made
to write its exit code to a file.
"""

import re
from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from goalward.goal.bash import parse_bash

if TYPE_CHECKING:
    from tree_sitter import Node

CODES_FILE = "GOALWARD_PIPE_CODES"  # the variable that names that file

_POSIX = ("{ ( ", f' ) || echo $? >>"${CODES_FILE}"; }} ')
_WRAPPERS = {
    # In fish a block holds its output back until it ends, so the command gets a process of its own.
    "fish": ("fish -c '", f'; or echo $status >>"${CODES_FILE}"\' '),
    "cmd": ("(", f' || echo 1 >>"%{CODES_FILE}%") '),
    "csh": ("( ( ", f' ) || echo $status >>"${CODES_FILE}" ) '),
    "tcsh": ("( ( ", f' ) || echo $status >>"${CODES_FILE}" ) '),
}
_READER_LEFT = ("141", "269")  # SIGPIPE; ksh gives the second
_IGNORED_ON_PURPOSE = re.compile(rb"\s*(?:\d?>\S+\s*)*\|\|\s*(?:true|:)\s*(?:$|[;&)}\n])")


def watching_pipes(command: str, shell: str) -> str | None:
    """The command, rewritten for that shell. None if it has no pipe whose failure would be hidden."""
    if "|" not in command.replace("||", ""):
        return None
    source = command.encode(errors="surrogateescape")
    root = parse_bash(source)
    name = PurePath(shell).stem.lower()
    opening, closing = (part.encode() for part in _WRAPPERS.get(name, _POSIX))
    insertions = []
    for start, pipe in () if root.has_error else _feeders(root, source):
        both_streams = b" 2>&1" if pipe.type == "|&" else b""
        insertions += [(start, opening), (pipe.start_byte, both_streams + closing)]
        if name == "fish":
            quoted = range(start, pipe.start_byte)
            insertions += [(place, b"\\") for place in quoted if source[place] in b"'\\"]
    for place, text in sorted(insertions, key=lambda insertion: insertion[0])[::-1]:
        source = source[:place] + text + source[place:]
    return source.decode(errors="surrogateescape") if insertions else None


def hidden_failure(file: Path) -> int:
    """The first exit code in that file that is a failure, or 0."""
    codes = file.read_text().split() if file.exists() else []
    return next((int(code) for code in codes if code.isdigit() and code not in _READER_LEFT), 0)


def _feeders(root: "Node", source: bytes) -> Iterator[tuple[int, "Node"]]:
    """Where each command that feeds a pipe starts, and its pipe.

    Conditions and negations are skipped, since a failure is expected there.
    """
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type in ("command_substitution", "process_substitution", "negated_command"):
            continue
        if node.type == "pipeline":
            if _last_command(node.children[0]).type == "negated_command":
                continue
            if not _IGNORED_ON_PURPOSE.match(source, node.end_byte):
                for stage, pipe in zip(node.children, node.children[1:], strict=False):
                    if pipe.type in ("|", "|&") and b"<<" not in source[stage.start_byte : stage.end_byte]:
                        yield _last_command(stage).start_byte, pipe
        conditions = {child.id for child in node.children_by_field_name("condition")}
        pending += [child for child in node.children if child.id not in conditions]


def _last_command(node: "Node") -> "Node":
    """The grammar reads `a && b 2>&1 | c` as if all of `a && b` fed the pipe."""
    inner = node.child_by_field_name("body") if node.type == "redirected_statement" else node
    if inner and inner.type in ("list", "pipeline"):
        last = _last_command(inner.children[-1])
        first = _last_command(inner.children[0])
        return first if inner.type == "pipeline" and first.type == "negated_command" else last
    return inner if inner and inner.type == "negated_command" else node
