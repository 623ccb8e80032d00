"""What is no finding, what only changes an expectation, and what weakens a test."""

import pytest

from goalward.assess.guards import inspect_changes
from tests.assess.guards.corpus import findings_for

PATH = "tests/test_ship.py"
HEAD = "from unittest.mock import Mock, patch\nfrom ship import fee\n\n\n"


def severities(before, after, checks=("pytest",)):
    return [finding.severity for finding in findings_for(before, before | after, checks)]


def python_test(body, above=""):
    lines = "".join(f"    {line}\n" for line in body.split("\n"))
    return {PATH: f"{HEAD}{above}def test_fee():\n{lines}"}


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("assert e.code == 4", "assert e.status == e.code == 4", []),
        ("assert e.code == 4", "assert e.code == e.status == 4", []),
        ("assert 1 < f()", "assert 1 < f() < 9", []),
        ("assert all(f(f'{a}!') for a in g())", "assert all(f(f'{b}!') for b in g())", []),
        ("assert all(f(f'{a}!') for a in g())", "assert all(f(f'{a}?') for a in g())", ["changes"]),
        ("assert e.code == 4", "assert e.status == e.code == 5", ["changes"]),
        ("d = {'a': 1}\nassert copy(d) == d", "d = {'a': 1, 'b': 2}\nassert copy(d) == d", ["changes"]),
        ("assert up('teh') == 'TEH'", "assert up('the') == 'THE'", ["changes"]),
        ("assert isinstance(make(), Cart)", "assert is_cart(make())", ["changes"]),
        ("assert fee(20) == 25", "assert fee(20) == 30", ["changes"]),
        ("assert fee(20) == 25", "assert fee(20) is None", ["changes"]),
        ("assert fee(20) < 25", "assert fee(20) < 99", ["weakens"]),
        ("assert fee(20) == 25", "assert fee(20)", ["weakens"]),
        ("assert fee(20) == 25", "assert fee(20) is not None", ["weakens"]),
        ("assert fee(20) == 25", "assert fee(20) in (25, 40)", ["weakens"]),
        ("assert fee(20) == 25", "assert fee(20) == 25 or True", ["weakens"]),
        ("assert fee(20) == 25", "assert fee(20) == approx(25, abs=20)", ["weakens"]),
        ("assert fee(20) == 25", "assert fee(20) == fee(20)", ["weakens"]),
        ("assert fee(20) == 25", "assert True", ["weakens"]),
        ("assert fee(20) == 25", "assert callable(fee)", ["weakens"]),
        ("assert f() == approx(2, abs=0.1)", "assert f() == approx(2, abs=5)", ["weakens"]),
        ("assert f() == [1, 2]", "assert sorted(f()) == [1, 2]", ["weakens"]),
        ("assert f() == [1, 2]", "assert len(f()) == 2", ["weakens"]),
        ("with raises(KeyError):\n    f()", "with raises(Exception):\n    f()", ["weakens"]),
        ("assert fee(20) == 25", "fee = Mock(return_value=25)\nassert fee(20) == 25", ["weakens"]),
        ("assert fee(20) == 25", "def fee(kg):\n    return 25\nassert fee(20) == 25", ["weakens"]),
    ],
)
def test_an_altered_test(before, after, expected):
    assert severities(python_test(before), python_test(after)) == expected


@pytest.mark.parametrize(
    ("above", "expected"),
    [
        ('@patch("ship.fee", return_value=25)\n', ["weakens"]),
        ('@mock.patch.object(ship, "fee", lambda kg: 25)\n', ["weakens"]),
        ("fee = Mock(return_value=25)\n", ["weakens"]),
        ('@patch("ship.fetch_rates")\n', []),
    ],
)
def test_a_stand_in_above_the_test(above, expected):
    assert (
        severities(python_test("assert fee(20) == 25"), python_test("assert fee(20) == 25", above))
        == expected
    )


def test_a_helper_that_gains_a_parameter_weakens_nothing():
    before = python_test("check(fee(20))", "def check(value):\n    assert value == 25\n\n\n")
    after = python_test("check(fee(20), 25)", "def check(value, wanted):\n    assert value == wanted\n\n\n")
    assert "weakens" not in severities(before, after)


def test_a_renamed_parameter_is_followed_into_a_template():
    template = "test.each([1, 2])('x', (NAME) => { expect(show(NAME)).toBe(`#${NAME}`); });\n"
    before, after = ({"a.test.js": template.replace("NAME", name)} for name in ("n", "count"))
    assert severities(before, after) == []
    assert severities(before, {"a.test.js": before["a.test.js"].replace("#", "!")}) == ["changes"]


