"""Awaiting a condition. The deadline only turns a hang into a failure."""

import asyncio
import time

DEADLINE = 120
POLL = 0.02


def until(condition, what="the condition", deadline=DEADLINE):
    """The first truthy value of `condition()`."""
    end = time.monotonic() + deadline
    while not (value := condition()):
        assert time.monotonic() < end, f"gave up waiting for {what}"
        time.sleep(POLL)
    return value


async def eventually(condition, what="the condition", deadline=DEADLINE):
    """`until`, for a test that must keep its event loop turning."""
    end = time.monotonic() + deadline
    while not (value := condition()):
        assert time.monotonic() < end, f"gave up waiting for {what}"
        await asyncio.sleep(POLL)
    return value


async def time_passes(seconds):
    """Only for what is told apart by the clock, such as a change that is made between two tool calls."""
    moment = time.time() + seconds
    await eventually(lambda: time.time() >= moment, "the clock")
