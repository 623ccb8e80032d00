"""What an agent's error means: try again, wait for a limit, begin a new conversation, or get the user.

An error's structured fields outrank its wording.
"""

import json
import re
from datetime import datetime
from typing import Literal

from goalward.agents.fields import field, number, text
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Attempt, DeadEnd
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace
from goalward.goal.resets import passes_by_itself, seconds_to_reset
from goalward.goal.text import one_line

Kind = Literal["limit", "login", "payment", "overflow", "other"]

_MESSAGE_CHARS = 600
_QUOTA_EXCEEDED = -32003  # ACP's code, for a window that is used up and for an empty account alike
_CODES: dict[object, Kind] = {
    -32000: "login",
    _QUOTA_EXCEEDED: "limit",
    401: "login",
    402: "payment",
    413: "overflow",
    429: "limit",
}
_NAME_KEYS = (
    "errorKind",
    "codexErrorInfo",
    "codex_error_info",
    "errorName",
    "errorType",
    "type",
    "code",
    "reason",
)
# In lower case, without underscores.
_NAMES: dict[str, Kind] = {
    **dict.fromkeys(("ratelimit", "ratelimiterror", "ratelimitexceeded", "usagelimitexceeded"), "limit"),
    **dict.fromkeys(("authenticationfailed", "authentication", "providerautherror", "unauthorized"), "login"),
    **dict.fromkeys(("billingerror", "insufficientquota", "creditsexhausted"), "payment"),
    **dict.fromkeys(("contextoverflowerror", "contextwindowexceeded", "contextlengthexceeded"), "overflow"),
    **dict.fromkeys(("contextlimit", "maxoutputtokens", "messageoutputlengtherror"), "overflow"),
    **dict.fromkeys(("servererror", "internalservererror", "overloaded", "modelnotfound"), "other"),
    "invalidrequest": "other",
}
_YOUR_LIMIT = r"you(?:['’]ve| have)? (?:hit|exceeded|reached|exhausted) your (?:[\w.-]+ ){0,4}?"
_WORDING: dict[Kind, re.Pattern[str]] = {
    "overflow": re.compile(
        r"(prompt|input|conversation|request) (is )?too (long|large)|maximum context length"
        r"|context.(length|window|limit|size).(is |was |has been )?(exceeded|reached|full)"
        r"|exceed(s|ed)? (\S+ ){0,4}context.(length|window|limit|size)|ran out of room in the model"
        r"|(input|prompt) token count\b.{0,30}\bexceeds|too large to compact|within context limit",
        re.IGNORECASE,
    ),
    "payment": re.compile(
        r"credit balance is too low|insufficient.(quota|credits?|balance|funds)|payment (method|required)"
        r"|upgrade your plan to continue|(out of|no more) credits|(requires more|your available) credits"
        r"|credits? (\w+ ){0,2}(exhausted|depleted|used up)|current quota.{0,40}billing",
        re.IGNORECASE,
    ),
    "limit": re.compile(
        r"(?<![\d,.])429\b|rate.?limit|too many requests|(?<!disk )quota|resource.?exhausted"
        rf"|(usage|session|hour|daily|weekly|monthly).?limit|{_YOUR_LIMIT}limit|limit reached\W+resets"
        r"|out of (extra )?usage",
        re.IGNORECASE,
    ),
    "login": re.compile(
        r"(?<![\d,.])401\b|unauthori[sz]ed|authentication.(required|failed|error)|not logged in"
        r"|please (run /)?(log|sign) ?in|(invalid|incorrect|missing).(x-)?api.key"
        r"|api.key (is )?(not valid|invalid|missing)",
        re.IGNORECASE,
    ),
}
_ABOUT_MONEY = re.compile(r"credit|balance|spend|budget|billing|funds", re.IGNORECASE)

# How errors begin when they come as a reply. No model would word an answer like this.
_SURELY_NOTICE = re.compile(
    r"api error: ?\d{3}\b|claude ai usage limit reached\||prompt is too long\W*$"
    r"|ran into this error: .*please retry if you think this is a transient"
    r"|(upgrade your plan|add a payment method|please sign in|check your settings) to continue\W*$",
    re.IGNORECASE,
)
_LIMIT_NOTICE = re.compile(
    rf"({_YOUR_LIMIT}(limit|quota|capacity)|([\w-]+ ){{0,2}}(limit|quota) (reached|exceeded|exhausted)"
    r"|you['’]re out of (extra )?usage)(\s*([.:;,|!·∙•(–—-]|$)| (for|on) )",
    re.IGNORECASE,
)
# A model might answer like this, so these count as errors only if the agent reported no generated tokens.
_GOOSE_NOTICE = re.compile(r"ran into this error:", re.IGNORECASE)
_ERROR_NOTICE = re.compile(
    r"(api )?error:|429 too many|credit balance is too low|prompt is too long|invalid api key\W+please",
    re.IGNORECASE,
)
_NETWORK = re.compile(
    r"\b5\d\d\b|overloaded|unavailable|connection (error|failed|refused|reset)", re.IGNORECASE
)
# JavaScript's frames, on lines of their own or run together, and Python's.
_FRAMES = re.compile(
    r"\s+at (?:(?:async|new) )?(?:[\w$.<>#]{1,200} (?:\[as \w+\] )?\([^()\n]{1,500}\)|\S{1,500}:\d+:\d+)"
    r"(?<=[\d>)])(?=\s|$)|Traceback \(most recent call last\):(?:\n .*)*"
)


