"""Numbers as programs print them. A time or a size keeps its unit, which may change from run to run."""

import math
import re

from msgspec import Struct

_SECONDS = {
    "ns": (1e-9, "ns nsec nsecs nanosecond nanoseconds"),
    "µs": (1e-6, "µs μs us usec usecs microsecond microseconds"),
    "ms": (1e-3, "ms msec msecs millisecond milliseconds"),
    "s": (1.0, "s sec secs second seconds"),
    "min": (60.0, "min mins minute minutes"),
    "h": (3600.0, "h hour hours"),
}
_BYTES = {"B": (1.0, "b byte bytes")} | {
    f"{prefix}{binary}B": (float(base**power), f"{prefix}{binary}b".lower())
    for power, letter in enumerate("kMGT", 1)
    for prefix, binary, base in ((letter, "", 1000), (letter.upper(), "i", 1024))
}
_KINDS = {"a time": _SECONDS, "a size": _BYTES, "a percentage": {"%": (1.0, "%")}}
_UNITS = {unit: (kind, size) for kind, units in _KINDS.items() for unit, (size, _) in units.items()}
_SPELLINGS = {
    spelling: unit
    for units in _KINDS.values()
    for unit, (_, spellings) in units.items()
    for spelling in spellings.split()
}
_MULTIPLES = {"k": 1e3, "K": 1e3, "M": 1e6, "G": 1e9}

_GROUPING = "_'’\xa0\u202f\u2009"
_NUMBER = re.compile(
    r"(?P<margin>(?:±|\+/?-) {0,9})?(?:"
    r"(?<![\w.])(?:"
    r"(?P<parts>(?:\d{1,4}h)?\d{1,4}m\d{1,2}(?:[.,]\d{1,9})?)s"  # as the shell's `time` has it
    r"|(?<!:)(?P<clock>\d{1,3}(?::[0-5]\d){1,2}(?:\.\d{1,9})?)(?![\d:])"
    rf"|(?P<sign>[-−+])?(?P<digits>(?>\.?\d+(?:[.,]\d+|[{_GROUPING}]\d{{3}})*))(?P<exponent>[eE][-+]?\d{{1,3}})?+"
    r"(?![^\W\d]*\d)(?P<gap>[^\S\n]?)(?P<unit>%|[^\W\d_]+)?"
    r"|(?P<none>(?i:nan|inf|infinity))(?![\w.]\w|\w)))",
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}(?:\.\d+)?")
_THOUSANDS_BY_POINTS = re.compile(r"[1-9]\d{0,2}(?:\.\d{3})+,\d+|[1-9]\d{0,2}(?:\.\d{3}){2,}")


class Number(Struct, frozen=True):
    """`value` is nan where the program printed that, or an infinity."""

    value: float
    unit: str = ""

    @property
    def kind(self) -> str:
        return _UNITS[self.unit][0] if self.unit else "a plain number"

    def in_unit(self, unit: str) -> float | None:
        """None if that unit is for another kind of thing."""
        if Number(0, unit).kind != self.kind:
            return None
        return self.value if unit == self.unit else self.value * _UNITS[self.unit][1] / _UNITS[unit][1]

    def __str__(self) -> str:
        size = abs(self.value)
        if size >= 1e15 or 0 < size < 1e-4:
            digits = f"{self.value:.4g}"
        else:
            places = max(0, 3 - math.floor(math.log10(size))) if size else 0
            digits = f"{self.value + 0.0:,.{places}f}"
            digits = digits.rstrip("0").removesuffix(".") if places else digits
        return digits + " " * (self.unit not in ("", "%")) + self.unit


def last_number(text: str) -> Number | None:
    """Not the digits of a name, a hash or a version, and not a margin of error such as `± 0.3`."""
    found = (_number(match) for match in reversed(list(_NUMBER.finditer(text))) if not match["margin"])
    return next((number for number in found if number), None)


def only_number(text: str) -> Number | None:
    """For a text that is one number, with or without a unit."""
    match = _NUMBER.fullmatch(text.strip())
    number = _number(match) if match and not match["margin"] else None
    if not (match and number and math.isfinite(number.value)):
        return None
    return number if number.unit or match["unit"] in (None, *_MULTIPLES) else None


def _number(match: re.Match[str]) -> Number | None:
    if match["none"]:
        return Number(math.nan)
    if duration := match["parts"] or match["clock"]:
        parts = reversed(re.split("[hm:]", duration.replace(",", ".")))
        return Number(sum(float(part) * 60**power for power, part in enumerate(parts)), "s")
    if (digits := _plain(match["digits"])) is None:
        return None
    value = float(digits + (match["exponent"] or "")) * (-1 if match["sign"] in ("-", "−") else 1)
    word = match["unit"] or ""
    if word in _MULTIPLES and not match["gap"]:
        return Number(value * _MULTIPLES[word])
    return Number(value, "min" if word == "m" and not match["gap"] else _SPELLINGS.get(word.lower(), ""))


def _plain(digits: str) -> str | None:
    """With a decimal point and no separators. None for a version or an address."""
    digits = re.sub(f"[{_GROUPING}]", "", digits)
    if _THOUSANDS.fullmatch(digits):
        return digits.replace(",", "")
    if _THOUSANDS_BY_POINTS.fullmatch(digits) or re.fullmatch(r"\d+,\d+", digits):
        return digits.replace(".", "").replace(",", ".")
    last = digits.rpartition(",")[2]  # the last value of a comma-separated row
    return last if last.count(".") < 2 else None
