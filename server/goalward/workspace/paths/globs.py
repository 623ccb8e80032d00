"""Globs as git reads them, as regular expressions that do not backtrack exponentially."""

import re

_TOKEN = re.compile(r"\*+|\\.|\[[!^]?+\]?+(?:\[:[a-z]+:\]|\\.|[^\]])*+\]|.", re.DOTALL)
_MEMBER = re.compile(r"\[:([a-z]+):\]|\\?(.)(?:-\\?(.))?", re.DOTALL)
_CLASSES = {
    "alnum": "a-zA-Z0-9",
    "alpha": "a-zA-Z",
    "blank": r" \t",
    "digit": "0-9",
    "lower": "a-z",
    "space": r"\s",
    "upper": "A-Z",
    "xdigit": "0-9a-fA-F",
}


def has_wildcard(pattern: str) -> bool:
    return any(character in pattern for character in "*?[")


def name_regex(pattern: str) -> str:
    """The expression for one name, in which no wildcard matches a slash."""
    runs = [""]
    for token in _TOKEN.findall(pattern):
        if token.startswith("*"):
            runs.append("")
        elif token == "?":
            runs[-1] += "[^/]"
        elif token.startswith("[") and len(token) > 1:
            runs[-1] += _set_regex(token[1:-1])
        else:
            runs[-1] += re.escape(token[-1])
    return _with_gaps(runs, "[^/]*")


def path_regex(pattern: str) -> str:
    """The expression for a path that has a slash after every name, the last included. `**` spans folders."""
    runs = [""]
    names = pattern.split("/")
    for name in names:
        if name == "**":
            runs.append("")
        else:
            runs[-1] += name_regex(name) + "/"
    if names[-1] == "**":
        runs[-1] = "[^/]+/"
    return _with_gaps(runs, "(?:[^/]+/)*")


def _with_gaps(runs: list[str], gap: str) -> str:
    if len(runs) == 1:
        return runs[0]
    # The earliest place where a middle run fits is always as good as any later one.
    middle = "".join(f"(?>{gap}?{run})" for run in runs[1:-1])
    return f"{runs[0]}{middle}{gap}{runs[-1]}"


def _set_regex(body: str) -> str:
    negated = body.startswith(("!", "^"))
    members = ""
    for name, first, last in _MEMBER.findall(body[negated:]):
        if name:
            members += _CLASSES.get(name, "")
        else:
            members += re.escape(first) + (f"-{re.escape(last)}" if last > first else "")
    if negated:
        return f"[^/{members}]"
    return f"(?!/)[{members}]" if members else "(?!)"
