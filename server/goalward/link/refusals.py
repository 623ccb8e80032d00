"""Sends a refusal as JSON, so that another process can raise the same error."""

from typing import Any

from msgspec import to_builtins

from goalward.goal.errors import GoalwardError, NoHeadroomError
from goalward.goal.messages import Message


def refusal_of(error: Exception) -> dict[str, Any]:
    message = error.message if isinstance(error, GoalwardError) else Message(str(error))
    return {"refusal": to_builtins(message), "no_headroom": isinstance(error, NoHeadroomError)}


def error_from(refusal: dict[str, Any]) -> GoalwardError:
    kind = NoHeadroomError if refusal["no_headroom"] else GoalwardError
    return kind(Message.from_json(refusal["refusal"]))
