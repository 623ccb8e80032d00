import pytest

from goalward.assess.output import read_output
from goalward.goal.records import replace


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("\n".join(f"a.py:{line}:1: E501 too long" for line in range(1, 251)), 250),
        ("checking\nlint: 31 problems", 31),
        ("31 lint errors", 31),
        ("Errors: 7", 7),
        ("FAIL one\nok two\nFAIL three", 2),
        ("error: no\n" * 40, 40),
        ("grep: a.txt: No such file or directory", 0),
        ("", 0),
    ],
    ids=lambda value: str(value)[:20],
)
def test_counts_what_a_script_prints(tmp_path, text, errors):
    assert read_output(text, tmp_path).tally.errors == errors


def test_a_count_that_a_cut_may_have_lowered_is_not_given(tmp_path):
    listed = "a.py:1:1: E1 bad\na.py:2:1: E1 bad"
    assert read_output(listed, tmp_path, whole=False).tally.errors == 0
    assert read_output(f"{listed}\nFound 9000 errors.", tmp_path, whole=False).tally.errors == 9000


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("a.py:3:1: E1 bad\nb.py:9:1: E2 worse", "b.py:12:1: E2 worse\na.py:4:1: E1 bad", True),
        ("12:00:01 <A at 0x7f01> failed in 0.31s", "12:09:44 <A at 0x7fe2> failed in 12.7s", True),
        ("no /tmp/run-1/x, seed=12", "no /tmp/run-2/x, seed=99", True),
        ("a.py:3:1: expected 5, got 4", "a.py:3:1: expected 5, got 6", False),
        ("migrated 3 of 10", "migrated 4 of 10", False),
    ],
)
def test_the_same_failure_is_known_through_times_addresses_and_moved_lines(tmp_path, one, other, same):
    first, second = (replace(read_output(text, tmp_path).tally, failing=()) for text in (one, other))
    assert (first == second) is same
