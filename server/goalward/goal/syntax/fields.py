"""The fields' names, and the ways that people write one at the start of a line."""

import re

from msgspec import Struct

from goalward.goal.spelling import squeezed
from goalward.goal.syntax.markdown import BULLET, HEADING, Line


class Field(Struct, frozen=True):
    label: str  # the usual spelling
    summary: str
    aliases: tuple[str, ...] = ()


FIELDS = {
    "objective": Field("objective", "What to do. Lines outside any field are the objective too."),
    "outcome": Field(
        "outcome", "What is true when the goal is met.", ("goal", "done", "done when", "результат", "цель")
    ),
    "verification": Field(
        "verify",
        "The evidence that the judge looks for. It is never run.",
        ("verification", "verified by", "evidence", "proof", "проверка"),
    ),
    "check": Field("check", "A shell command that runs after every turn and must exit with 0.", ("checks",)),
    "constraints": Field(
        "constraints",
        "What must not change or break.",
        ("constraint", "preserve", "must not", "do not change", "ограничения"),
    ),
    "boundaries": Field(
        "boundaries",
        "Where the agent may edit. A list of paths or globs is enforced; ! excludes.",
        ("boundary", "scope", "allowed", "files", "границы"),
    ),
    "stop_when": Field(
        "stop when",
        "When to stop and ask instead of going on.",
        ("blocked", "stop if blocked", "give up when", "остановиться если"),
    ),
    "subgoal": Field(
        "subgoal",
        "One more criterion that must be met.",
        ("subgoals", "criteria", "acceptance criteria", "success criteria", "definition of done"),
    ),
    "prove": Field("prove", "yes: the goal is not done until a check or a test that failed before passes."),
    "tests_may_change": Field(
        "tests may change", "Paths of tests whose expected values the agent may alter."
    ),
    "measure": Field(
        "measure", "A shell command that runs after every turn. The last number that it prints is the result."
    ),
    "target": Field("target", "What the measure must reach: <= 50, >= 90, or -20% from the start."),
}
# Documents use these names for prose, so only the reader of a whole goal can tell whether they are fields.
PAIRED = ("measure", "target")
NAMES = {name: key for key, field in FIELDS.items() for name in (field.label, *field.aliases)}
_BY_LETTERS = {squeezed(name): key for name, key in NAMES.items()}
_MEANINGFUL = {"preserve", "mustnot", "donotchange"}

SWITCH = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}

_LABEL_SIGN = re.compile("[:：#*_]")
_LABEL = re.compile(
    r"[\u200b\ufeff]?"  # invisible, and carried along by copying
    r"(?:[-•](?=\w)|[^\w\s`'\"“«<>(\[#*/.!$-]{1,2}\s)?"  # a bullet with no space, or an emoji
    r"(?P<open>[*_]{0,3})(?P<name>[^\W\d_](?:[^\W\d]|[\s-]){0,30}?)(?:\s#?[0-9]{1,3}|\(s\))?"
    r"(?P<close>[*_]{0,3})\s{0,8}(?:(?P<colon>[:：])(?!:|//)|#{0,6}$)"
)


class Label(Struct, frozen=True):
    """A name that opens a line. `field` is None if the name is not a field's."""

    field: str | None
    name: Line
    value: Line
    indent: int
    bulleted: bool
    level: int  # of its heading, or 0

    @property
    def carries_meaning(self) -> bool:
        """Without "must not", a prohibition would read as a request."""
        return squeezed(self.name.text) in _MEANINGFUL

    @property
    def plural(self) -> bool:
        return self.name.text.lower().endswith(("s", "criteria", "of done"))


def field_named(name: str) -> str | None:
    return _BY_LETTERS.get(squeezed(name))


def read_label(line: Line, underlined: bool = False, *, paired: bool = False) -> Label | None:
    """The label that opens the line, if any. `measure` and `target` count as fields only with `paired`."""
    if not (underlined or _LABEL_SIGN.search(line.text)):
        return None
    heading = HEADING.match(line.text)
    rest = line.without(HEADING).without(BULLET)
    match = _LABEL.match(rest.text)
    if not match:
        return None
    bulleted = bool(BULLET.match(line.text))
    bold = bool(match["open"]) and match["open"] == match["close"]
    if not (match["colon"] or heading or underlined or bold):
        return None
    value = rest.part(match.end())
    if match["open"] and not match["close"]:
        if value.text.startswith(match["open"]):
            value = value.part(len(match["open"]))
        elif value.text.endswith(match["open"]):
            value = value.part(0, len(value.text) - len(match["open"]))
    value = value.stripped()
    if value.text in ("|", "|-", ">", ">-"):  # YAML's way to say that the value follows
        value = value.part(len(value.text))
    level = len(heading[1]) if heading else 2 * (underlined and not match["colon"])
    name = rest.part(*match.span("name")).stripped()
    field = field_named(name.text)
    if field == "prove" and squeezed(value.without_comment().text) not in SWITCH:
        field = None  # as in "Prove: every even number above 2 …"
    if field in PAIRED and not paired:
        field = None
    return Label(field, name, value, line.indent, bulleted, level)
