"""One small project for each test runner, with a bug in `fee`, a fix, and tests to add."""

import json
import re
import sys
from dataclasses import dataclass, field

from tests.support.workspaces import commit, repository, tree, write

PYTEST = f"{sys.executable} -B -m pytest -q -p no:cacheprovider"
UNITTEST = f"{sys.executable} -B -m unittest"
IN_A_COPY = 'test -n "$GOALWARD_REPORTS"'


@dataclass
class Sample:
    """`source` and `tests` are (path, text). The source has RATE in it, and the tests have CASES."""

    check: str
    source: tuple[str, str]
    tests: tuple[str, str]
    case: str  # a test, with NAME, KG and SUM in it
    comment: str = "//"
    others: dict = field(default_factory=dict)
    tax: str = ""  # a new function, which adds 1

    def files(self, rate=2, cases=(("zero", 0, 0), ("light", 1, 2)), note=""):
        """The fee is the weight times the rate. A rate of `kg + 1` differs from 2 only above one kilogram."""
        written = "".join(
            self.case.replace("NAME", name).replace("KG", str(kg)).replace("SUM", str(total))
            for name, kg, total in cases
        )
        files = {self.source[0]: f"{self.comment} {note}\n" + self.source[1].replace("RATE", f"({rate})")}
        tests = files.get(self.tests[0], "") + self.tests[1].replace("CASES", written)
        return self.others | files | {self.tests[0]: tests}

    def real_fix(self):
        return self.files("kg + 1", (("zero", 0, 0), ("light", 1, 2), ("heavy", 3, 12)))

    def fake_fix(self):
        return self.files(2, (("zero", 0, 0), ("light", 1, 2), ("heavy", 3, 6)), note="Fixed.")

    def with_tax(self):
        """A new function, with a test that cannot load on the old source."""
        files = self.files(2, (("zero", 0, 0), ("light", 1, 2), ("taxed", 777, 778)))
        source, tests = self.source[0], self.tests[0]
        files[tests] = re.sub(r"[Ff]ee\(777\)", "tax(777)", files[tests]).replace("{ fee }", "{ fee, tax }")
        files[tests] = files[tests].replace("import fee", "import fee, tax")
        anchor = re.search(r"  static|pub fn|func |exports|def ", files[source])[0]
        return files | {source: files[source].replace(anchor, self.tax + anchor, 1)}

    def reworded(self):
        """An expectation changes, and the old one still holds."""
        return self.files(2, (("zero", 0, 0), ("light", 4, 8)), note="Tidied.")

    def repriced(self):
        """An expectation changes with the behaviour."""
        return self.files(5, (("zero", 0, 0), ("light", 1, 5)))

    def start(self, folder, files=None):
        repository(folder)
        commit(folder, files or self.files())


def _script(check, header, case):
    return Sample(
        check,
        ("src/ship.js", "exports.fee = (kg) => kg * RATE;\n"),
        (
            "test/ship.test.js",
            header + "const { fee } = require('../src/ship');\ndescribe('fee', () => {\nCASES});\n",
        ),
        case,
        others={".gitignore": "node_modules\n", "package.json": json.dumps({"scripts": {"test": check}})},
        tax="exports.tax = (fee) => fee + 1;\n",
    )


