"""What an OpenAI-compatible server sends back. Servers differ, so nothing about its shape is assumed."""

import json
import re
from typing import Any

from goalward.goal.evidence import Usage
from goalward.goal.text import estimate_tokens, one_line
from goalward.ports import Completion, ModelError

_SETTING = "auxiliary.goal_judge"
_TOO_LONG = re.compile(r"context.(?:length|window|size)|too (?:long|large)|too many tokens", re.I)
_ABOUT_KEY = re.compile(r"api.key", re.I)
_NO_CREDIT = re.compile(r"insufficient.quota|exceeded your current quota|credit", re.I)
_MASKED_KEY = re.compile(r"\S{0,20}\*{4}\S*")  # servers show a wrong key's two ends


def read_completion(body: str, prompt: str, base_url: str) -> Completion:
    reply = _parsed(body)
    choice = _get(reply, "choices", 0)
    if _get(reply, "error") or _get(choice, "error"):
        raise ModelError(f"{base_url} failed: {error_text(body)}")
    if not isinstance(_get(choice, "message"), dict):
        raise ModelError(
            f"{base_url} did not answer as a chat endpoint does: {one_line(body, 80) or 'nothing came'}. "
            f"Check {_SETTING}.base_url, which usually ends in /v1."
        )
    content = _get(choice, "message", "content")
    parts = [_get(part, "text") for part in content] if isinstance(content, list) else [content]
    text = "".join(part for part in parts if isinstance(part, str))
    truncated = str(_get(choice, "finish_reason")).lower() in ("length", "max_tokens", "model_length")
    return Completion(text, _usage(_get(reply, "usage"), text, prompt), truncated)


def error_text(body: str) -> str:
    reply = _parsed(body)
    places = (("error", "message"), (0, "error", "message"), ("choices", 0, "error", "message"))
    found = (_get(reply, *place) for place in (*places, ("error",), ("message",), ("detail",)))
    message = next((each for each in found if isinstance(each, str)), body)
    return _MASKED_KEY.sub("[key]", one_line(message, 400))


def http_error(status: int, said: str, base_url: str, model: str) -> ModelError:
    fix = None
    if status in (401, 403) or (status == 400 and _ABOUT_KEY.search(said)):
        fix = (
            f"Check the judge's key, and that it may use {model}. {_SETTING}.api_key_env names its variable."
        )
    elif status == 402 or (status == 429 and _NO_CREDIT.search(said)):
        fix = "Add credit to that account, or choose another judge."
    elif status == 413 or (status in (400, 422) and _TOO_LONG.search(said)):
        fix = "Lower goals.evidence_chars, or choose a model with a larger context."
    elif status in (400, 404, 405, 422):
        fix = f'Check {_SETTING}.model ("{model}") and {_SETTING}.base_url.'
    message = f"{base_url} answered HTTP {status}: {said.rstrip('.') or 'no reason given'}."
    return ModelError(f"{message} {fix}" if fix else message, permanent=fix is not None)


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
