"""When a rate limit resets. The protocol has no field for it, so it is read from the provider's words."""

import contextlib
import re
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

_CUE = r"(?:again|retry|retrying|resets?|retry.?delay|retry.?after)\b\W{0,4}(?:(?:in|after|at|on)\s)?"
_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_UNIT = r"ms|milliseconds?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?"
_PART = rf"(\d{{1,9}}(?:\.\d{{1,9}})?) ?({_UNIT})(?![a-z])"
_DURATION = re.compile(rf"{_CUE}((?:{_PART},? ?(?:and )?)+)", re.IGNORECASE)
_HEADER = re.compile(r"retry.after\W{1,4}(\d{1,6})(?![\d:-])", re.IGNORECASE)
_EPOCH = re.compile(r"(?:\||resets?_?at\W{1,4})(\d{10})\b", re.IGNORECASE)
_ISO = re.compile(
    rf"{_CUE}(\d{{4}}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d)?(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)?)", re.IGNORECASE
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(
    rf"{_CUE}(?:(?P<month>{'|'.join(_MONTHS)})[a-z]* (?P<day>\d\d?)[a-z]*,? "
    r"(?:(?P<year>\d{4}),? )?(?:at )?)?"
    r"(?P<hour>\d\d?)(?=:| ?[ap]m)(?::(?P<minute>\d\d))? ?(?P<half>[ap]m)? ?(?:\((?P<zone>[\w/+-]+)\))?",
    re.IGNORECASE,
)


def seconds_to_reset(message: str, now: datetime) -> float | None:
    """`now` carries the local time zone, which a time without one is taken to be in."""
    if found := _DURATION.search(message):
        parts = re.findall(_PART, found[1].lower())
        return sum(float(amount) * (_UNITS.get(unit[:3]) or _UNITS[unit[0]]) for amount, unit in parts)
    if found := _HEADER.search(message):
        return float(found[1])
    with contextlib.suppress(ValueError, LookupError, OSError):  # no such date or zone
        if (moment := _moment(message, now)) and moment > now:
            return moment.timestamp() - now.timestamp()
    return None


def _moment(message: str, now: datetime) -> datetime | None:
    if found := _EPOCH.search(message):
        return datetime.fromtimestamp(int(found[1]), now.tzinfo)
    if found := _ISO.search(message):
        moment = datetime.fromisoformat(found[1])
        return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    if not (found := _CLOCK.search(message)):
        return None
    hour = int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
    there = now.astimezone(ZoneInfo(found["zone"])) if found["zone"] else now
    moment = there.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
    if found["month"]:
        month = _MONTHS.index(found["month"].lower()) + 1
        return moment.replace(
            int(found["year"] or there.year + (month < there.month)), month, int(found["day"])
        )
    # A time of day names its whole minute, so one that has just begun does not mean tomorrow.
    return moment + timedelta(days=1) if moment < now - timedelta(minutes=1) else moment