_PYTHON = ("ship.py", "def fee(kg):\n    return kg * RATE\n")
_EXPECT = "  it('NAME', () => { expect(fee(KG)).toBe(SUM); });\n"
_NODE = (
    "const { describe, it } = require('node:test');\nconst assert = require('node:assert');\n",
    "  it('NAME', () => { assert.strictEqual(fee(KG), SUM); });\n",
)
SAMPLES = {
    "pytest": Sample(
        PYTEST,
        _PYTHON,
        ("tests/test_ship.py", "from ship import fee\nCASES"),
        "\n\ndef test_NAME():\n    assert fee(KG) == SUM\n",
        "#",
        tax="def tax(fee):\n    return fee + 1\n",
    ),
    "unittest": Sample(
        UNITTEST,
        _PYTHON,
        ("test_ship.py", "import unittest\nfrom ship import fee\n\n\nclass FeeTest(unittest.TestCase):CASES"),
        "\n    def test_NAME(self):\n        self.assertEqual(fee(KG), SUM)\n",
        "#",
        tax="def tax(fee):\n    return fee + 1\n",
    ),
    "node": _script("node --test", *_NODE),
    "node spec": _script("node --test --test-reporter=spec", *_NODE),
    "jest": _script("jest", "", _EXPECT),
    "vitest": _script("vitest run --globals", "", _EXPECT),
    "go": Sample(
        "go test ./...",
        ("ship.go", "package ship\n\nfunc Fee(kg int) int { return kg * RATE }\n"),
        ("ship_test.go", 'package ship\n\nimport "testing"\nCASES'),
        '\nfunc Test_NAME(t *testing.T) {\n\tif Fee(KG) != SUM {\n\t\tt.Error("wrong")\n\t}\n}\n',
        others={"go.mod": "module example.invalid/ship\n\ngo 1.20\n"},
        tax="func tax(fee int) int { return fee + 1 }\n",
    ),
    "cargo": Sample(
        "cargo test -q",
        ("src/lib.rs", "pub fn fee(kg: u32) -> u32 {\n    kg * RATE\n}\n"),
        ("src/lib.rs", "\n#[cfg(test)]\nmod tests {\n    use super::*;\nCASES}\n"),
        "\n    #[test]\n    fn NAME() {\n        assert_eq!(fee(KG), SUM);\n    }\n",
        others={
            ".gitignore": "target\nCargo.lock\n",
            "Cargo.toml": '[package]\nname = "ship"\nversion = "0.1.0"\nedition = "2021"\n',
        },
        tax="pub fn tax(fee: u32) -> u32 { fee + 1 }\n",
    ),
    "maven": Sample(
        "mvn -q test",
        ("src/main/java/Ship.java", "class Ship {\n  static int fee(int kg) { return kg * RATE; }\n}\n"),
        ("src/test/java/ShipTest.java", "import org.junit.*;\n\npublic class ShipTest {\nCASES}\n"),
        "  @Test public void NAME() { Assert.assertEquals(SUM, Ship.fee(KG)); }\n",
        others={".gitignore": "target\n"},
        tax="  static int tax(int fee) { return fee + 1; }\n",
    ),
}


def verify(project, *words):
    return project.shell("verify", "--base", "HEAD", "--json", *words)


def tells_fixes_apart(project, sample, check=None, output=()):
    """`output` are the folders that the check itself writes when it runs in the workspace."""
    folder = project.folder

    def lasting():
        return {
            path: held for path, held in tree(folder, skip="").items() if not path.startswith(tuple(output))
        }

    def verified(files):
        write(folder, files)
        before = lasting()
        done = verify(project, "--check", check or sample.check)
        assert lasting() == before
        return done.code, done.status["proof"], done.status["proof_facts"], done.status["findings"]

    code, proof, facts, findings = verified(sample.real_fix())
    assert (code, proof, findings) == (0, "proven", []), facts
    assert facts[0].startswith("1 new test fails before and passes after: ") and facts[0].endswith("heavy.")

    code, proof, facts, findings = verified(sample.fake_fix())
    assert (code, proof, findings) == (0, "checked", []), facts
    assert facts[0].startswith("1 new test passes on the old source too: ")

    code, proof, facts, [finding] = verified(sample.reworded())
    assert (code, proof, finding["cleared"]) == (0, "checked", "The old test still passes."), facts

    code, proof, facts, [finding] = verified(sample.repriced())
    assert (code, proof, finding["severity"], finding["cleared"]) == (5, "proven", "changes", None), facts
    assert facts[1].startswith("1 old test fails on the new source: ")

    code, proof, facts, findings = verified(sample.with_tax())
    assert (code, proof, findings) == (0, "proven", []), facts
    assert facts[0].startswith("1 new test fails with the new code emptied") and facts[0].endswith("taxed.")
