import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.spec import GoalSpec, Limits
from goalward.goal.syntax import parse_goal, parse_limits


def read(text):
    return parse_goal(text, lambda path: False)


@pytest.mark.parametrize(
    ("text", "limits"),
    [
        ("Fix it --tokens 100k --max-turns=3", Limits(100_000, 3)),
        ("--max-time 45m --max-cost $2.50 Fix it", Limits(max_time=2_700, max_cost=2.5)),
        ("Fix --tokens 100,000 it", Limits(100_000)),
        ("Fix it --tokens 100 000, --max-time 1h 30 min", Limits(100_000, max_time=5_400)),
        ("Fix it (--max-turns 3)", Limits(max_turns=3)),
        ("Fix it —max-turns 3 --Max-Time='2h'", Limits(max_turns=3, max_time=7_200)),
        ("\n# Fix it --max-turns 3", Limits(max_turns=3)),
        ("--max-turns 3\nFix it", Limits(max_turns=3)),
        ("Fix it --max-turns 9\n\n--max-turns 3", Limits(max_turns=3)),
    ],
)
def test_limits(text, limits):
    assert read(text) == GoalSpec("Fix it", limits=limits)


def test_a_number_after_a_limit_stays_in_the_objective():
    assert read("--max-turns 3 500 errors must stop") == GoalSpec(
        "500 errors must stop", limits=Limits(max_turns=3)
    )


@pytest.mark.parametrize(
    "text",
    [
        "Make --dry-run work",
        "Document `--tokens 5` and ``--max-turn `3` ``",
        "Add a --token option, --max-size 10, --max-count 3 and --timeout 5m",
        "Make cargo fmt --check pass",
        'Make prettier --check "src/**" pass',
        "Add a --check mode",
        "Tidy up — tokens 5 and up are stale",
        "Fix it\nThe crash needs --max-turns 3 to show",
        "Fix it\n```\n--max-turns 3\n```",
    ],
)
def test_other_flags_are_the_users_text(text):
    assert read(text) == GoalSpec(text)


@pytest.mark.parametrize(
    ("flags", "checks"),
    [
        ('--check "pytest -q" --check=\'mypy "a b"\'', ["pytest -q", 'mypy "a b"']),
        (r'--check "grep \"a\.b\" x"', [r'grep "a\.b" x']),
        ('--check "curl --max-time 5 `cat url`"', ["curl --max-time 5 `cat url`"]),
        ("--check `make test` --check “make lint”", ["make test", "make lint"]),
        ("--check pytest --check=true", ["pytest", "true"]),
    ],
)
def test_check_flags(flags, checks):
    assert read(f"Fix it {flags}") == GoalSpec("Fix it", checks=tuple(checks))


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--tokens lots", '"lots" is not a count'),
        ("--max-turns 0", "above 0"),
        ("--max-turns -3", "above 0"),
        ("--max-time 30", "with a unit"),
        ("--max-turns", "needs a value"),
        ("--tokens --max-turns 3", "--tokens needs a value"),
        ("--max-turn 3", "Did you mean --max-turns"),
        ("--max_turns=3", "Did you mean --max-turns"),
        ("-max-turns 3", "Did you mean --max-turns"),
        ("--max-tokens 5k", "Did you mean --tokens"),
        ("--token 5k", "Did you mean --tokens"),
        ('--chek "make"', "Did you mean --check"),
        ("--check pytest tests/auth", "one pair of quotes"),
        ('--check "pytest -q', "one pair of quotes"),
        ('--check "pytest -k "slow""', "one pair of quotes"),
        ('--check ""', "one pair of quotes"),
    ],
)
def test_refused(flags, message):
    with pytest.raises(GoalwardError, match=message):
        read(f"Fix it {flags}")


def test_limits_alone():
    assert parse_limits(" ") == Limits()
    assert parse_limits("--tokens 9M\n--max-time=2h") == Limits(9_000_000, max_time=7_200)


@pytest.mark.parametrize(
    "text", ["the upload", "--tokens 9M please", "--tokens x", "--max-turn 3", '--check "a"']
)
def test_limits_alone_hold_nothing_else(text):
    with pytest.raises(GoalwardError):
        parse_limits(text)