class AgentFailure(GoalwardError):
    def __init__(
        self,
        message: str | Message,
        outcome: Literal["failed", "rate_limited", "unusable"] = "failed",
        retry_after: float | None = None,
        dead_end: DeadEnd | None = None,
    ) -> None:
        super().__init__(message)
        self.outcome = outcome
        self.retry_after = retry_after
        self.dead_end = dead_end

    def applied_to(self, attempt: Attempt) -> Attempt:
        """A turn that worked until it reached a dead end is still a turn, and is assessed."""
        return replace(
            attempt,
            outcome="ended" if self.dead_end and attempt.tool_calls else self.outcome,
            error=self.message.text,
            remedies=self.message.remedies,
            retry_after=self.retry_after,
            dead_end=self.dead_end,
        )


def read_error(message: str, login: str | Remedy, code: object = None, data: object = None) -> AgentFailure:
    """`login` tells the user how to log in to this agent."""
    detail = text(data) or text(data, "message") or text(data, "details")
    whole = one_line(_without_stack(message if detail in message else f"{message}: {detail}"), 10_000)
    shown = one_line(whole.removeprefix("Internal error: "), _MESSAGE_CHARS)
    kind, worded = _stated_kind(code, data), _worded_kind(whole)
    # Providers file a full context under "invalid request", and an empty account under 429.
    if kind is None or (kind, worded) in (("other", "overflow"), ("limit", "payment")):
        kind = worded
    reset = _reset(whole, data)
    if code == _QUOTA_EXCEEDED and _ABOUT_MONEY.search(
        f"{whole} {text(data, 'poolId')} {text(data, 'meterId')}"
    ):
        kind = "payment"
    passes = reset is not None or field(data, "resetsAt") or passes_by_itself(whole)
    if kind == "limit" or (kind == "payment" and passes):
        return AgentFailure(shown, "rate_limited", reset)
    if kind == "login":
        fact = f"The agent needs a login ({shown})."
        said = Message.of(fact, login) if isinstance(login, Remedy) else f"{fact} {login}, then try again."
        return AgentFailure(said, "unusable")
    if kind == "payment":
        fact = f"The agent's account allows no more work ({shown}). Add credit to it or change its plan."
        return AgentFailure(Message.of(fact, Remedy("resume_with_agent")), "unusable")
    return AgentFailure(shown, dead_end="overflow" if kind == "overflow" else None)


def read_reply(message: str, login: str, *, answered: bool, worked: bool) -> AgentFailure | None:
    """The error that an agent sent as a turn's last message, or None if that is a model's own answer.

    `answered`: the agent reported generated tokens for the turn. `worked`: the turn called tools.
    """
    said = one_line(message, 2 * _MESSAGE_CHARS).lstrip("⚠️❌✗ ")
    failure = read_error(message, login)
    short = len(said) < _MESSAGE_CHARS
    limit = short and failure.outcome == "rate_limited" and _LIMIT_NOTICE.match(said)
    dated = limit and failure.retry_after is not None
    if (short and _SURELY_NOTICE.match(said)) or (dated and (not answered or said[:3].lower() == "you")):
        return failure
    if answered:
        return None
    known = _worded_kind(said) != "other" or _NETWORK.search(said)
    plain = not worked and (limit or (short and known and _ERROR_NOTICE.match(said)))
    return failure if plain or _GOOSE_NOTICE.match(said) else None


def _without_stack(message: str) -> str:
    """A frame's numbers and names would also be misread, as in `rateLimiter.js:401:9`."""
    message = message[:20_000]
    return _FRAMES.sub("", message) if re.search(r":\d+:\d+|Traceback", message) else message


def _stated_kind(code: object, data: object) -> Kind | None:
    names = (re.sub("[_-]", "", text(data, key).lower()) for key in _NAME_KEYS)
    codes = (code, field(data, "statusCode"), field(data, "status"))
    kinds = [*map(_NAMES.get, names), *(_CODES.get(each) for each in codes if isinstance(each, int))]
    return next(filter(None, kinds), None)


def _worded_kind(message: str) -> Kind:
    return next((kind for kind, pattern in _WORDING.items() if pattern.search(message)), "other")


def _reset(message: str, data: object) -> float | None:
    now = datetime.now().astimezone()
    return (
        number(data, "retryAfter")
        or number(data, "retry_after")
        or number(data, "resets_in_seconds")
        or seconds_until(number(data, "resetsAt") or number(data, "resets_at"))
        or seconds_to_reset(f"resets at {text(data, 'resetsAt') or text(data, 'resets_at')}", now)
        or seconds_to_reset(f"retry after {text(data, 'retryAfter')}", now)
        or seconds_to_reset(message, now)
        # Some agents pass on the provider's whole answer, with its headers.
        or seconds_to_reset(json.dumps(data)[:10_000], now)
    )


def seconds_until(moment: float | None) -> float | None:
    """`moment` is in seconds or milliseconds since the epoch. None if it has passed."""
    if moment is None:
        return None
    seconds = (moment / 1000 if moment > 1e11 else moment) - datetime.now().timestamp()
    return seconds if seconds > 0 else None
