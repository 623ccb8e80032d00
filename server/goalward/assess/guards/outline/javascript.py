"""Jest, Vitest, Mocha, Jasmine, Playwright, AVA and node:test, in JavaScript and TypeScript."""

import re
from collections import defaultdict

from tree_sitter import Node

from goalward.assess.guards.outline.model import Context, Marker, MarkerKind, Outline
from goalward.assess.guards.stubs import is_stand_in
from goalward.assess.guards.syntax import (
    FUNCTIONS,
    Link,
    bare,
    bound_names,
    chain,
    dotted,
    field_text,
    find,
    line_of,
    parts,
    text,
)
from goalward.assess.guards.tokens import string_content, tokens_of

_DECLARATION = re.compile(r"([xf]?)(it|test|specify|describe|context|suite)")
_SETUP = frozenset({"before", "beforeEach", "beforeAll", "after", "afterEach", "afterAll"})
_MODIFIERS: dict[str, MarkerKind] = {
    "x": "skip",
    "skip": "skip",
    "skipIf": "skip",
    "runIf": "skip",
    "todo": "skip",
    "fixme": "skip",
    "fail": "xfail",
    "fails": "xfail",
    "failing": "xfail",
    "f": "only",
    "only": "only",
    "retry": "retry",
}


def read(outline: Outline) -> None:
    root = outline.parse()
    _visit(outline, root, Context(collected=outline.collected))
    _read_module_mocks(outline, root)
    outline.add_top_level(root)


def _read_module_mocks(outline: Outline, root: Node) -> None:
    imported: defaultdict[str, list[str]] = defaultdict(list)
    mocked = {}
    for statement in parts(root):
        if source := statement.child_by_field_name("source"):
            imported[string_content(source)] += map(text, find(statement, ("identifier",)))
        elif statement.type == "expression_statement":
            links = chain(parts(statement)[0])
            if dotted(links) in ("vi.mock", "jest.mock") and links[-1].arguments:
                mocked[string_content(links[-1].arguments[0])] = line_of(statement)
    outline.stand_ins |= {name: line for module, line in mocked.items() for name in imported[module]}


def _visit(outline: Outline, node: Node, context: Context) -> None:
    if node.type == "import_statement":
        outline.imports.update(map(text, find(node, ("identifier",))))
        return
    if node.type == "variable_declarator" and _read_variable(outline, node, context):
        return
    if node.type == "call_expression" and _read_call(outline, node, context):
        return
    if node.type == "function_declaration":
        outline.add(field_text(node, "name"), "helper", node, Context(context.scope))
    elif node.type == "if_statement":
        marker = Marker("skip", tokens_of(node.child_by_field_name("condition")), line_of(node))
        context = context.within(Context(markers=(marker,)))
    elif node.type == "for_in_statement":
        context = context.within(Context(tables=tuple(node.children_by_field_name("right"))))
    if node.type == "function_declaration" and not re.search(r"\b(it|test)\(", text(node)):
        return
    for child in node.named_children:
        _visit(outline, child, context)


def _read_variable(outline: Outline, node: Node, context: Context) -> bool:
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    if value is None:
        return True
    if value.type in FUNCTIONS:
        outline.add(text(name), "helper", value, Context(context.scope))
        return False
    if chain(value)[0].name == "require":
        outline.imports.update(bound_names(name))
    elif context.scope:
        outline.group_constants.setdefault(context.scope, {})[text(name)] = value
    else:
        outline.constants[text(name)] = value
    if is_stand_in(value):
        outline.stand_ins[text(name)] = line_of(node)
    return True


def _read_call(outline: Outline, node: Node, context: Context) -> bool:
    links = chain(node)
    last, arguments = links[-1].name, links[-1].arguments or []
    callback = next((argument for argument in arguments if bare(argument).type in FUNCTIONS), None)
    if last == "forEach" and callback:
        tables = node.children_by_field_name("function")[0].children_by_field_name("object")
        _visit(outline, callback, context.within(Context(tables=tuple(tables))))
        return True
    if last in _SETUP and callback:
        outline.add(last, "setup", callback, Context(context.scope))
        return True
    declared = _DECLARATION.fullmatch(links[0].name)
    if not declared or not arguments or (callback is None and "string" not in arguments[0].type):
        return False
    name = string_content(arguments[0]) if arguments[0] != callback else ""
    own = _modifiers(declared[1], links, line_of(node))
    is_group = declared[2] in ("describe", "context", "suite") or any(
        link.name == "describe" for link in links
    )
    if is_group and callback:
        _visit(outline, callback, context.within(own).within(Context(scope=(name,))))
    elif not is_group:
        outline.add(name, "test", callback or node, context.within(own))
        outline.routines[-1].line = line_of(node)
    return True


def _modifiers(prefix: str, links: list[Link], line: int) -> Context:
    markers = [Marker(_MODIFIERS[prefix], (), line)] if prefix else []
    tables = []
    for name, arguments in links[1:]:
        if name in _MODIFIERS:
            condition = tokens_of(arguments[0]) if name.endswith("If") and arguments else ()
            markers.append(Marker(_MODIFIERS[name], condition, line))
        elif name in ("each", "for") and arguments:
            tables.append(arguments[0])
    options = [argument for argument in links[-1].arguments or () if argument.type == "object"]
    for option in (pair for given in options for pair in parts(given)):
        key, value = field_text(option, "key"), option.child_by_field_name("value")
        if key in _MODIFIERS and value and text(value) != "false":
            condition = () if value.type in ("true", "string") else tokens_of(value)
            markers.append(Marker(_MODIFIERS[key], condition, line))
    return Context(markers=tuple(markers), tables=tuple(tables))
