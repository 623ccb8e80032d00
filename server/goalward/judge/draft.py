"""Expanding a sentence into a contract."""

from collections.abc import Callable
from typing import Any

from goalward.goal.evidence import Usage
from goalward.goal.spec import Contract, GoalSpec
from goalward.goal.syntax.paths import may_be_outside, read_path
from goalward.goal.text import cut, one_line
from goalward.judge.answers import Unreadable, clean, read_answer
from goalward.judge.quoting import Quoter
from goalward.judge.tries import Query, ask
from goalward.ports import Model

INSTRUCTIONS = """\
You turn a user's request to a coding agent into a short contract, against which the agent's work is judged. \
You have no tools. Keep to what the user asked for: add no features, and invent no requirements, paths or \
commands. Write in the user's language.

Answer with one JSON object and nothing else. Use null or [] for whatever you have no ground for.
{
  "outcome": "what is true when the work is finished",
  "verification": "the evidence that proves it: test results, or what the diff must show",
  "constraints": "what must not change or break",
  "boundaries": "where the work belongs, in words",
  "stop_when": "when the agent should stop and ask a person",
  "checks": ["up to three test or lint commands that need no input, and exit with 0 if the work is right"],
  "paths": ["the folders and files that the agent needs to edit, tests included, relative to the workspace"]
}"""

_FIELDS = Contract.__struct_fields__
_LONGEST_FIELD = 2_000
_LONGEST_CHECK = 200  # the user must be able to read all of what they say yes to
_MOST_CHECKS = 3
_MOST_PATHS = 20
_MOST_FACTS = 12_000
_SCHEMA = {
    "type": "object",
    "properties": {
        **{field: {"type": ["string", "null"], "maxLength": 600} for field in _FIELDS},
        "checks": {"type": "array", "items": {"type": "string"}, "maxItems": _MOST_CHECKS},
        "paths": {"type": "array", "items": {"type": "string"}},
    },
    "required": [*_FIELDS, "checks", "paths"],
}


async def draft(
    model: Model, text: str, facts: str, spend: Callable[[Usage], None], *, retry_delay: float = 1.0
) -> GoalSpec:
    """The objective stays the user's `text`. The checks and paths are offers: each needs the user's yes."""
    quoter = Quoter()

    def question(room: int) -> str:
        return (
            f"# The user's request\n{text}\n\n"
            f"# The workspace\n{quoter.notice}\n{quoter.quote(cut(facts, room))}\n\n"
            "# Your answer\nGive the contract for that request, as the JSON object alone."
        )

    query = Query(INSTRUCTIONS, question, _MOST_FACTS, _SCHEMA)
    value = await ask(model, query, _read_contract, retry_delay=retry_delay, spend=spend)
    checks = [check for check in _texts(value.get("checks")) if _is_plain(check)]
    return GoalSpec(
        objective=text,
        contract=Contract(**{field: _field(value.get(field)) for field in _FIELDS}),
        checks=tuple(checks[:_MOST_CHECKS]),
        paths=_paths(_texts(value.get("paths"))),
    )


def _read_contract(answer: str) -> dict[str, Any]:
    for found in reversed(read_answer(answer).objects):
        value = found.value["contract"] if isinstance(found.value.get("contract"), dict) else {}
        value = found.value | value
        if any(_field(value.get(field)) for field in _FIELDS):
            return value
    raise Unreadable("it holds no contract")


def _texts(value: object) -> list[str]:
    texts = (clean(each) for each in (value if isinstance(value, list) else [value]) if isinstance(each, str))
    return list(dict.fromkeys(text for text in texts if text.lower() not in ("", "null", "none", "n/a")))


def _field(value: object) -> str | None:
    return one_line("; ".join(_texts(value)), _LONGEST_FIELD) or None


def _is_plain(text: str) -> bool:
    return len(text) <= _LONGEST_CHECK and text.isprintable()


def _paths(texts: list[str]) -> tuple[str, ...]:
    """Returns all of the paths or none, since a partial list would shut the agent out of the rest."""
    paths = [path for text in texts if (path := read_path(text, lambda _: True))]
    usable = all(map(_is_plain, texts)) and not any(map(may_be_outside, [*texts, *paths]))
    return tuple(paths) if usable and len(paths) <= _MOST_PATHS else ()
