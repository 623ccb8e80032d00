"""When a rate limit resets. Providers seldom have a field for it, so it is read from their words."""

import contextlib
import re
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

_CUE = (
    r"(?:again|retry|retrying|resets?|renews?|regain access|until|retry.?delay|retry.?after"
    r"|resets?_?(?:at|date|time(?:stamp)?))\b\W{0,4}"
    r"(?:(?:in|after|at|on)\s)?(?:about |~)?"
)
_UNITS = {"ms": 0.001, "mil": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_UNIT = r"ms|milliseconds?|s(?:ec(?:ond)?s?)?|m(?:in(?:ute)?s?)?|h(?:(?:ou)?rs?)?|d(?:ays?)?"
_PART = rf"(\d{{1,9}}(?:\.\d{{1,9}})?) ?({_UNIT})(?![a-z])"
_DURATION = re.compile(rf"{_CUE}((?:{_PART},? ?(?:and )?)+)", re.IGNORECASE)
_PERIOD = re.compile(rf"{_CUE}P(?=T?\d)(\d{{1,9}}D)?(?:T((?:[\d.]{{1,12}}[HMS]){{1,3}}))?\b", re.IGNORECASE)
_HEADER = re.compile(r"retry.?after\W{1,4}(\d{1,6})(?![\d:-])", re.IGNORECASE)
_EPOCH = re.compile(r"(?:\||resets?_?at\W{1,4})(\d{10})\b", re.IGNORECASE)
_ISO = re.compile(
    rf"{_CUE}(?P<day>\d{{4}}-\d\d-\d\d)(?:(?:T|,? (?:at )?)(?P<time>\d\d:\d\d(?::\d\d)?(?:\.\d+)?))?"
    r" ?\(?(?P<utc>(?:Z|UTC|GMT)\b)?(?P<offset>[+-]\d\d(?::?\d\d)?)?",
    re.IGNORECASE,
)
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_DAY = (
    rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.? (?P<day>\d\d?)(?!\d)[a-z]*(?:,? (?P<year>\d{{4}}))?"
    rf"|(?P<weekday>{'|'.join(_WEEKDAYS)})(?:[a-z]{{0,3}}day)?\b|(?P<tomorrow>tomorrow)"
)
_TIME = r"(?P<hour>\d\d?)(?=:| ?[ap]m)(?::(?P<minute>\d\d)(?::\d\d)?)? ?(?P<half>[ap]m)?"
_ZONE = r"\((?P<zone>[\w/+-]+)\)|(?P<utc>UTC|GMT)(?![+-])"
_CLOCK = re.compile(
    rf"{_CUE}(?:(?P<date>{_DAY}),? ?(?:at )?)?(?:{_TIME}|(?(date)|(?!))) ?(?:{_ZONE})?", re.IGNORECASE
)
# A limit is often lifted a little late, so a time that has just passed does not mean tomorrow's.
_LATE = timedelta(minutes=10)
_PASSING = re.compile(
    r"in.flight|resource.?exhausted|rate.?limit|per.(?:min|hour|day)"
    r"|(?:hour|hourly|daily|weekly|session).(?:\w+ ){0,2}(?:limit|quota)",
    re.IGNORECASE,
)


def passes_by_itself(message: str) -> bool:
    """Whether a limit lifts by itself.

    Some read like missing credit, as when OpenRouter holds credit for requests in flight.
    """
    return bool(_PASSING.search(message))


def seconds_to_reset(message: str, now: datetime) -> float | None:
    """`now` carries the local time zone, which a time without one is taken to be in."""
    if found := _DURATION.search(message) or _PERIOD.search(message):
        written = found[1] if found.re is _DURATION else "".join(found.groups(""))
        parts = re.findall(_PART, written.lower())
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
        zone = found["offset"] or ("Z" if found["utc"] else "")
        moment = datetime.fromisoformat(f"{found['day']}T{found['time'] or '00:00'}{zone}")
        return moment if moment.tzinfo else moment.replace(tzinfo=now.tzinfo)
    found = _CLOCK.search(message)
    return _on_the_clock(found, now) if found else None


def _on_the_clock(found: re.Match[str], now: datetime) -> datetime:
    hour = int(found["hour"] or 0)
    if found["half"]:
        hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
    zone = found["zone"] or found["utc"]
    there = now.astimezone(UTC if zone.upper() in ("UTC", "GMT") else ZoneInfo(zone)) if zone else now
    moment = there.replace(hour=hour, minute=int(found["minute"] or 0), second=0, microsecond=0)
    if found["month"]:
        month = _MONTHS.index(found["month"].lower()) + 1
        year = int(found["year"] or there.year + (month < there.month - 1))
        return moment.replace(year, month, int(found["day"]))
    if found["tomorrow"]:
        return moment + timedelta(days=1)
    if found["weekday"]:
        moment += timedelta(days=(_WEEKDAYS.index(found["weekday"].lower()) - there.weekday()) % 7)
    return moment + timedelta(days=7 if found["weekday"] else 1) if moment < now - _LATE else moment
