import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.quantities import format_count, format_duration, parse_cost, parse_count, parse_duration


@pytest.mark.parametrize(
    ("parse", "text", "value"),
    [
        (parse_count, "20", 20),
        (parse_count, " 100k ", 100_000),
        (parse_count, "1.5M", 1_500_000),
        (parse_count, "4.35K", 4_350),
        (parse_count, "100,000", 100_000),
        (parse_count, "1_000_000", 1_000_000),
        (parse_count, "100\u202f000", 100_000),
        (parse_duration, "45m", 2_700),
        (parse_duration, "1.5H", 5_400),
        (parse_duration, "1h30m", 5_400),
        (parse_duration, "2 hours 5 min", 7_500),
        (parse_duration, "250ms", 0.25),
        (parse_cost, "$2.50", 2.5),
        (parse_cost, "1,000 USD", 1_000),
        (parse_cost, ".5", 0.5),
    ],
)
def test_reads(parse, text, value):
    assert parse(text) == value


@pytest.mark.parametrize("parse", [parse_count, parse_duration, parse_cost])
@pytest.mark.parametrize("text", ["", "0", "0s", "-5", "lots", "nan", "inf", "1e9", "1,5", "٣", "9" * 5000])
def test_refuses_with_an_example(parse, text):
    with pytest.raises(GoalwardError, match="such as"):
        parse(text)


@pytest.mark.parametrize(
    ("parse", "text"),
    [(parse_count, "100.000"), (parse_count, "1,5k"), (parse_count, "2.5"), (parse_duration, "30")],
)
def test_does_not_guess_at_an_ambiguous_number(parse, text):
    with pytest.raises(GoalwardError, match=text):
        parse(text)


def test_formats():
    counts = [0, 950, 1_000, 12_440, 999_999, 1_500_000]
    assert [format_count(count) for count in counts] == ["0", "950", "1k", "12.4k", "1M", "1.5M"]
    durations = [0, 0.42, 45, 59.7, 89, 3_600, 7_512]
    assert [format_duration(each) for each in durations] == [
        "0s",
        "0.4s",
        "45s",
        "1m",
        "1m 29s",
        "1h",
        "2h 5m",
    ]
