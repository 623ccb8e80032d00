"""JUnit 4 and 5, and TestNG."""

from tree_sitter import Node

from goalward.assess.guards.outline.model import Context, Marker, Outline, Role
from goalward.assess.guards.syntax import field_text, line_of, parts, text
from goalward.assess.guards.tokens import tokens_of

_TESTS = frozenset({"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate"})
_SETUP = frozenset({"Before", "BeforeClass", "BeforeEach", "BeforeAll", "BeforeMethod"})
_TABLES = frozenset({"CsvSource", "ValueSource", "EnumSource"})


def read(outline: Outline) -> None:
    root = outline.parse()
    for node in parts(root):
        if node.type == "import_declaration":
            outline.imports.add(text(node).rstrip("; ").rpartition(".")[2])
        elif node.type == "class_declaration":
            _read_class(outline, node, Context(collected=outline.collected))


def _modifiers(node: Node) -> tuple[set[str], dict[str, Node]]:
    """The keywords, and the annotations by their simple names."""
    given = [
        child for modifiers in node.children if modifiers.type == "modifiers" for child in modifiers.children
    ]
    annotations = {field_text(child, "name").rpartition(".")[2]: child for child in given if child.is_named}
    return {child.type for child in given}, annotations


def _read_class(outline: Outline, node: Node, context: Context) -> None:
    keywords, annotations = _modifiers(node)
    name = field_text(node, "name")
    collected = not context.scope or "Nested" in annotations or "static" in keywords
    context = context.within(_annotated(annotations)).within(Context((name,), collected=collected))
    if "abstract" in keywords:
        context = Context(context.scope, (*context.markers, Marker("skip", ("abstract",), line_of(node))))
    for member in parts(node.child_by_field_name("body")):
        if member.type == "class_declaration":
            _read_class(outline, member, context)
        elif member.type == "method_declaration":
            _read_method(outline, member, context, junit3="TestCase" in field_text(node, "superclass"))
        for declarator in member.children_by_field_name("declarator"):
            if value := declarator.child_by_field_name("value"):
                outline.constants[field_text(declarator, "name")] = value


def _read_method(outline: Outline, node: Node, context: Context, *, junit3: bool) -> None:
    keywords, annotations = _modifiers(node)
    name = field_text(node, "name")
    if _TESTS & annotations.keys() or (junit3 and name.startswith("test")):
        visible = Context(collected=not keywords & {"private", "static"})
        outline.add(name, "test", node, context.within(_annotated(annotations)).within(visible))
        return
    role: Role = "setup" if _SETUP & annotations.keys() else "helper"
    provides_cases = any(kind in field_text(node, "type") for kind in ("Arguments", "Object[]", "Stream<"))
    returned = [part for part in parts(node.child_by_field_name("body")) if part.type == "return_statement"]
    tables = tuple(parts(returned[-1])) if provides_cases and returned else ()
    outline.add(name, role, node, Context(context.scope, tables=tables))


def _annotated(annotations: dict[str, Node]) -> Context:
    markers, tables = [], []
    for name, annotation in annotations.items():
        arguments, line = annotation.child_by_field_name("arguments"), line_of(annotation)
        options = {
            field_text(part, "key"): part.child_by_field_name("value") or part for part in parts(arguments)
        }
        if name in ("Disabled", "Ignore") or (name == "Test" and text(options.get("enabled")) == "false"):
            markers.append(Marker("skip", (), line))
        elif name.startswith(("Disabled", "Enabled")):
            markers.append(Marker("skip", (name, *tokens_of(arguments)), line))
        elif name == "Test" and (expected := options.get("expected") or options.get("expectedExceptions")):
            markers.append(Marker("xfail", tokens_of(expected), line))
        elif name in _TABLES:
            tables += [value for key, value in options.items() if key == "textBlock" or "array" in value.type]
    return Context(markers=tuple(markers), tables=tuple(tables))
