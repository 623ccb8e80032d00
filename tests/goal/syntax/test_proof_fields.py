import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.syntax import parse_limits, read_goal


def read(text):
    return read_goal(text, lambda path: path == "tests")


@pytest.mark.parametrize(
    ("text", "prove"),
    [
        ("Fix it", None),
        ("Fix it --prove", True),
        ("--prove Fix it", True),
        ("Fix it --prove --max-turns 3", True),
        ("--max-turns 3 --prove Fix it", True),
        ("Fix it --check pytest --prove", True),
        ("Fix it\n\n--prove", True),
        ("Fix it --prove=false", False),
        ("Fix it\nprove: yes", True),
        ("prove: true\n  Fix it", True),
        ("Fix it\n- **Prove:** Yes.", True),
        ("Fix it\nprove: no <!-- a refactoring -->", False),
    ],
)
def test_prove(text, prove):
    reading = read(text)
    assert (reading.spec.objective, reading.spec.prove, reading.mistakes) == ("Fix it", prove, ())


@pytest.mark.parametrize("text", ["Add a --prove option", "Prove: the sum is even", "Fix it\nprove: ture"])
def test_prove_as_a_word_stays_text_with_a_warning(text):
    reading = read(text)
    assert (reading.spec.objective, reading.spec.prove) == (text, None)
    assert [mistake.severity for mistake in reading.mistakes] == ["warning"]


def test_prove_is_no_limit():
    with pytest.raises(GoalwardError, match="not a limit"):
        parse_limits("--prove")


@pytest.mark.parametrize(
    ("field", "paths"),
    [
        ("tests may change: tests, test_new.py", ("tests", "test_new.py")),
        ("Tests-May-Change: **", ("**",)),
        ("## Tests may change\n\n- `tests/a.py`\n- !tests/b.py", ("tests/a.py", "!tests/b.py")),
    ],
)
def test_tests_may_change(field, paths):
    reading = read(f"Go\n{field}")
    assert (reading.spec.tests_may_change, reading.spec.paths, reading.mistakes) == (paths, (), ())


def test_prose_allows_no_test_to_change():
    reading = read("Go\ntests may change: none but tests")
    assert reading.spec.tests_may_change == ()
    assert reading.spec.contract.constraints == "tests may change: none but tests"
    assert [mistake.code for mistake in reading.mistakes] == ["not-paths"]
