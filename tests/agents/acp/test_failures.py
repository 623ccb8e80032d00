import time

import pytest

from tests.support import scripted_agent as do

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


async def test_claudes_own_figure_for_the_reset_outranks_its_words(rig):
    limit = {"status": "rejected", "resetsAt": time.time() + 5 * HOUR}
    attempt = await rig.turn(
        do.update(sessionUpdate="usage_update", _meta={"_claude/rateLimit": limit}),
        do.fail("Not now. Try again in 1s.", data={"errorKind": "rate_limit"}),
    )
    assert attempt.outcome == "rate_limited" and 4 * HOUR < attempt.retry_after <= 5 * HOUR


@pytest.mark.parametrize(
    ("ending", "dead_end", "said"),
    [
        (do.fail("Internal error: Prompt is too long"), "overflow", "too long"),
        (do.stop("max_tokens"), "overflow", "token limit"),
        (do.stop("refusal"), "refusal", "refused"),
    ],
)
async def test_a_dead_end_is_named_and_is_a_turn_only_after_work(rig, ending, dead_end, said):
    attempt = await rig.turn(ending)
    assert (attempt.outcome, attempt.dead_end) == ("failed", dead_end) and said in attempt.error

    attempt = await rig.turn(do.write("a.txt", "a"), ending)
    assert (attempt.outcome, attempt.dead_end) == ("ended", dead_end)


async def test_an_error_sent_as_text_is_told_from_an_answer_by_its_usage(rig):
    reply = "Ran into this error: Server error"
    assert (await rig.turn(reply, do.usage(None))).outcome == "failed"
    assert (await rig.turn(reply, do.usage(0))).outcome == "failed"
    assert (await rig.turn("Looking.", do.read("a.txt"), reply, do.usage(None))).outcome == "failed"
    assert (await rig.turn(reply, do.usage(40))).outcome == "ended"
    assert (await rig.turn(reply, do.write("a.txt", "a"), "Fixed.", do.usage(None))).outcome == "ended"


@pytest.mark.parametrize(
    "noise",
    [
        "\a",
        "\x1b[2K\x1b[1G",
        "\x1b]0;{a title}\a",
        "\x1b]777;notify;done\x1b\\",
        "\x1b(B\x1b[?25h\x1b7",
        "\ufeff",
        "Loading 40%\r",
        "42\n[]\n",
    ],
)
async def test_terminal_codes_before_a_message_do_not_hide_it(rig, noise):
    attempt = await rig.turn(do.emit(noise, "stdout"), "Heard.", do.emit(noise, "stdout"))
    assert (attempt.outcome, attempt.reply) == ("ended", "Heard.")
