from datetime import datetime, timedelta, timezone

import pytest

from goalward.agents.acp.failures import is_limit_notice, read_error
from goalward.agents.acp.resets import seconds_to_reset
from tests.support import scripted_agent as do

NOW = datetime(2026, 3, 10, 14, 0, tzinfo=timezone(timedelta(hours=1)))
HOUR = 3600


def codex_thread(status):
    return do.update(sessionUpdate="session_info_update", _meta={"codex": {"threadStatus": {"type": status}}})


async def test_an_error_is_no_turn(rig):
    attempt = await rig.turn(do.fail("Internal error", data={"details": "500 The server broke"}))
    assert (attempt.outcome, attempt.error) == ("failed", "500 The server broke")


async def test_a_rate_limit_says_when_to_try_again(rig):
    attempt = await rig.turn(do.rate_limit(20))
    assert (attempt.outcome, attempt.retry_after) == ("rate_limited", 20)


async def test_a_limit_that_arrives_as_the_reply_is_no_turn(rig):
    attempt = await rig.turn("You've hit your usage limit. Try again in 2 hours.")
    assert (attempt.outcome, attempt.retry_after) == ("rate_limited", 2 * HOUR)


async def test_codex_sends_provider_errors_as_text(rig):
    attempt = await rig.turn("Working.", codex_thread("systemError"), "High demand.\n\n")
    assert (attempt.outcome, attempt.reply, attempt.error) == ("failed", "Working.", "High demand.")

    attempt = await rig.turn(codex_thread("systemError"), codex_thread("active"), "Recovered.")
    assert (attempt.outcome, attempt.reply) == ("ended", "Recovered.")


async def test_a_turn_that_the_agent_cancels_itself_is_not_the_users_stop(rig):
    assert (await rig.turn(do.stop("cancelled"))).outcome == "failed"


@pytest.mark.parametrize(
    ("message", "code", "data", "outcome"),
    [
        ("Authentication required", -32000, None, "unusable"),
        ("Internal error: Incorrect API key", -32603, {"errorName": "APIError"}, "unusable"),
        ("Internal error", -32603, {"details": "401 No"}, "unusable"),
        ("Invalid API key (from env var KEY).", -31002, None, "unusable"),
        ("Internal error", -32603, {"message": "You’ve hit your usage limit."}, "rate_limited"),
        ("exceeded retry limit, last status: 429 Too Many Requests", None, None, "rate_limited"),
        ("Slow down", 429, None, "rate_limited"),
        ("Internal error", -32603, "RESOURCE_EXHAUSTED", "rate_limited"),
        ("Disk quota exceeded", -32603, None, "failed"),
        ("Cannot reach 127.0.0.1:4290", -32603, [], "failed"),
    ],
)
def test_errors_are_told_apart(message, code, data, outcome):
    assert read_error(message, "Log in", code, data).outcome == outcome


@pytest.mark.parametrize(
    ("reply", "is_notice"),
    [
        ("API Error: 429 rate_limit_error", True),
        ("Quota exceeded. Try again later.", True),
        ("Claude AI usage limit reached|1773151200", True),
        ("Error handling for the rate limit is in place.", False),
        ("429 responses are now retried.", False),
        ("The rate limit exceeded test passes now.", False),
        ("Error: the test file is missing.", False),
    ],
)
def test_a_reply_about_limits_is_not_a_limit(reply, is_notice):
    assert is_limit_notice(reply) is is_notice


@pytest.mark.parametrize(
    ("message", "seconds"),
    [
        ("Please try again in 1.5s.", 1.5),
        ("Please try again in 250ms.", 0.25),
        ("try again in 6m30s", 390),
        ("Try again in 1 day, 2 hours and 5 minutes", 26 * HOUR + 300),
        ("Your quota will reset after 2h3m.", 2 * HOUR + 180),
        ('"retryDelay": "34s"', 34),
        ("Retry-After: 30", 30),
        ("Try again at 3:45 PM.", 1.75 * HOUR),
        ("resets 1am", 11 * HOUR),
        ("resets 3pm (Europe/London)", 2 * HOUR),
        ("try again at Mar 11th, 2026 2:00 PM.", 24 * HOUR),
        ("resets at 2026-03-10T14:00:00Z", HOUR),
        ("usage limit reached|1773151200", HOUR),
        ("Try again at 2:00 PM.", None),
        ("resets at 2020-01-01T00:00:00Z", None),
        ("resets 3pm (Nowhere/Land)", None),
        ("try again at 99:99", None),
        ("Limit: 3 requests in 60 seconds. Try again later.", None),
    ],
)
def test_reset_times(message, seconds):
    assert seconds_to_reset(message, NOW) == seconds
