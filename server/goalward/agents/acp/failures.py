"""What an agent's error means: try again, wait for a limit to reset, or have the user log in."""

import re
from datetime import datetime
from typing import Literal

from goalward.agents.acp.fields import number, text
from goalward.agents.acp.resets import seconds_to_reset
from goalward.goal.errors import GoalwardError
from goalward.goal.text import one_line

_AUTH_REQUIRED = -32000
_MESSAGE_CHARS = 600
_RATE_LIMIT = re.compile(
    r"\b429\b|rate.?limit|too many requests|(?<!disk )quota|usage.?limit|resource.?exhausted|hit your limit",
    re.IGNORECASE,
)
_LOGIN = re.compile(
    r"\b401\b|unauthori[sz]ed|authentication.(required|failed|error)|not logged in|please (run /)?log ?in"
    r"|(invalid|incorrect|missing).(x-)?api.key|api.key (is )?(not valid|invalid|missing)",
    re.IGNORECASE,
)
_LIMIT_NOTICE = re.compile(
    r"\W*((api )?error:|429 too many|you('ve|’ve| have)? (hit|exceeded|reached|exhausted) your\b"
    r"|(\w+ ){0,2}(rate.limit|usage limit|quota) (reached|exceeded|exhausted)\s*([.:;,|!]|$))",
    re.IGNORECASE,
)


class AgentFailure(GoalwardError):
    def __init__(
        self,
        message: str,
        outcome: Literal["failed", "rate_limited", "unusable"] = "failed",
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.retry_after = retry_after


def read_error(message: str, login: str, code: object = None, data: object = None) -> AgentFailure:
    """`login` tells the user how to log in to this agent."""
    detail = text(data) or text(data, "message") or text(data, "details")
    whole = one_line(message if detail in message else f"{message}: {detail}", 10_000)
    shown = one_line(whole.removeprefix("Internal error: "), _MESSAGE_CHARS)
    if code == 429 or _RATE_LIMIT.search(whole):
        given = number(data, "retryAfter") or number(data, "retry_after")
        return AgentFailure(
            shown, "rate_limited", given or seconds_to_reset(whole, datetime.now().astimezone())
        )
    if code in (_AUTH_REQUIRED, 401) or _LOGIN.search(whole):
        return AgentFailure(f"The agent needs a login ({shown}). {login}, then try again.", "unusable")
    return AgentFailure(shown)


def is_limit_notice(reply: str) -> bool:
    """Is this whole reply a provider's refusal, and not a model's words about rate limits?"""
    return len(reply) < _MESSAGE_CHARS and bool(_LIMIT_NOTICE.match(reply) and _RATE_LIMIT.search(reply))
