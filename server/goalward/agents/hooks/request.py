"""A request is one message and all the work that answers it. A held Stop hook can make it several turns."""

from pathlib import Path
from typing import Literal

from msgspec import Struct


class Message(Struct, frozen=True):
    """A message that was submitted to a chat. `ref` is set on Goalward's own wake-up calls."""

    conversation: str
    text: str
    transcript: Path
    ref: str | None = None
    automatic: bool = False  # nobody typed it: it is a notice, or the agent has sent it
    may_command: bool = True  # it came by a way that only the user has
    request: str = ""  # the client's id for the request that it begins or joins


class RequestState(Struct, frozen=True):
    """`waiting` is for the user's approval, `limit` is the editor's limit on model calls in one request,
    `unavailable` means that it could not be sent, and `unknown` that the editor cannot see it now.
    """

    kind: Literal[
        "running",
        "waiting",
        "finished",
        "limit",
        "cancelled",
        "failed",
        "rate_limited",
        "unavailable",
        "unknown",
    ]
    detail: str = ""
    error_name: str = ""  # the client's own word for a failure
