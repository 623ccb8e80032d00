import time
from datetime import UTC, datetime, timedelta

import pytest

from goalward.agents.failures import read_error, read_reply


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
        ("You've hit your session limit · resets 8:30pm (UTC)", -32603, None, "rate_limited"),
        ("You've hit your weekly limit", -32603, None, "rate_limited"),
        ("You’ve hit your Opus limit", -32603, None, "rate_limited"),
        ("5-hour limit reached ∙ resets 2am", -32603, None, "rate_limited"),
        ("Not now", -32603, {"errorKind": "rate_limit"}, "rate_limited"),
        ("Not now", -32603, {"codexErrorInfo": "usageLimitExceeded"}, "rate_limited"),
        ("Please log in to see when", -32603, {"errorKind": "rate_limit"}, "rate_limited"),
        ("The rate limit service is down", -32603, {"errorKind": "server_error"}, "failed"),
        ("No quota for this key", -32603, {"errorKind": "authentication_failed"}, "unusable"),
        ("Credit balance is too low", -32603, None, "unusable"),
        ("insufficient_quota", 429, None, "unusable"),
        ("Out of credits. Try again in 3 hours.", -32603, None, "rate_limited"),
        ("Not now", -32003, None, "rate_limited"),
        ("Rate limited", -32003, None, "rate_limited"),
        ("5-hour limit reached", -32003, {"poolId": "plan", "meterId": "five_hour"}, "rate_limited"),
        ("Quota exceeded", -32003, {"poolId": "credits", "meterId": "balance"}, "unusable"),
        ("Quota exceeded", -32003, {"poolId": "credits", "resetsAt": "2020-01-01T00:00:00Z"}, "rate_limited"),
        ("Spend cap reached", -32003, None, "unusable"),
        ("Please top up", -32603, {"reason": "credits_exhausted"}, "unusable"),
        (
            "You exceeded your current quota, please check your plan and billing details.",
            429,
            None,
            "unusable",
        ),
        ("You exceeded your current quota. Check billing, or see /rate-limits.", 429, None, "rate_limited"),
        (
            "This would exceed your available credits given your in-flight requests.",
            402,
            None,
            "rate_limited",
        ),
        ("Payment Required: you've reached your 5-hour standard usage limit", 402, None, "rate_limited"),
        ("This request requires more credits, or fewer max_tokens.", -32603, None, "unusable"),
        ("Disk quota exceeded", -32603, None, "failed"),
        ("Cannot reach 127.0.0.1:4290", -32603, [], "failed"),
    ],
)
def test_errors_are_told_apart(message, code, data, outcome):
    assert read_error(message, "Log in", code, data).outcome == outcome


@pytest.mark.parametrize(
    ("message", "data"),
    [
        ("prompt is too long: 204,429 tokens > 200000 maximum", {"errorKind": "invalid_request"}),
        ("This model's maximum context length is 8192 tokens", None),
        ("Your input exceeds the context window of this model", None),
        ("The input token count (1200000) exceeds the maximum number of tokens allowed", None),
        ("the request exceeds the available context size", None),
        ("Ran into this error: Context length exceeded", None),
        ("Internal error", {"errorName": "ContextOverflowError"}),
    ],
)
def test_a_full_context_is_a_dead_end(message, data):
    failure = read_error(message, "Log in", -32603, data)
    assert (failure.outcome, failure.dead_end) == ("failed", "overflow")


@pytest.mark.parametrize(
    ("message", "code", "data"),
    [
        ("Quota exceeded. Try again in 1s", -32003, {"resetsAt": "{moment:%Y-%m-%dT%H:%M:%SZ}"}),
        ("Out of credits", -32003, {"poolId": "credits", "resetsAt": "{moment:%Y-%m-%dT%H:%M:%S.000+00:00}"}),
        ("Quota exceeded", -32003, {"retryAfter": "PT48H"}),
        ("Quota exceeded", -32003, {"retryAfter": "172800"}),
        ("Payment required", 402, {"headers": {"Retry-After": "172800"}}),
        ("API usage limits reached. You will regain access on {moment:%Y-%m-%d at %H:%M} UTC.", 400, {}),
    ],
)
def test_a_reset_is_found_however_it_is_given(message, code, data):
    moment = datetime.now(UTC) + timedelta(days=2)
    data = {key: each.format(moment=moment) if key == "resetsAt" else each for key, each in data.items()}
    failure = read_error(message.format(moment=moment), "Log in", code, data)
    assert (failure.outcome, round(failure.retry_after / 3600)) == ("rate_limited", 48)


@pytest.mark.parametrize("scale", [1, 1000])
def test_a_field_for_the_reset_outranks_the_words(scale):
    data = {"errorKind": "rate_limit", "resetsAt": (time.time() + 7200) * scale}
    assert 3600 < read_error("Try again in 1s", "Log in", None, data).retry_after <= 7200


GOOSE = "Ran into this error: {}.\n\nPlease retry if you think this is a transient or recoverable error."


@pytest.mark.parametrize(
    ("reply", "with_usage", "without"),
    [
        ("API Error: 429 rate_limit_error", "rate_limited", "rate_limited"),
        ("Claude AI usage limit reached|1773151200", "rate_limited", "rate_limited"),
        ("You've hit your usage limit. Try again in 2 hours.", "rate_limited", "rate_limited"),
        (GOOSE.format("Server error"), "failed", "failed"),
        (GOOSE.format("Rate limit exceeded"), "rate_limited", "rate_limited"),
        ("\n\nUpgrade your plan to continue", "unusable", "unusable"),
        ("\n\nPlease sign in to continue", "unusable", "unusable"),
        ("Prompt is too long", "failed", "failed"),
        ("You've hit your weekly limit", None, "rate_limited"),
        ("Quota exceeded. Try again later.", None, "rate_limited"),
        ("Rate limit exceeded: the client will now retry in 5s.", None, "rate_limited"),
        ("Error: 429 was not handled. It is now.", None, "rate_limited"),
        ("Error: 503 Service Unavailable", None, "failed"),
        ("Ran into this error: ImportError. I fixed the import.", None, "failed"),
        ("Error handling for the rate limit is in place.", None, None),
        ("429 responses are now retried.", None, None),
        ("The rate limit exceeded test passes now.", None, None),
        ("Error: the test file is missing.", None, None),
        ("You've hit your rate limit handler's one bug: it resets in 5s, not 5m.", None, None),
        ("The banner now reads: You've hit your session limit · resets 8:30pm", None, None),
        ("Upgrade your plan to continue is now the button's label.", None, None),
        ("", None, None),
    ],
)
def test_a_reply_about_errors_is_not_an_error(reply, with_usage, without):
    failures = [read_reply(reply, "Log in", answered=answered, worked=False) for answered in (True, False)]
    assert [failure and failure.outcome for failure in failures] == [with_usage, without]


@pytest.mark.parametrize(
    "stack",
    [
        "\n    at t.fetch (/a/b.js:429:3)\n    at async Promise.all (index 0)\n    at /a/c.js:1:2",
        " at new Client (file:///a/b.js:429:3) at process.tick (node:internal/process/task_queues:105:5)",
    ],
)
def test_a_stack_trace_is_left_out(stack):
    failure = read_error(f"Invalid API key at a.test{stack}", "Log in")
    assert str(failure) == "The agent needs a login (Invalid API key at a.test). Log in, then try again."
