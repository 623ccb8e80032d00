"""The grammar of shell commands, which is loaded on use to keep it off the start-up path."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node


def parse_bash(source: bytes) -> "Node":
    import tree_sitter_bash
    from tree_sitter import Language, Parser

    return Parser(Language(tree_sitter_bash.language())).parse(source).root_node
