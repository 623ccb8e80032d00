"""`--model NAME` on a line of flags. Anywhere else it is text, as in "add a --model option"."""

import re

from goalward.goal.errors import GoalwardError
from goalward.goal.syntax.flags import read_flags, without_flags
from goalward.goal.syntax.markdown import LINE_END, Line

_FLAG_LINE = re.compile(r"(?P<lead>\s*(?:[-*+]\s+)?)(?P<flags>(?:--|[—–])\S.*)")
_MODEL = re.compile(
    r"""(?<!\S)(?:--|[—–]-?)model(?![\w-])"""
    r"""(?:[=\s]\s*(?:["“]([^"”]+)["”]|'([^']+)'|`([^`]+)`|([^\s"'`—–-]\S*)))?""",
    re.IGNORECASE,
)
_FENCE = re.compile(r"\s*(?:```|~~~)")


def take_model(text: str) -> tuple[str | None, str]:
    """The model, and the text without its flag. Raises GoalwardError if the flag has no name."""
    model, in_code = None, False
    lines: list[str] = []
    for line in LINE_END.split(text):
        in_code ^= bool(_FENCE.match(line))
        continues_a_command = bool(lines) and lines[-1].endswith("\\")
        flags = None if in_code or continues_a_command else _FLAG_LINE.fullmatch(line)
        found = _MODEL.search(flags["flags"]) if flags else None
        rest = _MODEL.sub("", flags["flags"]).strip() if flags else ""
        if not (flags and found and _only_flags(rest)):
            lines.append(line)
        elif found.lastindex:
            model = found[found.lastindex].rstrip(",;")
            lines.append(flags["lead"] + rest if rest else "")
        elif flags["lead"].strip():  # a list of a program's own options
            lines.append(line)
        else:
            raise GoalwardError(f"--model needs a model's name. The line is: {line.strip()[:200]}")
    return model, "\n".join(lines)


def _only_flags(text: str) -> bool:
    line = Line(0, 0, text)
    return not without_flags(line, list(read_flags(line))).text
