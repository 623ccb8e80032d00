"""Calls to assertion libraries, as relations."""

import re

from tree_sitter import Node

from goalward.assess.guards.assertions.conditions import Stated, related
from goalward.assess.guards.syntax import FUNCTIONS, Link, field_text, text

_SPELLINGS = {
    "equal": "equal equals deepequals eq eql be is same sameas equalto strictequal deepequal deepstrictequal "
    "equalvalues listequal dictequal tupleequal setequal sequenceequal multilineequal arrayequals "
    "iterableequals exactly sameinstanceas",
    "not equal": "ne",
    "truthy": "true truthy ok assert that",
    "not truthy": "false falsy",
    "null": "none null nil undefined noerror",
    "not null": "defined error exist",
    "less": "less lessthan below",
    "not less": "greaterequal greaterorequal greaterthanorequal greaterthanorequalto least",
    "greater": "greater greaterthan above",
    "not greater": "lessequal lessorequal lessthanorequal lessthanorequalto most",
    "in": "in",
    "contains": "contain contains include includes containequal",
    "instance": "instance instanceof",
    "length": "length lengthof len size",
    "empty": "empty",
    "not empty": "present",
    "close": "almostequal closeto indelta",
    "raises": "raises raisesregex throwsasync throw throws throwerror throwsexactly thrownby panics rejects",
}
_RELATIONS = {word: relation for relation, words in _SPELLINGS.items() for word in words.split()}
_ARITY = {"truthy": 1, "null": 1, "empty": 1} | dict.fromkeys(
    ("equal", "less", "greater", "in", "contains", "instance", "length", "erroris"), 2
)
_FILLERS = frozenset({"debug", "prop", "assert", "to", "be", "is", "have", "has", "been", "does"})
_OPENERS = frozenset(
    {"expect", "assertThat", "assert_that", "assertThatThrownBy", "assertThatCode", "Expect"}
)
_NAMESPACES = frozenset({"assert", "require", "Assert", "Assertions"})
_FUNCTION = re.compile(r"(debug_|prop_)?assert(?!All$)|(raises|warns|deprecated_call)$")
# AVA, tap and tape put assertions on the test's argument: `t`, or `st` and the like in a subtest.
_TEST_ARGUMENT = re.compile(
    r"(s\d?)?t\.(is|not|true|false|truthy|falsy|like|same|match|error|(not|doesNot)?([oO]k|[tT]hrows?(Async)?)|"
    r"\w*[eE]quals?)"
)
_MOCK_ASSERTION = re.compile(r"assert_\w*(call|await)")
_REQUESTS = frozenset({"get", "post", "put", "patch", "delete"})
_DESCRIBING = frozenset({"as", "describedAs", "withFailMessage", "withContext", "soft"})
_CHAI_PROPERTIES = frozenset({"true", "false", "null", "undefined", "ok", "empty", "exist"})


def assertion(links: list[Link], language: str) -> list[Stated]:
    """What this chain of calls asserts: nothing, if it is no assertion."""
    names = [link.name for link in links]
    if names[:2] == ["assertWithMessage", "that"]:  # Truth
        return _fluent(links[1:])
    start = next((index for index, name in enumerate(names) if name in _OPENERS), None)
    if start is not None and (start == 0 or names[start] != "expect" or names[0] == "chai"):
        return _fluent(links[start:])
    if start is not None and not _REQUESTS.isdisjoint(names[:start]):  # supertest
        return [Stated("response", link.arguments or []) for link in links if link.name == "expect"]
    name, arguments = links[-1]
    if arguments is None:
        return []
    if names[0] == "verify" or (len(names) > 1 and _MOCK_ASSERTION.match(name)):
        return [Stated(".".join(names), [node for link in links for node in link.arguments or ()])]
    in_namespace = not _NAMESPACES.isdisjoint(names[:-1]) and name not in ("New", "assertAll")
    if (
        in_namespace
        or _FUNCTION.match(name)
        or (language != "go" and _TEST_ARGUMENT.fullmatch(".".join(names)))
    ):
        return _direct(name, arguments, language)
    return []


def _meaning(name: str) -> tuple[str, bool]:
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z0-9]+|[A-Z]+", name)]
    kept = [word for word in words if word != "not"]
    while len(kept) > 1 and kept[0] in _FILLERS:
        kept.pop(0)
    word = "".join(kept) or "equal"
    relation = _RELATIONS.get(word) or _RELATIONS.get(word.removesuffix("f"), word)
    return relation.removeprefix("not "), relation.startswith("not ") == ("not" in words)


def _fluent(links: list[Link]) -> list[Stated]:
    if links[0].arguments is None and len(links) > 1 and links[1].name not in _DESCRIBING:
        return [Stated("count", links[1].arguments or [])] if "ssertions" in links[1].name else []
    subject = (links[0].arguments or links[-1 if len(links) == 1 else 1].arguments or [])[:1]
    stated: list[Stated] = []
    positive, prefix = True, "raises " if "Thrown" in links[0].name else ""
    for name, arguments in links[1:]:
        if name == "not":
            positive = not positive
        elif name == "rejects":
            prefix = "raises "
        elif name not in _DESCRIBING and (arguments is not None or name in _CHAI_PROPERTIES):
            relation, holds = _meaning(name)
            operands = (subject + (arguments or []))[: _ARITY.get(relation)]
            if prefix and relation != "raises":
                relation = "raises" if relation == "instance" else prefix + relation
            stated += related(relation, operands, holds == positive, name)
    return stated


def _direct(name: str, arguments: list[Node], language: str) -> list[Stated]:
    relation, positive = _meaning(name)
    arguments = [argument for argument in arguments if field_text(argument, "name") not in ("msg", "err_msg")]
    arity = _ARITY.get(relation)
    if language == "go" and arguments and re.fullmatch(r"[tb]|tb|\w+\.T\(\)", text(arguments[0])[:20]):
        arguments = arguments[1:]
    if language == "java":
        if arity and len(arguments) > arity and _is_message(arguments[0]) and not _is_message(arguments[-1]):
            arguments = arguments[1:]
        if relation == "equal" and len(arguments) > 2 and not _is_message(arguments[2]):
            relation, arity = "close", 3
        if relation in ("raises", "instance", "close"):
            arguments = arguments[1::-1] + (arguments[2:] if relation == "close" else [])
    if language == "python" and name in ("raises", "assertRaises") and len(arguments) > 1:
        if arguments[1].type == "lambda":
            arguments = arguments[::-1]
        elif arguments[1].type != "keyword_argument":
            relation = "raises when called"
    return related(relation, arguments[:arity], positive, name)


def _is_message(argument: Node) -> bool:
    return argument.type in FUNCTIONS or text(argument).startswith('"')
