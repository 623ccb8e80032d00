import pytest

from goalward.goal.evidence import CheckResult, FileChange, Tally, Verdict
from goalward.goal.progress import as_judged, best, score, setback, standstill, with_score

NOTE = (FileChange("NOTES.md", "modified", 200),)
FEATURE = (FileChange("cart.py", "modified", 60, 5),)


def errors(count, way=""):
    return CheckResult("lint", "failed", 1, tally=Tally(0, count, way))


def failing(count, of, errors=0):
    return CheckResult("test", "failed", 1, tests_run=of, tally=Tally(count, errors))


def play(start, *turns, files=NOTE, unmet=()):
    """The scores, and the longest standstill."""
    scores, still, longest = (score(0, [start]),), 0, 0
    for number, check in enumerate(turns, 1):
        scores = with_score(scores, score(number, [check], unmet[number - 1] if unmet else None))
        still = standstill(still, scores, files)
        longest = max(longest, still)
    return scores, longest


@pytest.mark.parametrize(
    "results",
    [
        [errors(5)] * 5,
        [errors(0, "no such file")] + [errors(0, "no match")] * 4,
        [errors(count) for count in (40, 25, 6, 19, 31, 31, 31)],
        [errors(count) for count in (9, 5, 9, 5, 9, 5)],
    ],
    ids=["the same", "the same after a first change", "worse, then the same", "back and forth"],
)
def test_results_that_do_not_improve_stand_still(results):
    assert play(*results)[1] == 4


@pytest.mark.parametrize(
    "results",
    [
        [failing(9 - turn // 3, 20) for turn in range(20)],
        [errors(count) for count in (6, 60, 50, 40, 30, 20, 10)],
        [errors(1, f"step {turn}") for turn in range(9)],
        [failing(1, run) for run in range(1, 9)],
        [failing(0, 0, errors=1), *(failing(count, 40) for count in (30, 30, 30, 29, 29))],
        [CheckResult("test", "passed", 0)] * 9,
    ],
    ids=[
        "one in three turns",
        "recovering",
        "failing later",
        "stopping at the first",
        "importing",
        "passing",
    ],
)
def test_slow_progress_is_progress(results):
    assert play(*results)[1] < 4


def test_new_code_earns_patience_but_not_for_ever():
    assert [play(*[errors(5)] * (turns + 1), files=FEATURE)[1] for turns in (4, 8)] == [2, 4]


def test_criteria_that_the_judge_ticks_off_are_progress():
    assert play(*[errors(5)] * 7, unmet=[3, 3, 2, 2, 1, 1])[1] == 2


def test_a_setback_and_the_best_turn_are_named():
    scores, _ = play(*map(errors, (40, 25, 6, 19)))
    assert setback(scores) == "It got worse: from 6 errors to 19 errors."
    assert best(scores).turn == 2
    assert (setback(scores[:3]), best(scores[:3])) == ("", None)


def test_an_error_that_keeps_the_tests_from_running_is_no_gain():
    scores, _ = play(failing(9, 40), failing(0, 0, errors=1))
    assert setback(scores) == "It got worse: from 9 failing tests to 1 error, and 0 of 40 tests ran."
    assert best(scores).turn == 0


def test_a_new_failing_test_is_no_setback():
    assert setback(play(failing(1, 10), failing(2, 11))[0]) == ""


def test_other_checks_are_not_compared():
    assert best((score(1, [errors(1)]), score(2, [errors(1), failing(9, 9)]))) is None


def test_the_best_turn_outlives_a_long_run():
    scores, _ = play(errors(9), errors(1), *map(errors, range(300, 100, -1)))
    assert best(scores).turn == 1 and len(scores) < 60


def judged(*verdicts, files=NOTE):
    """The longest standstill of a goal with no check."""
    scores, counts = (), [0]
    for number, (unmet, closer) in enumerate(verdicts, 1):
        verdict = Verdict("continue", "So.", tuple(unmet), closer=closer)
        scores = with_score(scores, as_judged(score(number, []), verdict))
        counts.append(standstill(counts[-1], scores, files))
    return max(counts)


def test_what_the_judge_finds_missing_again_and_again_stands_still():
    assert judged(*[("a", None)] * 4) == judged(*[("", False)] * 4) == 4
    assert judged(*[("a", None)] * 8, files=FEATURE) == 4
    assert judged(*[("a", None), ("b", None)] * 3) >= 4
    assert judged(*[(name, False) for name in "abcd"]) == 4


def test_what_the_judge_sees_moving_or_says_nothing_of_does_not():
    assert judged(*[("a", True)] * 9) == judged(*[("", None)] * 9) == 0
    assert judged(*[(name, None) for name in "abcdefgh"]) == 1
    assert judged(*[("abcd"[turn // 3 :], None) for turn in range(12)]) < 4


def test_the_same_test_failing_in_new_ways_is_not_mended():
    def named(turn, name):
        return CheckResult("test", "failed", 1, tests_run=5, tally=Tally(1, 0, f"way {turn}", (name,)))

    assert play(*[named(turn, "test_a") for turn in range(9)])[1] == 4
    assert play(*[named(turn, f"test_{turn}") for turn in range(9)])[1] == 1
