"""The built-in harness, with tokio, rstest and test-case."""

import re

from tree_sitter import Node

from goalward.assess.guards import paths
from goalward.assess.guards.outline.model import Context, Marker, Outline
from goalward.assess.guards.syntax import field_text, find, line_of, parts, text
from goalward.assess.guards.tables import Row, row_values
from goalward.assess.guards.tokens import tokens_of

TEST_ATTRIBUTE = re.compile(r"#\[(?:\w+::)?(?:test|rstest|test_case|quickcheck)\b|#\[cfg\(test\)\]")
_ASSERTING_MACRO = re.compile(r"\b((?:\w{1,9}_)?assert(?:_eq|_ne)?|panic|unreachable)!(?=\()")


def read(outline: Outline) -> None:
    # The grammar leaves a macro's arguments unparsed, so these are respelled as calls and arrays,
    # of the same length.
    source = _ASSERTING_MACRO.sub(r"\1 ", outline.source).replace("vec![", "    [")
    _read_items(outline, outline.parse(source), Context(), for_tests=paths.is_test_code(outline.path))


def _read_items(outline: Outline, items: Node, context: Context, *, for_tests: bool) -> None:
    attributes: list[Node] = []
    for item in parts(items):
        if item.type == "attribute_item":
            attributes.append(item)
            continue
        name = field_text(item, "name")
        is_test = any(TEST_ATTRIBUTE.match(text(attribute)) for attribute in attributes)
        if item.type == "inner_attribute_item":
            context = context.within(_attributed([item]))
        elif item.type == "use_declaration":
            outline.imports.update(map(text, find(item, ("identifier",))))
        elif item.type == "mod_item":
            inner = context.within(_attributed(attributes)).within(Context(scope=(name,)))
            if body := item.child_by_field_name("body"):
                _read_items(outline, body, inner, for_tests=for_tests or is_test or "test" in name)
            elif is_test:
                outline.add(f"mod {name}", "test", item, inner)
        elif item.type == "function_item" and is_test:
            outline.add(name, "test", item, context.within(_attributed(attributes)))
        elif item.type == "function_item" and for_tests:
            outline.add(name, "helper", item, Context(context.scope))
        elif for_tests and (value := item.child_by_field_name("value")):
            outline.constants[name] = value
        attributes = []


def _attributed(attributes: list[Node]) -> Context:
    markers, rows = [], []
    for attribute in attributes:
        tokens, line = tokens_of(parts(attribute)[0]) if parts(attribute) else ("",), line_of(attribute)
        if tokens[0] == "ignore":
            markers.append(Marker("skip", (), line))
        elif tokens[0] == "should_panic":
            markers.append(Marker("xfail", tokens[1:], line))
        elif (tokens[0] == "cfg" and tokens[2:-1] != ("test",)) or (
            tokens[0] == "cfg_attr" and "ignore" in tokens
        ):
            markers.append(Marker("skip", tokens, line))
        elif tokens[0] in ("case", "test_case") and "(" in tokens:
            rows.append(Row(row_values(tokens[tokens.index("(") :]), line, text(attribute)))
    return Context(markers=tuple(markers), rows=tuple(rows))
