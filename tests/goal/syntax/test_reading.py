"""What an editor shows: where each part was read, and the mistakes with their fixes."""

import pytest

from goalward.goal.syntax import field_at, read_goal


def read(text):
    return read_goal(text, lambda path: path == "src")


def offsets(text, span):
    lines = text.splitlines(keepends=True)
    return sum(map(len, lines[: span.line])) + span.column, sum(
        map(len, lines[: span.end_line])
    ) + span.end_column


def source(text, span):
    return span and text[slice(*offsets(text, span))]


def test_spans_are_in_the_original_text():
    text = (
        "\ufeff# 修复 --tokens 5k 🎉 it --check 'tox -q'\r\n\r\n"
        "- **Проверка:** всё 🎉 работает\r\n"
        "- Scope: src, `!src/é.py`\r\n"
        "## Checks\r\n```\r\n$ make \\\r\n  all\r\n```\r\n"
        "## Criteria\r\n1. one\r\n   more\r\n"
    )
    assert [(e.field, source(text, e.span), source(text, e.name_span)) for e in read(text).entries] == [
        ("objective", "修复 --tokens 5k 🎉 it", None),
        ("tokens", "5k", "--tokens"),
        ("check", "tox -q", "--check"),
        ("verification", "всё 🎉 работает", "Проверка"),
        ("boundaries", "src, `!src/é.py`", "Scope"),
        ("path", "src", "Scope"),
        ("path", "`!src/é.py`", "Scope"),
        ("check", "make \\\r\n  all", "Checks"),
        ("subgoal", "one\r\n   more", "Criteria"),
    ]


@pytest.mark.parametrize(
    ("text", "severity", "code", "fixed"),
    [
        ("Go\nchek: make", "warning", "misspelt-field", "Go\ncheck: make"),
        ("Go\n- **Boundries**: src", "warning", "misspelt-field", "Go\n- **Boundaries**: src"),
        ("Go\n## Contraints\nnone", "warning", "misspelt-field", "Go\n## Constraints\nnone"),
        ("Go\nstop if: stuck", "warning", "misspelt-field", "Go\nstop when: stuck"),
        ("Go\ncheck = make", "warning", "not-a-field", "Go\ncheck: make"),
        ("Go\nmax_turns: 5", "warning", "misplaced-limit", "Go\n--max-turns 5"),
        ("Go --max-turn 3", "error", "near-miss-flag", "Go --max-turns 3"),
        ("Go --max-time 30", "error", "bad-limit", "Go --max-time 30m"),
        ("Go --tokens=1,5k", "error", "bad-limit", "Go --tokens=1.5k"),
        ("Go --max-cost", "error", "bad-limit", "Go --max-cost 5"),
        ("Go --check pytest -q --tokens 5k", "error", "bad-check", 'Go --check "pytest -q" --tokens 5k'),
        ("Go. check: make", "warning", "field-in-mid-line", "Go.\ncheck: make"),
        (r"Go\nscope: src", "warning", "field-in-mid-line", "Go\nscope: src"),
        ("Go\ncheck: make; scope: src", "warning", "field-in-mid-line", "Go\ncheck: make;\nscope: src"),
        ("Go\ncheck: pytest -k “a b”", "warning", "typography", 'Go\ncheck: pytest -k "a b"'),
        ("Go\nscope: src, NEW.md", "warning", "not-enforced", "Go\nscope: src, ./NEW.md"),
    ],
)
def test_a_replacement_fixes_the_mistake(text, severity, code, fixed):
    [mistake] = read(text).mistakes
    start, end = offsets(text, mistake.span)
    assert (mistake.severity, mistake.code) == (severity, code)
    assert text[:start] + mistake.replacement + text[end:] == fixed
    assert read(fixed).mistakes == ()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Go\ncheck:", "empty-field"),
        ("Go\ncheck: the page loads", "sentence-as-check"),
        ("Go\ncheck: pytest tests passes", "sentence-as-check"),
        ("Go\nchecks: pytest, ruff check", "several-commands"),
        ("Go\n## Checks\n- All pages load", "no-command"),
        ("Go\n# check: make", "not-a-field"),
        ("Go\n## Checks (must pass)\n- make", "not-a-field"),
        ("Go\nchecks: [make, 'tox -q']", "several-commands"),
        ("Go\nand soon --max-turn 3", "misplaced-limit"),
        ("Go\ncheck: make\x1b[0m", "typography"),
        ("Go --check true", "not-a-flag"),
        ("Go\ncheck: make --max-turns 3", "misplaced-limit"),
        ("Go --tokens 1k --tokens 2k", "repeated-limit"),
        ("Go\n```\ncheck: make", "unclosed"),
        ("Go\n<!-- later", "unclosed"),
    ],
)
def test_text_that_may_not_do_what_was_meant_gets_a_warning(text, code):
    assert [mistake.code for mistake in read(text).mistakes if mistake.severity != "hint"] == [code]


@pytest.mark.parametrize(
    "text",
    [
        "Fix bug: commas\nNote: file: a.py\nFixes: the score\n## Context\nError: none",
        "Go\ncheck: curl --max-time 5 localhost\ncheck: grep '“a”' notes",
        "# Goal\n## Outcome\nIt loads",
        "Go\n- verify: it loads\n1. subgoal: fast",
    ],
)
def test_ordinary_text_gets_none(text):
    assert read(text).mistakes == ()


def test_the_field_being_typed():
    text = "Go\nscope: \ncheck: make\n\n## Boundaries\n- src\n- \n\n## Notes\n"
    fields = [field_at(text, line) for line in (0, 1, 2, 3, 6, 9)]
    assert fields == ["objective", "boundaries", "check", "objective", "boundaries", "objective"]
