"""An agent's word that a test contradicts the goal. Only the user can say which of the two is right."""

import re

from msgspec import Struct

from goalward.goal.spec import GoalSpec
from goalward.goal.text import cut, on_one_line, one_line

HOW_TO_SAY_IT = "A test contradicts the goal: FILE::TEST: why"

_CONTRADICTS = re.compile(
    r"\b(?:contradicts?|conflicts? with)\W{1,4}(?:what )?(?:the|this|your|my) (?:\w+ )?"
    r"(?:goal|objective|task)\b",
    re.IGNORECASE,
)
_DENIED = re.compile(r"\b(?:no|none|nothing|not|never|neither|if|whether|unless)\b|n['’]t\b", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[.!?;:,]\s|\n|\bbut\b")
_MOST_CHARS = 1000


class Dispute(Struct, frozen=True):
    """With no `path`, the test was not found, and `source` is the output of the check that fails."""

    words: str  # what the agent said
    source: str
    path: str = ""
    name: str = ""
    line: int | None = None

    @property
    def key(self) -> str:
        return key_of(self.path, self.name)

    @property
    def fact(self) -> str:
        test = f"the test {on_one_line(self.key)}" if self.path else "a test"
        return f"The agent says that {test} contradicts the goal."

    @property
    def why(self) -> str:
        """The agent's words, less the opening that it was told to use."""
        return self.words.partition(HOW_TO_SAY_IT.partition("FILE")[0])[2] or self.words

    def beside(self, spec: GoalSpec) -> str:
        """The question for the user, with the goal beside the test. The first line makes sense by itself."""
        asked = [text for name, text in spec.criteria().items() if name != "boundaries"]
        test = (
            f"The test, at {on_one_line(self.path)}:{self.line or 1}" if self.path else "The check's output"
        )
        sides = {"The goal": cut("\n".join(asked), 2000), test: self.source, "The agent": self.why}
        lines = [f"{self.fact} Which is right?"]
        for heading, text in sides.items():
            lines += [f"{heading}:", *(f"    {line}" for line in text.splitlines())]
        return "\n".join(lines)


def key_of(path: str, name: str) -> str:
    return f"{path}::{name}" if name else path


def raised_in(reply: str) -> str:
    """The agent's claim that a test contradicts the goal, to the end of its paragraph, or an empty string."""
    for found in reversed([*_CONTRADICTS.finditer(reply)]):
        start = reply.rfind("\n", 0, found.start()) + 1
        lead = reply[max(start, found.start() - _MOST_CHARS) : found.start()]
        rest = reply[found.start() : found.end() + _MOST_CHARS].partition("\n\n")[0]
        words, clause = one_line(lead + rest, 2 * _MOST_CHARS), _CLAUSE_END.split(lead)[-1]
        names_nothing = re.match(
            r"\W*(?:none|no|n/a|FILE::TEST)\W*(?:why)?$", rest[len(found[0]) :], re.IGNORECASE
        )
        if "test" in words.lower() and not _DENIED.search(clause) and not names_nothing:
            return words
    return ""
