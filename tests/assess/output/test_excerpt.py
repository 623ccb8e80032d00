from hypothesis import given, settings
from hypothesis import strategies as st

from goalward.assess.output import read_output
from goalward.assess.output.excerpt import MOST_CHARS, excerpt


def test_short_output_is_kept_whole(tmp_path):
    text = "  indented\n" + "x" * 3_000 + "\nsame" * 50
    assert read_output(text + "\n", tmp_path).excerpt == text


def test_an_unknown_tools_failure_is_kept_with_its_surroundings(tmp_path):
    lines = [f"line {number}" for number in range(10_000)]
    lines[5_000] = "FATAL the till is empty"
    kept = read_output("\n".join(lines), tmp_path).excerpt
    assert "line 4999\nFATAL the till is empty\nline 5001" in kept
    assert kept.startswith("line 0\n")
    assert kept.endswith("\nline 9999")
    assert kept.count("lines cut …]") == 2


def test_of_many_failures_the_first_and_the_summary_are_kept(tmp_path):
    text = "".join(f"a.py:{number}: error: wrong\n" for number in range(1, 5_000)) + "Found 4999 errors"
    kept = read_output(text, tmp_path).excerpt
    assert kept.startswith("a.py:1: error: wrong\na.py:2: ")
    assert kept.endswith("Found 4999 errors")


def test_repeats_of_one_line_do_not_crowd_out_the_rest(tmp_path):
    kept = read_output("before\n" + "retrying\n" * 5_000 + "after", tmp_path).excerpt
    assert kept == "before\nretrying\n[… 4,999 more of that line …]\nafter"


@settings(deadline=None, max_examples=50, derandomize=True, database=None)
@given(st.lists(st.tuples(st.sampled_from(["", "ok ", "FAIL", "я🛒"]), st.integers(0, 250)), min_size=1))
def test_the_excerpt_is_bounded_and_ends_as_the_output_does(shapes):
    lines = [word * times for word, times in shapes] * 30
    kept = excerpt(lines, [])
    assert len(kept) <= MOST_CHARS
    assert kept.endswith(lines[-1])