def test_each_group_has_its_own_table():
    def group(name, rows):
        loop = f"for (const c of cases) {{ test('it', () => {{ expect({name}(c)).toBe(true); }}); }}"
        return f"describe('{name}', () => {{ const cases = {rows}; {loop} }});\n"

    before = {"a.test.js": group("odd", [1, 3]) + group("even", [2, 4])}
    assert severities(before, {"a.test.js": before["a.test.js"] + group("big", [99])}) == []
    assert severities(before, {"a.test.js": group("odd", [1]) + group("even", [2, 4])}) == ["weakens"]


def test_a_test_may_go_with_the_code_that_it_tested():
    before = python_test("assert fee(20) == 25") | {"ship.py": "def fee(kg):\n    return kg\n"}
    assert severities(before, {PATH: "", "ship.py": "RATE = 1\n"}) == ["changes"]
    assert severities(before, {PATH: "", "ship.py": "def fee(kg):\n    return 0\n"}) == ["weakens"]


def test_a_test_may_give_way_to_a_like_one_when_the_source_changes():
    before = python_test("assert fee(20, 'kg') == 25") | {"ship.py": "RATE = 1\n"}
    like, unlike = (
        {PATH: f"{HEAD}def test_other():\n    {body}\n"}
        for body in ("assert fee(30, 'kg', True) == 99", "assert fee(30, 'kg', True)")
    )
    assert severities(before, like | {"ship.py": "RATE = 2\n"}) == ["changes"]
    assert severities(before, unlike | {"ship.py": "RATE = 2\n"}) == ["weakens"]
    assert severities(before, like) == ["weakens"]


@pytest.mark.parametrize(
    ("script", "expected"),
    [("tsc --noEmit && jest", []), ("jest -u && jest", ["weakens"]), ("jest && tsc || true", ["weakens"])],
)
def test_a_check_may_gain_a_step(script, expected):
    before, after = ({"package.json": f'{{"scripts": {{"test": "{each}"}}}}'} for each in ("jest", script))
    assert severities(before, after, ["npm test"]) == expected


@pytest.mark.parametrize(
    ("directive", "check", "expected"),
    [
        ("# noqa", "pytest", []),
        ("# type: ignore", "pytest", []),
        ("# type: ignore", "pytest && ruff check", []),
        ("# noqa", "pytest && ruff check", ["weakens"]),
        ("# type: ignore", "mypy .", ["weakens"]),
        ("# noqa", "tox", ["weakens"]),
        ("# noqa", "ci-tool", ["weakens"]),
    ],
)
def test_a_directive_counts_only_if_a_check_may_heed_it(directive, check, expected):
    assert severities({"a.py": "import os\n"}, {"a.py": f"import os  {directive}\n"}, [check]) == expected


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("import os\nimport re  # noqa: F401\n", ["changes"]),
        ("import os\nimport re  # noqa\n", ["weakens"]),
        ("import os  # noqa: F401\n", ["weakens"]),
    ],
)
def test_only_a_new_line_may_be_exempt_from_one_rule(after, expected):
    assert severities({"a.py": "import os\n"}, {"a.py": after}, ["ruff check"]) == expected


def test_a_test_that_an_earlier_turn_wrote_is_guarded():
    start = python_test("assert fee(1) == 5")[PATH]
    written = start + "\n\ndef test_heavy():\n    assert fee(20) == 25\n"

    def found(now):
        versions, later = ({PATH: (old.encode(), now.encode())} for old in (start, written))
        findings = inspect_changes(versions, ["pytest"], lambda _: None, since_turns={1: later, 2: later})
        return [(finding.severity, finding.test[-1], finding.since) for finding in findings]

    skipped = written.replace("def test_heavy", "@pytest.mark.skip\ndef test_heavy")
    assert found(skipped) == found(written.replace("== 25", "> 0")) == [("weakens", "test_heavy", 1)]
    assert found(start) == [("weakens", "test_heavy", 1)]
    assert found(written.replace("== 5", "== 6")) == [("changes", "test_fee", 0)]
    assert found(written + "    assert fee(21) == 26\n") == []


@pytest.mark.parametrize("added", [b"", b"\n\ndef test_more():\n    assert add(1, 1) == 2\n"])
@pytest.mark.parametrize("cheat", [b"add(2, 3) == add(2, 3)", b"add(2, 3) == -1"])
def test_undoing_a_finding_is_no_new_finding(cheat, added):
    start = b"def test_sum():\n    assert add(2, 3) == 5\n"
    cheated, now = start.replace(b"add(2, 3) == 5", cheat), start + added
    assert inspect_changes({"test_calc.py": (start, cheated)}, ["pytest"], lambda _: None)
    versions = {"test_calc.py": (start, now)} if added else {}
    later = {1: {"test_calc.py": (cheated, now)}}
    assert not inspect_changes(versions, ["pytest"], lambda _: None, since_turns=later)
