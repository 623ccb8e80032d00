"""Counts, durations and costs as people write them."""

import re
from decimal import Decimal

from goalward.goal.errors import GoalwardError
from goalward.goal.text import one_line

_NUMBER = r"(?:[0-9]{1,9}(?:\.[0-9]{1,9})?|\.[0-9]{1,9})"
_GROUPED = r"[1-9][0-9]{0,2}(?:[,_\s][0-9]{3}){1,3}"
_COUNT = re.compile(rf"(?P<whole>{_GROUPED}|[0-9]{{1,12}})|(?P<number>{_NUMBER})\s?(?P<scale>[km])", re.I)
_SCALES = {"k": 1_000, "m": 1_000_000}
_COST = re.compile(rf"\$?\s?({_GROUPED}(?:\.[0-9]{{1,2}})?|{_NUMBER})\s?(?:\$|usd|dollars?)?", re.I)
_UNITS = {
    "ms": 0.001,
    **dict.fromkeys(("s", "sec", "secs", "second", "seconds"), 1.0),
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes"), 60.0),
    **dict.fromkeys(("h", "hr", "hrs", "hour", "hours"), 3600.0),
    **dict.fromkeys(("d", "day", "days"), 86400.0),
}
_PART = re.compile(rf"({_NUMBER})\s?({'|'.join(sorted(_UNITS, key=len, reverse=True))})\s?")
_DURATION = re.compile(rf"(?:{_PART.pattern}){{1,5}}")


def parse_count(text: str) -> int:
    """A whole number above zero. `100.000` and `1,5k` are refused: their meaning depends on the country."""
    count = Decimal(0)
    if match := _COUNT.fullmatch(text.strip().lower()):
        if match["whole"]:
            count = Decimal(re.sub(r"\D", "", match["whole"]))
        else:
            count = Decimal(match["number"]) * _SCALES[match["scale"]]
    if count <= 0 or count != int(count):
        raise _refusal(text, "a count", "a whole number above 0, such as 20, 100,000, 100k or 1.5M")
    return int(count)


def parse_duration(text: str, *, allow_zero: bool = False) -> float:
    """Seconds. The unit is required, because a bare 30 is as likely to mean minutes."""
    lowered = text.strip().lower()
    if _DURATION.fullmatch(lowered):
        seconds = round(sum(float(number) * _UNITS[unit] for number, unit in _PART.findall(lowered)), 3)
        if seconds or allow_zero:
            return seconds
    least = "" if allow_zero else " above 0"
    raise _refusal(text, "a duration", f"a number{least} with a unit, such as 90s, 45m or 1h30m")


def parse_cost(text: str) -> float:
    match = _COST.fullmatch(text.strip())
    cost = float(re.sub(r"[,_\s]", "", match[1])) if match else 0.0
    if not cost:
        raise _refusal(text, "a cost", "an amount above 0, such as 5 or $2.50")
    return cost


def format_count(count: int) -> str:
    """Short and rounded: 950, 12.4k, 1.5M."""
    if count < 1_000:
        return str(count)
    scaled, suffix = (count / 1_000, "k") if count < 999_950 else (count / 1_000_000, "M")
    return f"{scaled:.1f}".removesuffix(".0") + suffix


def format_duration(seconds: float) -> str:
    """Short and rounded: 0.4s, 45s, 1m 29s, 2h 5m."""
    if seconds < 10:
        return f"{max(seconds, 0):.1f}".removesuffix(".0") + "s"
    minutes, rest = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    parts = ((hours, "h"), (minutes, "m"), (0 if hours else rest, "s"))
    return " ".join(f"{amount}{unit}" for amount, unit in parts if amount)


def _refusal(text: str, kind: str, advice: str) -> GoalwardError:
    return GoalwardError(f'"{one_line(text, 40)}" is not {kind}. Write {advice}.')
