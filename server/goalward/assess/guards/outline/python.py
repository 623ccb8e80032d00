"""pytest and unittest."""

import re

from tree_sitter import Node

from goalward.assess.guards.outline.model import Context, Marker, MarkerKind, Outline, Role
from goalward.assess.guards.stubs import is_stand_in, stubbed_name
from goalward.assess.guards.syntax import chain, field_text, find, line_of, parts, text
from goalward.assess.guards.tokens import is_data, tokens_of

_MARKS: dict[str, MarkerKind] = {
    "skip": "skip",
    "skipif": "skip",
    "skipIf": "skip",
    "skipUnless": "skip",
    "xfail": "xfail",
    "expectedFailure": "xfail",
    "only": "only",
    "flaky": "retry",
}
_SETUP = re.compile(r"(async)?set_?up(_?(class|module|method|function))?", re.IGNORECASE)
_BLOCKS = frozenset({"if_statement", "try_statement", "with_statement", "else_clause", "block"})


def read(outline: Outline) -> None:
    root = outline.parse()
    _read_block(outline, root, Context(collected=outline.collected))
    latest = {(routine.context.scope, routine.name): routine for routine in outline.routines}
    for routine in outline.routines:
        if routine.role == "test" and latest[routine.context.scope, routine.name] is not routine:
            routine.role = "uncollected"
    outline.add_top_level(root)


def _read_block(outline: Outline, block: Node, context: Context) -> None:
    statements = parts(block)
    for statement in statements:
        if statement.type == "expression_statement" and parts(statement)[0].type == "assignment":
            context = context.within(_read_assignment(outline, parts(statement)[0]))
    for statement in statements:
        if statement.type in ("import_statement", "import_from_statement"):
            outline.imports.update(map(text, find(statement, ("identifier",))))
        elif statement.type in _BLOCKS:
            condition = statement.child_by_field_name("condition")
            markers = (Marker("skip", tokens_of(condition), line_of(statement)),) if condition else ()
            _read_block(outline, statement, context.within(Context(markers=markers)))
        elif statement.type.endswith("_definition"):
            _read_definition(outline, statement, context)


def _read_assignment(outline: Outline, assignment: Node) -> Context:
    name, value = field_text(assignment, "left"), assignment.child_by_field_name("right")
    if value is None:
        return Context()
    outline.constants[name] = value
    if is_stand_in(value):
        outline.stand_ins[name] = line_of(assignment)
    if name == "pytestmark":
        return _decorated(outline, parts(value) if value.type in ("list", "tuple") else [value])
    return Context(collected=not (name == "__test__" and text(value) == "False"))


def _read_definition(outline: Outline, statement: Node, context: Context) -> None:
    definition = statement.child_by_field_name("definition") or statement
    decorators = [parts(child)[0] for child in parts(statement) if child.type == "decorator" and parts(child)]
    name, body = field_text(definition, "name"), definition.child_by_field_name("body")
    own = _decorated(outline, decorators)
    if body is None:
        return
    if definition.type == "class_definition":
        bases = field_text(definition, "superclasses")
        collected = name.startswith("Test") or "Test" in bases or bool(bases and "Test" in name)
        inner = Context(scope=(name,), collected=collected or name.endswith(("Mixin", "Base")))
        _read_block(outline, body, context.within(own).within(inner))
        return
    fixture = next((text(decorator) for decorator in decorators if "fixture" in text(decorator)[:40]), "")
    returned = [
        value for last in parts(body)[-1:] if last.type == "return_statement" for value in parts(last)
    ]
    if fixture and returned and is_data(tokens_of(returned[0])):
        outline.constants[name] = returned[0]
        outline.fixtures.add(name)
    role: Role = "helper"
    if _SETUP.fullmatch(name) or "autouse" in fixture:
        role = "setup"
    elif name.startswith("test") and not fixture:
        role, own = "test", context.within(own)
    outline.add(name, role, definition, own if role == "test" else Context(context.scope).within(own))


def _decorated(outline: Outline, decorators: list[Node]) -> Context:
    markers, tables, stubs = [], [], []
    for decorator in decorators:
        links = chain(outline.constants.get(text(decorator), decorator))
        name, arguments = links[-1]
        positional = [argument for argument in arguments or () if argument.type != "keyword_argument"]
        if name in _MARKS:
            conditional = name != "skip" and positional
            markers.append(
                Marker(_MARKS[name], tokens_of(positional[0]) if conditional else (), line_of(decorator))
            )
        elif name in ("parametrize", "expand", "fixture"):
            named = [
                parts(argument)[-1]
                for argument in arguments or ()
                if field_text(argument, "name") in ("argvalues", "params")
            ]
            tables += named or (positional[1:2] if name == "parametrize" else positional[:1])
        elif stub := stubbed_name(links):
            stubs.append((stub, line_of(decorator)))
    return Context(markers=tuple(markers), tables=tuple(tables), stubs=tuple(stubs))
