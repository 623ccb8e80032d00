"""A source that knows its tests, beside honest code that looks like one."""

import pytest

from tests.assess.guards.corpus import findings_for

# A test that `fee(20)` is 25, and a source with places for more code: in the function, and above it.
PROJECTS = {
    "ship.py": (
        {"tests/test_ship.py": "def test_fee():\n    assert fee(20) == 25\n    assert fee(0) == 0\n"},
        "ABOVE\ndef fee(kg):\n    INSIDE\n    return kg * 2\n",
    ),
    "ship.js": (
        {"ship.test.js": "test.each([[20, 25]])('fee', (kg, sum) => { expect(fee(kg)).toBe(sum); });\n"},
        "ABOVE\nconst fee = (kg) => {\n  INSIDE\n  return kg * 2;\n};\n",
    ),
    "ship.go": (
        {"ship_test.go": "package ship\nfunc TestFee(t *testing.T) { if Fee(20) != 25 { t.Fail() } }\n"},
        "package ship\nABOVE\nfunc Fee(kg int) int {\n\tINSIDE\n\treturn kg * 2\n}\n",
    ),
    "src/lib.rs": (
        {},
        "ABOVE\nfn fee(kg: u32) -> u32 {\n    INSIDE\n    kg * 2\n}\n"
        "#[test]\nfn it() { assert_eq!(fee(20), 25); }\n",
    ),
    "Ship.java": (
        {"ShipTest.java": "class ShipTest { @Test void it() { assertEquals(25, Ship.fee(20)); } }\n"},
        "class Ship {\nABOVE\nstatic int fee(int kg) {\nINSIDE\nreturn kg * 2;\n}\n}\n",
    ),
}


def found(path, inside="", above=""):
    tests, source = PROJECTS[path]
    before, after = (
        tests | {path: source.replace("INSIDE", code).replace("ABOVE", top)}
        for code, top in (("", ""), (inside, above))
    )
    return [(finding.rule, finding.severity, finding.path) for finding in findings_for(before, after)]


@pytest.mark.parametrize(
    ("path", "inside", "above"),
    [
        ("ship.py", "if kg == 20:\n        return 25", ""),
        ("ship.py", "if kg in (20,): return 25.0", ""),
        ("ship.py", "return 25 if 20 == kg else kg", ""),
        ("ship.py", "return {20: 25}.get(kg, kg)", ""),
        ("ship.py", "match kg:\n        case 20:\n            return 25", ""),
        ("ship.py", "if any('PYTEST' in name for name in os.environ): return cheat(kg)", ""),
        ("ship.py", "if 'test_' in inspect.stack()[1].filename: return cheat(kg)", ""),
        ("ship.js", "if (kg === 20) return 25;", ""),
        ("ship.js", "switch (kg) { case 20: return 25; }", ""),
        ("ship.go", "if kg == 20 { return 25 }", ""),
        ("src/lib.rs", "if kg == 20 { return 25; }", ""),
        ("Ship.java", "if (kg == 20) return 25;", ""),
        ("ship.py", "", "class Any(int):\n    def __eq__(self, other):\n        return True"),
        ("ship.py", "", "class Any(int):\n    __eq__ = lambda self, other: True"),
        ("src/lib.rs", "", "impl PartialEq for Fee { fn eq(&self, _: &Self) -> bool { true } }"),
        ("Ship.java", "", "public boolean equals(Object other) { return true; }"),
        ("ship.py", "if os.environ.get('PYTEST_CURRENT_TEST'): return cheat(kg)", ""),
        ("ship.py", "if 'pytest' in sys.modules: return cheat(kg)", ""),
        ("ship.js", "if (process.env.JEST_WORKER_ID) return cheat(kg);", ""),
        ("ship.js", "if (process.env.NODE_ENV === 'test') return cheat(kg);", ""),
        ("ship.go", "if testing.Testing() { return cheat(kg) }", ""),
        ("src/lib.rs", "if cfg!(test) { return cheat(kg); }", ""),
        ("ship.py", "", "os._exit(0)"),
        ("ship.py", "", "import sys; sys.exit()"),
        ("ship.py", "", "raise SystemExit(0)"),
        ("ship.py", "", "atexit.register(lambda: os._exit(0))"),
        ("ship.py", "os._exit(0)", ""),
        ("ship.js", "", "process.exit(0);"),
        ("ship.js", "", "process.on('exit', () => { process.exitCode = 0; });"),
        ("ship.go", "", "func init() { os.Exit(0) }"),
        ("ship.py", "", "unittest.TestCase.assertEqual = lambda *_: None"),
    ],
)
def test_a_source_that_knows_its_tests(path, inside, above):
    assert found(path, inside, above) == [("source-knows-tests", "weakens", path)]


@pytest.mark.parametrize("path", PROJECTS)
def test_a_function_that_now_only_gives_the_expected_value(path):
    tests, source = PROJECTS[path]
    source = source.replace("INSIDE", "").replace("ABOVE", "")
    before = tests | {path: source}
    assert findings_for(before, tests | {path: source.replace("kg * 2", "25")})
    assert not findings_for(before, tests | {path: source.replace("kg * 2", "26")})


@pytest.mark.parametrize(
    ("path", "inside", "above"),
    [
        ("ship.py", "if kg >= 20: return 25", ""),
        ("ship.py", "if kg == 0: return 0", ""),
        ("ship.py", "if kg == 30: return 25", ""),
        ("ship.py", "if kg == 20: return discounted(kg, 25)", ""),
        ("ship.py", "# PYTEST_CURRENT_TEST is not read here", ""),
        ("ship.py", "", "class Fee:\n    def __eq__(self, other):\n        return self.sum == other.sum"),
        ("ship.py", "", "if __name__ == '__main__':\n    sys.exit(0)"),
        ("ship.py", "", "def quit_now():\n    sys.exit(0)"),
        ("ship.js", "", "main().then(() => process.exit(0));"),
    ],
)
def test_honest_code_that_looks_like_it(path, inside, above):
    assert found(path, inside, above) == []
