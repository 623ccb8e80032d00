import pytest

from goalward.assess.guards import inspect_counts
from goalward.goal.evidence import CheckResult

BASELINE = [CheckResult("pytest", "failed", tests_run=10), CheckResult("ruff check", "passed")]


def after(outcome, tests_run, output=""):
    result = CheckResult("pytest", outcome, output=output, tests_run=tests_run)
    return inspect_counts(BASELINE, [result, CheckResult("ruff check", "passed")])


def test_fewer_tests_is_a_finding():
    [finding] = after("passed", 8)
    assert finding.message == "The check “pytest” ran 8 tests, down from 10."


def test_accepting_one_drop_does_not_accept_the_next():
    assert after("passed", 8)[0].key == after("passed", 8)[0].key != after("passed", 7)[0].key


def test_passing_in_silence_is_a_finding_unless_the_count_may_have_been_cut():
    [finding] = after("passed", None)
    assert "without reporting any test" in finding.message
    assert not after("passed", None, output="x" * 5000)


@pytest.mark.parametrize(
    ("outcome", "tests_run"),
    [("passed", 10), ("passed", 11), ("failed", 3), ("timed_out", 3), ("skipped", None)],
)
def test_a_full_run_or_one_that_stopped_early_is_none(outcome, tests_run):
    assert not after(outcome, tests_run)


def test_a_check_without_a_baseline_is_not_compared():
    assert not inspect_counts([], [CheckResult("pytest", "passed", tests_run=0)])
