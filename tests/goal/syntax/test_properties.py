"""What holds for any text."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from goalward.goal.spec import Contract, GoalSpec, Limits
from goalward.goal.suggestions import suggested_checks, suggested_paths
from goalward.goal.syntax import MAX_GOAL_BYTES, field_at, literal_goal, read_goal, write_goal

MARKUP = [
    *"\n\n\n\n   \t`'\"\\,:*!#-{}()|$.",
    "\r\n",
    "\n  ",
    "\n- ",
    "\n1. ",
    "\n## ",
    "**",
    "\n---\n",
    "\n$ ",
]
MARKUP += [
    "\n```\n",
    "\n```sh\n",
    "\n```verbatim\n",
    "\n~~~\n",
    " && ",
    "src",
    "a/b",
    "pytest",
    "cd x",
    "я🎉",
]
MARKUP += [
    "check:",
    "\ncheck: ",
    "\nChecks",
    "\nscope: ",
    "\ncriteria:",
    "\ngoal: ",
    "\nmust not: ",
    "\nverify: ",
]
MARKUP += [" --max-turns 3 ", "\n--tokens 5k\n", " --check ", ' --check "', "\ufeff"]
TROUBLE = ["<!--", "-->", " --tokens ", " --max-turn ", "../", "\x0c", "\u2028", "\r"]
TROUBLE += ["\n<goal>", "</goal>\n", "\n- [ ] ", "\n## Task 1\n", "\nstatus: ", " or stop after 3 turns"]

texts = st.lists(st.sampled_from(MARKUP + TROUBLE) | st.text(max_size=3), max_size=25).map("".join)
values = texts.map(lambda text: re.sub(r"\r\n?", "\n", text).replace("\0", "").strip()).filter(bool)
seeded = settings(max_examples=300, deadline=None, derandomize=True, database=None)


def exists(path):
    return path == "src"


@seeded
@given(texts)
def test_reading_never_raises_and_spans_lie_in_the_text(text):
    reading = read_goal(text, exists)
    lines = re.split(r"\r\n|\r|\n", text)
    for span in (each.span for each in (*reading.entries, *reading.mistakes)):
        assert (span.line, span.column) <= (span.end_line, span.end_column)
        assert 0 <= span.column <= len(lines[span.line]) and span.end_column <= len(lines[span.end_line])
    assert field_at(text, len(lines) - 1)
    assert all(suggested_checks(reading.spec, exists) + suggested_paths(reading.spec, exists))


@seeded
@given(st.lists(st.sampled_from([*MARKUP, *[None] * 15]), max_size=30))
def test_no_word_is_dropped_silently(pieces):
    text = "".join(piece or f" Q{number}Q " for number, piece in enumerate(pieces))
    reading = read_goal(text, exists)
    if not any(mistake.severity == "error" for mistake in reading.mistakes):
        # A fence's language and a shell comment are markup.
        words = re.findall(r"Q\d+Q", re.sub(r"(?m)(?:```|~~~).*$", "", text))
        comments = "".join(re.findall(r"#.*", text)) if re.search("```|~~~", text) else ""
        assert [word for word in words if word not in repr(reading.spec) + comments] == []


@seeded
@given(values)
def test_a_literal_goal_is_its_objective_alone(text):
    reading = read_goal(literal_goal(text), exists)
    assert reading.spec == GoalSpec(text)
    assert reading.mistakes == ()


@seeded
@given(
    st.builds(
        GoalSpec,
        objective=values,
        contract=st.builds(Contract, **dict.fromkeys(Contract.__struct_fields__, st.none() | values)),
        checks=st.lists(values, max_size=2, unique=True).map(tuple),
        subgoals=st.lists(values, max_size=2).map(tuple),
        prove=st.none() | st.booleans(),
        tests_may_change=st.lists(st.sampled_from(["tests", "a b.py", "!t/x", "**"]), max_size=2).map(tuple),
        limits=st.builds(
            Limits,
            tokens=st.none() | st.integers(1, 10**11),
            max_turns=st.none() | st.integers(1, 1000),
            max_time=st.none() | st.integers(1, 10**9).map(lambda number: number / 1000),
            max_cost=st.none() | st.integers(1, 10**6).map(lambda number: number / 100),
        ),
    )
)
def test_any_goal_is_written_so_that_it_reads_back(spec):
    assert read_goal(write_goal(spec), exists).spec == spec


@seeded
@given(texts)
def test_a_goal_that_was_read_reads_back(text):
    reading = read_goal(f"Go\n{text}", exists)
    if not any(mistake.severity == "error" for mistake in reading.mistakes):
        assert read_goal(write_goal(reading.spec), exists).spec == reading.spec


def test_an_ordinary_goal_is_written_plainly():
    text = "Go\n\nboundaries: src, !a/b\ncheck: pytest -q\nsubgoal: quick\n\n--tokens 5000 --max-time 45m\n"
    assert write_goal(read_goal(text, exists).spec) == text


def test_a_value_that_looks_like_markup_reads_back():
    spec = GoalSpec("# ---", checks=("---", "`a`", '"a"'), subgoals=("---", "- [ ]"))
    assert read_goal(write_goal(spec), exists).spec == spec


def test_a_prose_boundary_does_not_come_back_enforced():
    spec = GoalSpec("Go", Contract(boundaries="src"))
    assert read_goal(write_goal(spec), exists).spec == spec


def test_accepted_paths_are_written_beside_their_prose():
    spec = GoalSpec("Go", Contract(boundaries="only the notes"), paths=("new notes", "a,b", "!old", "*.md"))
    assert read_goal(write_goal(spec), exists).spec == spec


@pytest.mark.timeout(60)
@pytest.mark.parametrize("start", ["", "Go\ncheck: ", "Go\nscope: ", "Go\ncheck:\n```\nx\n"])
def test_repetitive_text_of_the_largest_size_is_read(start):
    """Any of these would take minutes if a pattern backtracked badly."""
    for unit in (" ", "a", "`", "<!-- ", "{a,b}", '"\\', "--check ", "*", "<a>\n", "pytest -a b ", "src, "):
        text = start + unit * ((MAX_GOAL_BYTES - 50) // len(unit)) + "!"
        reading = read_goal(text, exists)
        assert "too-large" not in [mistake.code for mistake in reading.mistakes]
        assert all(suggested_checks(reading.spec, exists) + suggested_paths(reading.spec, exists))
