"""Code that puts a stand-in in the place of a function."""

import re

from tree_sitter import Node

from goalward.assess.guards.syntax import Link, text

_STAND_IN = re.compile(
    r"lambda\b|(async )?(\([^()]*\)|\w+) *=>|function\b|(jest|vi|(t\.)?mock)\.fn|sinon\.(stub|fake)"
    r"|(\w+\.)*((Magic|Async)?Mock|create_autospec)\("
)


def stubbed_name(links: list[Link]) -> str | None:
    """The function that this call replaces."""
    names = [link.name for link in links]
    if names[-1] in ("patch", "setattr") or names[-2:] in (["patch", "object"], ["mock", "method"]):
        arguments = links[-1].arguments
    elif len(links) > 2 and names[1] in ("spyOn", "stub"):
        arguments = links[1].arguments
    else:
        return None
    target = next((text(node) for node in (arguments or [])[:2] if node.type == "string"), "")
    return target.strip("'\"").rpartition(".")[2] or None


def is_stand_in(value: Node) -> bool:
    return bool(_STAND_IN.match(text(value)[:200]))
