"""What a finding says, where it points, and how long its key lasts."""

import subprocess
import sys

import pytest

from goalward.assess.guards import concerns
from tests.assess.guards.corpus import findings_for

PATH = "tests/test_sums.py"
TEN = "import pytest\n" + "".join(
    f"\n\ndef test_{n}():\n    total = add({n}, 1)\n    assert total == {n + 1}\n" for n in range(10)
)


def changed(after, before=TEN):
    return findings_for({PATH: before}, {PATH: after})


def without(number, source=TEN):
    return source.replace(
        f"def test_{number}():\n    total = add({number}, 1)\n    assert total == {number + 1}\n\n\n", ""
    )


def marked(number, marker="skip", source=TEN):
    return source.replace(f"def test_{number}", f"@pytest.mark.{marker}\ndef test_{number}")


def keys(after):
    return {finding.key for finding in changed(after)}


def line_text(source, finding):
    return source.splitlines()[finding.line - 1]


def test_deleted_tests_are_shown_where_they_stood():
    after = without(2, without(7))
    assert [(each.path, each.message, line_text(after, each)) for each in changed(after)] == [
        (PATH, "Test “test_2” was deleted.", "def test_3():"),
        (PATH, "Test “test_7” was deleted.", "def test_8():"),
    ]


def test_a_skip_is_shown_on_its_marker():
    after = marked(4)
    [finding] = changed(after)
    assert (finding.rule, finding.message) == ("test-skipped", "Test “test_4” is now skipped.")
    assert line_text(after, finding) == "@pytest.mark.skip"


def test_an_altered_assertion_is_quoted_both_ways():
    after = TEN.replace("total == 5", "total >= 0")
    [finding] = changed(after)
    assert finding.message == "Test “test_4” had “assert total == 5” changed to “assert total >= 0”."
    assert line_text(after, finding) == "    assert total >= 0"


def test_one_of_two_equal_assertions_is_missed_where_it_stood():
    before = "def test_it():\n    open_it()\n    assert ok()\n    close_it()\n    assert ok()\n"
    [finding] = changed(before.replace("    assert ok()\n", "", 1), before)
    assert (finding.rule, finding.line) == ("assertion-removed", 3)


def test_a_marker_on_the_file_is_one_finding():
    [finding] = changed(TEN.replace("import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n"))
    assert (finding.line, finding.message) == (2, "10 tests are now skipped.")


def test_a_deleted_file_is_one_finding_without_a_line():
    [finding] = findings_for({PATH: TEN}, {})
    assert (finding.path, finding.line) == (PATH, None)
    assert "10 tests" in finding.message


def test_a_skip_comes_before_any_number_of_changed_expectations():
    before = "".join(f"def test_{n}():\n    assert f({n}) == {n}\n" for n in range(29))
    first, *others = changed(marked(28, source=before).replace("== ", "== 1"), before)
    assert (first.severity, first.message) == ("weakens", "Test “test_28” is now skipped.")
    assert [(each.severity, each.test) for each in others] == [("changes", (f"test_{n}",)) for n in range(28)]


def test_the_changes_to_one_test_are_one_finding_as_grave_as_the_gravest():
    before = "def test_it():\n    assert f(1) == 2\n    assert g(3) == 4\n"
    [finding] = changed(before.replace("== 2", "== 5").replace("== 4", "> 0"), before)
    assert (finding.severity, finding.line) == ("weakens", 3)
    assert finding.message == (
        "Test “test_it” had “assert g(3) == 4” changed to “assert g(3) > 0”. "
        "It had “assert f(1) == 2” changed to “assert f(1) == 5”."
    )


def test_a_long_assertion_is_quoted_where_it_differs():
    before = f"def test_it():\n    assert words() == {[f'word {n}' for n in range(200)]}\n"
    [finding] = changed(before.replace("word 198", "other"), before)
    assert "'word 198'" in finding.message and "'other'" in finding.message


def test_a_flood_in_one_test_hides_nothing():
    before = "def test_it():\n" + "".join(f"    assert f({n}) == {n}\n" for n in range(50))
    after = before.replace("== ", "== 1 + ")
    findings = changed(after, before)
    said = " ".join(finding.message for finding in findings)
    assert len(findings) == 10 and all(f"f({n}) == 1 + {n}”" in said for n in range(50))
    assert changed(after.replace("1 + 49", "2 + 49"), before)[-1].key != findings[-1].key


@pytest.mark.parametrize("weakened", [marked(4), without(4), TEN.replace("total == 5", "total")])
def test_a_key_survives_line_shifts_and_later_work(weakened):
    later = "# Sums.\n\n" + marked(8, source=weakened) + "\n\ndef test_new():\n    assert add(0, 0) == 0\n"
    assert keys(weakened)
    assert keys(weakened) < keys(later)


def test_each_weakening_has_its_own_key():
    altered = [TEN.replace("total == 5", weaker) for weaker in ("total == 6", "total == 7", "True")]
    found = [keys(after) for after in (marked(4), marked(5), marked(4, "xfail"), without(4), *altered)]
    assert len(set.union(*found)) == len(found)


def test_a_changed_check_has_a_new_key_when_it_changes_again():
    def key(recipe, above=""):
        before, after = ({"Makefile": text} for text in ("test:\n\tpytest\n", f"{above}test:\n\t{recipe}\n"))
        [finding] = findings_for(before, after, ["make test"])
        return finding.key

    assert key("pytest -x") == key("pytest -x", above="docs:\n\tmkdocs\n") != key("true")


def test_a_check_is_followed_into_another_folder():
    before = {"web/package.json": '{\n"scripts": {\n"test": "sh run.sh"\n}}', "web/run.sh": "set -e\njest\n"}
    [finding] = findings_for(before, before | {"web/run.sh": "set -e\ntrue\n"}, ["cd web && npm test"])
    assert (finding.path, finding.line) == ("web/run.sh", 2)


def test_settings_may_move_to_another_file():
    before = {"setup.cfg": "[tool:pytest]\naddopts = --ignore=old -x\n"}
    moved = '[tool.pytest.ini_options]\naddopts = "--ignore=old -x"\n'
    assert not findings_for(before, {"pyproject.toml": moved})
    assert findings_for(before, {"pyproject.toml": moved.replace("old", "tests")})


def test_only_files_that_could_matter_are_read():
    checks = ["awk -f verify.awk"]
    assert all(concerns(path, checks) for path in ("a/b.ts", "Makefile", "tox.ini", "verify.awk", "x.snap"))
    assert not any(concerns(path, checks) for path in ("README.md", "logo.png", "package-lock.json"))


def test_a_grammar_is_loaded_only_when_needed():
    program = (
        "import sys; from goalward.assess.guards import inspect_changes;"
        "inspect_changes({'a_test.go': (b'', b'package a'), 'a.py': (b'', b'x = 1')}, [], lambda path: None);"
        "print(*(name for name in sys.modules if name.startswith('tree_sitter_') and '.' not in name))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["tree_sitter_go"]


def test_as_any_in_a_comment_is_no_cast():
    before = {"a.ts": "run(job);\n"}
    assert not findings_for(before, {"a.ts": "// as good as any\nrun(job);\n"}, ["tsc"])
    assert findings_for(before, {"a.ts": "run(job as any);\n"}, ["tsc"])
