"""The testing package, and testify's suites."""

import re

from tree_sitter import Node

from goalward.assess.guards.outline.model import Context, Marker, Outline, Role
from goalward.assess.guards.syntax import field_text, find, line_of, parts, text

_TEST = re.compile(r"(Test|Fuzz|Example)(?![a-z])")
_SETUP = frozenset({"TestMain", "init", "SetupTest", "SetupSuite"})
_CONSTRAINT = re.compile(r"//(?:go:build| \+build) (.*)")


def read(outline: Outline) -> None:
    root = outline.parse()
    markers = tuple(
        Marker("skip", tuple(constraint[1].split()), line_of(node))
        for node in root.named_children
        if node.type == "comment" and (constraint := _CONSTRAINT.match(text(node)))
    )
    context = Context(markers=markers, collected=outline.collected)
    for node in parts(root):
        if node.type in ("function_declaration", "method_declaration"):
            name = field_text(node, "name")
            role: Role = "setup" if name in _SETUP else "test" if _is_test(name, node) else "helper"
            outline.add(name, role, node, context if role == "test" else Context())
            continue
        for spec in find(node, ("import_spec", "var_spec", "const_spec")):
            if spec.type == "import_spec":
                package = field_text(spec, "path").strip('"').rpartition("/")[2]
                outline.imports.add(field_text(spec, "name") or package)
            elif values := parts(spec.child_by_field_name("value")):
                outline.constants[field_text(spec, "name")] = values[0]


def _is_test(name: str, node: Node) -> bool:
    """A function with another signature is a helper, whatever its name."""
    parameters = field_text(node, "parameters")
    takes_a_test = parameters == "()" or bool(re.search(r"\*(\w+\.)?[TFC]\b", parameters))
    return bool(_TEST.match(name)) and takes_a_test and node.child_by_field_name("result") is None
