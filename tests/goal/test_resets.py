from datetime import datetime, timedelta, timezone

import pytest

from goalward.goal.resets import seconds_to_reset

NOW = datetime(2026, 3, 10, 14, 0, tzinfo=timezone(timedelta(hours=1)))  # a Tuesday
HOUR = 3600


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
        ("You've hit your session limit · resets 8:30pm (UTC)", 7.5 * HOUR),
        ("You've hit your weekly limit · resets Mar 13, 9am (UTC)", 68 * HOUR),
        ("resets Mar 13 at 9:30am", 67.5 * HOUR),
        ("resets Mar 12", 34 * HOUR),
        ("resets Thu 2pm", 48 * HOUR),
        ("resets on Tuesday at 1pm", 167 * HOUR),
        ("try again tomorrow at 15:00", 25 * HOUR),
        ("resets at 15:00 UTC", 2 * HOUR),
        ("Please retry in 21.5s.", 21.5),
        ("Try again in about 5 hours", 5 * HOUR),
        ("Retry later. It resets 3pm.", HOUR),
        ("You will regain access on 2026-03-11 at 00:00 UTC.", 11 * HOUR),
        ("You will regain access on 2026-03-11.", 10 * HOUR),
        ("You will regain access on March 11, 2026 at 2:00 PM.", 24 * HOUR),
        ("Your limit will reset at 2026-03-10 23:00:00 +0800", 2 * HOUR),
        ("resets at 2026-03-10 15:00:00 UTC", 2 * HOUR),
        ("Your allowance renews on Mar 12", 34 * HOUR),
        ("Rate limited until 3pm", HOUR),
        ('"quotaResetTimeStamp": "2026-03-10T14:00:00.000Z"', HOUR),
        ('"retryAfter": "P1DT1H30M"', 25.5 * HOUR),
        ("retry after PT1.5S", 1.5),
        ("Try again, please", None),
        ("You will regain access on 2026-13-45.", None),
        ("resets 1:55pm", None),
        ("resets monthly", None),
        ("resets Feb 28", None),
        ("Try again at 2:00 PM.", None),
        ("resets at 2020-01-01T00:00:00Z", None),
        ("resets 3pm (Nowhere/Land)", None),
        ("try again at 99:99", None),
        ("Limit: 3 requests in 60 seconds. Try again later.", None),
    ],
)
def test_reset_times(message, seconds):
    assert seconds_to_reset(message, NOW) == seconds
