"""Reading one setting's value. Each reader raises GoalwardError with what it expects."""

import re
from collections.abc import Callable, Sequence
from typing import get_args
from urllib.parse import urlsplit

from goalward.config.settings import Provider
from goalward.goal.errors import GoalwardError
from goalward.goal.quantities import parse_count, parse_duration
from goalward.goal.spelling import nearest

# Scalars stay as they were typed, so that YAML does not turn `no` into false or `4.10` into 4.1.
Value = str | list[str]
Reader = Callable[[Value], object]


def _expected(what: str, value: Value) -> GoalwardError:
    """Only a short value is repeated, because a long one may be a key in the wrong place."""
    harmless = isinstance(value, str) and re.fullmatch(r"[\w .,-]{1,15}", value)
    return GoalwardError(f"must be {what}" + (f', not "{value}".' if harmless else "."))


def _text(value: Value) -> str:
    if not isinstance(value, str):
        raise GoalwardError("takes one value, not a list.")
    return value


def _count(least: int) -> Reader:
    def read(value: Value) -> int:
        text = _text(value)
        try:
            count = 0 if text == "0" else parse_count(text)
        except GoalwardError:
            count = -1
        if count < least:
            raise _expected(f"a whole number, {least:,} or more", value)
        return count

    return read


def _duration(*, allow_zero: bool = False) -> Reader:
    def read(value: Value) -> float:
        text = _text(value)
        try:
            return parse_duration(text + "s" * bool(re.fullmatch(r"[\d.]+", text)), allow_zero=allow_zero)
        except GoalwardError:
            least = "" if allow_zero else " above 0"
            raise _expected(f"a duration{least}, such as 90s, 10m or 1h", value) from None

    return read


def _choice(choices: Sequence[str]) -> Reader:
    def read(value: Value) -> str:
        if (text := _text(value).lower()) in choices:
            return text
        meant = nearest(text, choices, slips=2)
        error = _expected(f"{', '.join(choices[:-1])} or {choices[-1]}", value)
        raise GoalwardError(f'{error} Did you mean "{meant}"?') if meant else error

    return read


def _switch(value: Value) -> bool:
    if (text := _text(value).lower()) not in ("true", "yes", "on", "false", "no", "off"):
        raise _expected("true or false", value)
    return text in ("true", "yes", "on")


def _commands(value: Value, example: str = "git status, git diff") -> tuple[str, ...]:
    if isinstance(value, str) and "," in value:
        raise GoalwardError(f"must be a list in brackets, such as [{example}].")
    commands = value.splitlines() if isinstance(value, str) else value
    if not all(command.strip() for command in commands):
        raise GoalwardError("has an empty entry. Remove it.")
    return tuple(command.strip() for command in commands)


def _address(value: Value) -> str:
    text = _text(value)
    try:
        parts = urlsplit(text)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not text.isprintable() or " " in text:
        raise GoalwardError("must be a full address, such as http://localhost:8000/v1.")
    if "@" in parts.netloc or parts.fragment or not re.fullmatch(r"(?:api-version=[\w.-]+)?", parts.query):
        raise GoalwardError(
            "must hold no password and no query but api-version. Name the key's variable in api_key_env."
        )
    address = text.partition("?")[0].rstrip("/").removesuffix("/chat/completions")
    return f"{address}?{parts.query}" if parts.query else address


def _agent_host(value: Value) -> str:
    text = _text(value)
    loopback = re.fullmatch(r"ws://(?:127\.0\.0\.1|localhost|\[::1\]):(\d{1,5})/?(?:\?tkn=\S+)?", text)
    if not (re.fullmatch(r"unix:[/~\\].+", text) or (loopback and 0 < int(loopback[1]) < 65536)):
        raise GoalwardError("must be on this machine: unix:PATH, with a full path, or ws://127.0.0.1:PORT.")
    return text


def _variable(value: Value) -> str:
    name = _text(value).removeprefix("$").strip("{}%")
    if not re.fullmatch(r"[A-Za-z_]\w{0,63}", name, re.ASCII):
        raise GoalwardError("must be the name of an environment variable, such as MY_JUDGE_KEY, not the key.")
    return name


JUDGE = "auxiliary.goal_judge"
READERS: dict[str, Reader] = {
    "goals.max_turns": _count(1),
    "goals.stall_turns": _count(1),
    "goals.min_progress_tokens": _count(0),
    "goals.check_timeout": _duration(),
    "goals.slow_check": _duration(),
    "goals.turn_timeout": _duration(),
    "goals.answer_timeout": _duration(),
    "goals.max_wait": _duration(),
    "goals.retry_delay": _duration(allow_zero=True),
    "goals.on_user_message": _choice(("continue", "pause")),
    "goals.prove": _switch,
    "goals.review": _choice(("normal", "strict")),
    "goals.evidence_chars": _count(1_000),
    "goals.checkpoint_megabytes": _count(1),
    "agent.command": _text,
    "agent.fallback": lambda value: _commands(value, "codex, gemini"),
    "agent.reviewer": _text,
    "agent.approve": _choice(("ask", "edits", "all")),
    "agent.allow": _commands,
    "agent.host": _agent_host,
    f"{JUDGE}.provider": _choice(get_args(Provider)),
    f"{JUDGE}.model": _text,
    f"{JUDGE}.base_url": _address,
    f"{JUDGE}.api_key_env": _variable,
    f"{JUDGE}.timeout": _duration(),
    "notify": _text,
}
