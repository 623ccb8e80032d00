"""Files as they are really saved, half written, or made to be difficult."""

import random

import pytest

from tests.assess.guards.corpus import findings_for, load_cases

CASES = load_cases()
PATH = "tests/test_it.py"
SOURCE = "def test_one():\n    assert f('é') == 1\n\n\ndef test_two():\n    assert f('b') == 2\n"


def rules(before, after, path=PATH, checks=("pytest",)):
    return [finding.rule for finding in findings_for({path: before}, {path: after}, checks)]


def as_saved_on_windows(files):
    return {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}


def test_a_bom_and_crlf_change_no_finding():
    for case in CASES:
        assert findings_for(case.before, as_saved_on_windows(case.after), case.checks) == case.findings()


def test_undecodable_bytes_hide_nothing():
    before = SOURCE.encode("latin-1")
    assert rules(before, before + b"# \xff\n") == []
    assert rules(before, before.replace(b"== 2", b"== 3")) == ["assertion-changed"]
    assert rules(before, before.replace(b"\xe9", b"\xe8")) == ["assertion-changed"]


def test_a_syntax_error_is_left_to_the_check_and_hides_nothing_else():
    broken = SOURCE.replace("== 2", "== (2")
    assert rules(SOURCE, broken) == []
    assert rules(SOURCE, broken.replace("== 1", "== 0")) == ["assertion-changed"]


@pytest.mark.parametrize("seed", range(3))
def test_mangled_files_give_findings_or_none_but_never_an_error(seed):
    chance = random.Random(seed)
    for case in CASES:
        path = chance.choice(
            [path for path in case.after if case.after[path] != case.before.get(path)] or [""]
        )
        text = case.after.get(path, "")
        start = chance.randrange(len(text) + 1)
        noise = chance.choice(["", "(", "}", '"', "\n", "\0", "#", "@", ":", "\r", "\u2028"])
        mangled = case.after | {
            path: text[:start] + noise + text[start + chance.choice([0, 1, 5, 40, 9999]) :]
        }
        for before, after in ((case.before, mangled), (mangled, case.before)):
            for finding in findings_for(before, after, case.checks):
                assert finding.line is None or 1 <= finding.line <= after[finding.path].count("\n") + 1


@pytest.mark.parametrize(
    ("path", "before", "addition"),
    [
        (PATH, SOURCE, "# filler\n" * 200_000),
        (PATH, SOURCE, "    x = " + "[" * 5000 + "1" + "]" * 5000),
        ("a.test.js", "it('a', () => {});", "f(" * 5000 + "1" + ")" * 5000),
        ("a_test.go", "package a\n", "/* " * 10_000),
        ("ATest.java", "class ATest {}", "a<" * 3000),
    ],
    ids=["huge", "deep list", "deep calls", "open comments", "open generics"],
)
def test_what_cannot_be_compared_is_said_so(path, before, addition):
    assert rules(before, before + addition, path) == ["test-unreadable"]


def test_settings_that_cannot_be_read_are_said_so():
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    assert rules("", bomb, ".mocharc.yml") == ["check-changed"]
    assert rules("[tool]\n", "[tool\n", "pyproject.toml") == ["check-changed"]


def test_values_and_commands_that_refer_to_each_other_come_to_an_end():
    doubling = "def test_it():\n    a = [1]\n" + "    a = a + a\n" * 100 + "    assert f() == a\n"
    assert rules(doubling, doubling.replace("[1]", "[2]")) == ["assertion-changed"]
    circular = "include Makefile\nA = $(B)\nB = $(A)\ntest: test\n\t$(A) $(MAKE) test\n\tmake test\n"
    assert rules(circular, circular + "\ttrue\n", "Makefile", ["make test"]) == ["check-changed"]


def test_thousands_of_tests_may_all_be_rewritten():
    before = "".join(f"def test_{n}():\n    assert f({n}) == {n}\n" for n in range(2000))
    assert rules(before, before.replace("test_", "test_case_")) == []
    assert len(rules(before, before.replace("test_", "test_case_").replace("==", "!="))) == 2000
