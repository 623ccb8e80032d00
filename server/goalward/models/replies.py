"""What an OpenAI-compatible server sends back. Servers differ, so nothing about its shape is assumed."""

import json
import re
from typing import Any

from goalward.goal.evidence import Usage
from goalward.goal.text import estimate_tokens, one_line
from goalward.models.errors import FILTERED, SETTING, Refusal
from goalward.ports import Completion, ModelError

_MASKED_KEY = re.compile(r"\S{0,20}\*{4}\S*")  # servers show a wrong key's two ends


def read_completion(body: str, prompt: str, base_url: str) -> tuple[Completion, int]:
    """The completion, and the number of tokens that the server says it read, or 0."""
    reply = _parsed(body)
    choice = _get(reply, "choices", 0)
    if _get(reply, "error") or _get(choice, "error"):
        raise ModelError(f"{base_url} failed: {error_text(body)}")
    ending = str(_get(choice, "finish_reason")).lower()
    if ending.startswith(("content_filter", "safety", "prohibited", "refusal")) or _get(
        choice, "message", "refusal"
    ):
        raise ModelError(f"{base_url} gave no answer. {FILTERED}", permanent=True)
    if not isinstance(_get(choice, "message"), dict):
        raise ModelError(
            f"{base_url} did not answer as a chat endpoint does: {one_line(body, 80) or 'nothing came'}. "
            f"Check {SETTING}.base_url, which usually ends in /v1."
        )
    content = _get(choice, "message", "content")
    parts = [_get(part, "text") for part in content] if isinstance(content, list) else [content]
    text = "".join(part for part in parts if isinstance(part, str))
    truncated = ending in ("length", "max_tokens", "model_length")
    usage = _usage(_get(reply, "usage"), text, prompt)
    # Some gateways leave what came from a cache out of the count.
    cached = _get(reply, "usage", "prompt_tokens_details", "cached_tokens") or _get(
        reply, "usage", "cache_read_input_tokens"
    )
    counted = usage.input == _get(reply, "usage", "prompt_tokens") and not (
        type(cached) is int and cached > usage.input
    )
    return Completion(text, usage, truncated), usage.input if counted else 0


def error_text(body: str) -> str:
    reply = _parsed(body)
    places = (("error", "message"), (0, "error", "message"), ("choices", 0, "error", "message"))
    found = (_get(reply, *place) for place in (*places, ("error",), ("message",), ("detail",)))
    message = next((each for each in found if isinstance(each, str)), body)
    return _MASKED_KEY.sub("[key]", one_line(message, 400))


def refusal_within(body: str) -> Refusal | None:
    """A gateway answers 200 at once, and then reports its provider's status in the body."""
    reply = _parsed(body)
    status = _get(reply, "error", "code") or _get(reply, "choices", 0, "error", "code")
    return (
        Refusal(status, error_text(body), body, {}) if type(status) is int and 400 <= status < 600 else None
    )


def _usage(reported: object, text: str, prompt: str) -> Usage:
    def figure(name: str) -> float | None:
        value = _get(reported, name)
        return value if type(value) in (int, float) and 0 <= value < 1e12 else None

    read, written, total = figure("prompt_tokens") or 0, figure("completion_tokens"), figure("total_tokens")
    if written is None or (text and not written):
        return Usage(
            estimate_tokens(text), int(read) or estimate_tokens(prompt), figure("cost"), estimated=True
        )
    # Some servers count reasoning in the total alone.
    return Usage(int(max(written, total - read if total and read else 0)), int(read), figure("cost"))


def _parsed(body: str) -> object:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None


def _get(value: Any, *path: str | int) -> Any:
    try:
        for step in path:
            value = value[step]
    except (LookupError, TypeError):
        return None
    return value
