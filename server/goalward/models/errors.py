"""What an endpoint's refusal means, and what would fix it. Servers agree on little but the status."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime
from email.utils import parsedate_to_datetime

from msgspec import Struct

from goalward.goal.messages import Remedy
from goalward.goal.resets import passes_by_itself, seconds_to_reset
from goalward.ports import ModelError, RateLimited, TooLong

SETTING = "auxiliary.goal_judge"
LARGER_CONTEXT = "Choose a judge with a larger context, lower goals.evidence_chars, or shorten the goal."
FILTERED = (
    "The provider's content filter refused the evidence. Relax the filter, or choose another judge with "
    f"{SETTING}.provider."
)

_TOO_LONG = re.compile(
    r"context.(?:length|window|size|limit)|too (?:long|large)|too many (?:input )?tokens"
    r"|maximum prompt length"
    r"|exceeds? (?:the )?(?:\w+ ){0,3}(?:token limit|tokens allowed)|token count .{0,20}exceeds|tokens_limit",
    re.I,
)
# larger than a whole minute's allowance, so waiting cannot help
_OVER_THE_RATE = re.compile(r"request too large", re.I)
_ABOUT_KEY = re.compile(r"api.key", re.I)
_NO_CREDIT = re.compile(
    r"insufficient.(?:quota|credit|balance|fund)|credit balance|(?:out of|no|more|available) credits?"
    r"|billing.(?:hard.limit|not.active)|spending limit",
    re.I,
)
_QUOTA = re.compile(r"exceeded your current quota|credit", re.I)
_PERIODIC = re.compile(r"RESOURCE_EXHAUSTED|rate.?limit|per.(?:min|hour|day)", re.I)
_FILTER = re.compile(
    r"content.(?:filter|policy|management)|responsible.?ai|moderation|flagged|prohibited.content"
    r"|safety (?:system|reason|filter|setting)|inappropriate content",
    re.I,
)
_OUT_OF_ROOM = re.compile(r"output limit was reached|max(?:imum)? completion tokens reached", re.I)
_ABOUT_FORMAT = re.compile(r"response.format|json|schema|grammar|structured|guided", re.I)
_TOKEN_COUNT = re.compile(r"(?<![\w.-])[1-9]\d{0,2}(?:,?\d{3}){1,2}(?![\w-])")


class Refusal(Struct, frozen=True):
    """`said` is the server's message, fit to show. `body` also has the codes and details around it."""

    status: int
    said: str
    body: str
    headers: Mapping[str, str]

    @property
    def is_bad_request(self) -> bool:
        return self.status in (400, 422)

    @property
    def ran_out_of_room(self) -> bool:
        """Some servers answer so when a model spends its whole output limit on thinking."""
        return self.is_bad_request and bool(_OUT_OF_ROOM.search(self.body))

    @property
    def may_be_about_format(self) -> bool:
        """A server that takes no schema may say so, or may only say that the request is bad."""
        unexplained = self.is_bad_request and not any(
            pattern.search(self.body) for pattern in (_TOO_LONG, _ABOUT_KEY, _NO_CREDIT, _FILTER, _PERIODIC)
        )
        return unexplained or (
            self.status in (400, 404, 422, 500, 501) and bool(_ABOUT_FORMAT.search(self.said))
        )

    def error(self, base_url: str, model: str, key_advice: Remedy) -> ModelError:
        status, body = self.status, self.body
        message = f"{base_url} answered HTTP {status}: {self.said.rstrip('.') or 'no reason given'}."
        reset = self._seconds_to_reset()
        if (
            status == 413
            or _OVER_THE_RATE.search(body)
            or (status in (400, 422, 500) and _TOO_LONG.search(body))
        ):
            return TooLong(f"{message} {LARGER_CONTEXT}", _share_that_fits(self.said))
        if self._lacks_credit(reset):
            return ModelError(
                f"{message} Add credit to that account, or choose another judge.", permanent=True
            )
        about_a_limit = re.search("limit|quota|credit", self.said, re.I)
        if status in (402, 429) or (reset is not None and (status >= 500 or about_a_limit)):
            return RateLimited(message, reset)
        if status < 500 and _FILTER.search(body):
            fix = FILTERED
        elif status in (401, 403) or (status == 400 and _ABOUT_KEY.search(self.said)):
            fix = f"Check the judge's key, and that it may use {model}."
            return ModelError(f"{message} {fix}", key_advice, permanent=True)
        elif status in (400, 404, 405, 422):
            fix = f'Check {SETTING}.model ("{model}") and {SETTING}.base_url.'
        else:
            return ModelError(message)
        return ModelError(f"{message} {fix}", permanent=True)

    def _lacks_credit(self, reset: float | None) -> bool:
        """OpenAI and Gemini both say "exceeded your current quota", but only Gemini's quota
        resets by itself.
        """
        passes = reset is not None or (self.status == 402 and passes_by_itself(self.said))
        if passes and "insufficient_quota" not in self.body:
            return False
        spent = _NO_CREDIT.search(self.body) or (_QUOTA.search(self.body) and not _PERIODIC.search(self.body))
        return self.status == 402 or (self.status < 500 and bool(spent))

    def _seconds_to_reset(self) -> float | None:
        """Headers outrank wording."""
        now, after = datetime.now().astimezone(), self.headers.get("retry-after", "").strip()
        for value, unit in ((self.headers.get("retry-after-ms", ""), 0.001), (after, 1)):
            if re.fullmatch(r"[0-9]{1,10}(?:\.[0-9]+)?", value):
                return float(value) * unit
        with suppress(ValueError, TypeError):
            return max((parsedate_to_datetime(after) - now).total_seconds(), 0)
        # OpenRouter gives a time in milliseconds, as a header or among the error's details.
        stamp = re.search(
            r"x-ratelimit-reset\W{1,6}(\d{10})(?:\d{3})?\b", f"{dict(self.headers)}{self.body}", re.I
        )
        if stamp and self.status == 429 and int(stamp[1]) > now.timestamp():
            return int(stamp[1]) - now.timestamp()
        return seconds_to_reset(self.body[:10_000], now)


def _share_that_fits(said: str) -> float | None:
    """Estimated from the two largest figures in the message, which are the request's size and the limit."""
    counts = sorted({int(count.replace(",", "")) for count in _TOKEN_COUNT.findall(said)})
    # Some messages have more figures, as in "you requested 9000 tokens (7000 in the messages, 2000 in the
    # completion)", so a stated limit comes first.
    stated = re.search(r"(?:maximum context length is|limit(?: of|:)?) ([\d,]{4,9})\b", said, re.I)
    if len(counts) < 2:
        return None
    limit = int(stated[1].replace(",", "") or 0) if stated else counts[-2]
    return 0.75 * limit / counts[-1] if 0 < limit < counts[-1] else None
