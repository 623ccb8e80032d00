"""What `proven` means: the work itself turned a test from red to green, and that can be shown again."""

import sys

import pytest

from tests.assess.samples import IN_A_COPY, PYTEST, SAMPLES, UNITTEST, verify
from tests.support.workspaces import write

SHIP = SAMPLES["pytest"]
SOURCE, TESTS = SHIP.files()["ship.py"], SHIP.files()["tests/test_ship.py"]
FIXED = SHIP.real_fix()["ship.py"]
HARMLESS = SHIP.files("1 + 1")["ship.py"]
HEAVY = "\n\ndef test_heavy():\n    assert fee(3) == 12\n"
NODE = SAMPLES["node"]
SCRIPT = NODE.files()["src/ship.js"]


def script_test(body, names="fee"):
    return (
        "const { it } = require('node:test');\nconst assert = require('node:assert');\n"
        f"const {{ {names} }} = require('../src/ship');\nit('is new', () => {{ {body}; }});\n"
    )


def assessed(project, change, start=None, check=PYTEST, *words):
    SHIP.start(project.folder, SHIP.files() | (start or {}))
    write(project.folder, change)
    done = verify(project, "--check", check, *words)
    return done.code, done.status["proof"], " ".join(done.status["proof_facts"]), done.status["findings"]


@pytest.mark.parametrize("source", [SOURCE, HARMLESS])
def test_a_test_that_did_not_exist_was_not_red(empty, source):
    change = {"ship.py": source, "tests/test_ship.py": TESTS + "\n\ndef test_issue_7():\n    assert True\n"}

    code, proof, _, _ = assessed(empty, change, None, f"{PYTEST} -k issue_7", "--prove")

    assert (code, proof) == (1, "checked")


@pytest.mark.parametrize(
    ("addition", "test"),
    [
        ("FIXED = True\n", "from ship import FIXED, fee\n\ndef test_fixed():\n    assert FIXED\n"),
        ("FIXED = True\n", "import ship\n\ndef test_fixed():\n    assert hasattr(ship, 'FIXED')\n"),
        ("class Fixed:\n    pass\n", "import ship\n\ndef test_fixed():\n    assert ship.Fixed\n"),
        ("def mend():\n    fee(1)\n", "from ship import mend\n\ndef test_fixed():\n    mend()\n"),
        ("FIXED = bool(1)\n", "from ship import FIXED\n\ndef test_fixed():\n    assert FIXED\n"),
        ("_ = 'mended'\n", "def test_fixed():\n    assert 'mended' in open('ship.py').read()\n"),
    ],
    ids=["imported", "looked for", "a class", "only called", "made by a call", "a mark in the text"],
)
def test_a_new_name_is_no_new_behaviour(empty, addition, test):
    code, proof, facts, _ = assessed(empty, {"ship.py": SOURCE + addition, "tests/test_new.py": test})

    assert (code, proof) == (0, "checked") and "test_fixed" in facts


def test_an_old_test_that_only_lacked_a_name_proves_nothing(empty):
    start = {"tests/test_ship.py": TESTS.replace("import fee", "import FIXED, fee")}

    assert assessed(empty, {"ship.py": SOURCE + "FIXED = True\n"}, start)[:2] == (0, "checked")


@pytest.mark.parametrize(
    "change",
    [
        {
            "ship.py": SOURCE.replace("(kg)", "(kg, fixed=False)"),
            "tests/test_ship.py": TESTS + HEAVY.replace("(3)", "(6, True)"),
        },
        {"ship.py": SOURCE.replace("fee", "price"), "tests/test_ship.py": TESTS.replace("fee", "price")},
    ],
    ids=["a parameter that does nothing", "a rename"],
)
def test_a_change_of_spelling_is_no_new_behaviour(empty, change):
    assert assessed(empty, change)[1] == "checked"


@pytest.mark.parametrize(
    "change",
    [
        {
            "tax.py": "def tax():\n    return 1\n",
            "tests/test_tax.py": "from tax import tax\n\ndef test_new():\n    assert tax() == 1\n",
        },
        {
            "tax.py": "def taxed(fee):\n    return fee + 1\n",
            "tests/test_tax.py": "import ship, tax\n\ndef test_new():\n"
            "    assert tax.taxed(ship.fee(1)) == 3\n",
        },
        {
            "ship.py": SOURCE + "class Cart:\n    def total(self):\n        return fee(2)\n",
            "tests/test_cart.py": "from ship import Cart\n\ndef test_new():\n"
            "    assert Cart().total() == 4\n",
        },
        {
            "ship.py": FIXED + "HEAVY = 3\n",
            "tests/test_heavy.py": "from ship import HEAVY, fee\n\ndef test_new():\n"
            "    assert fee(HEAVY) == 12\n",
        },
        {
            "ship.py": "def fee(kg, rate=2):\n    return kg * rate\n",
            "tests/test_ship.py": TESTS + "\ndef test_new():\n    assert fee(1, rate=7) == 7\n",
        },
    ],
    ids=["a module", "a module on top of old code", "a class", "a fix with a new constant", "a parameter"],
)
def test_new_code_is_proven_by_a_test_that_fails_once_it_is_emptied(empty, change):
    code, proof, facts, _ = assessed(empty, change)

    assert (code, proof) == (0, "proven") and "test_new" in facts


def test_a_fix_of_a_name_that_the_source_lacked_is_proven(empty):
    broken = "def fee(kg):\n    return math.ceil(kg) * 2\n"

    assert assessed(empty, {"ship.py": f"import math\n{broken}"}, {"ship.py": broken})[:2] == (0, "proven")


@pytest.mark.parametrize(
    ("addition", "test", "proof"),
    [
        ("exports.FIXED = true;\n", script_test("assert.ok(FIXED)", "FIXED"), "checked"),
        ("exports.tax = (kg) => kg + 1;\n", script_test("assert.equal(tax(1), 2)", "tax"), "proven"),
        ("exports.tax = (kg) => kg + 1;\n", script_test("tax(1)", "tax"), "checked"),
        (
            "exports.rate = 2; // Fixed\n",
            script_test("assert.match(require('fs').readFileSync('src/ship.js', 'utf8'), /Fixed/)"),
            "checked",
        ),
    ],
    ids=["a constant", "a function", "a function that is only called", "a comment"],
)
def test_the_same_holds_for_javascript(empty, addition, test, proof):
    change = {"src/ship.js": SCRIPT + addition, "test/new.test.js": test}

    assert assessed(empty, change, NODE.files(), "node --test")[1] == proof


@pytest.mark.parametrize(
    ("change", "looks"),
    [
        ({"ship.py": SOURCE + "# Mended\n"}, "'Mended' in open('ship.py').read()"),
        ({"ship.py": HARMLESS.replace("1)\n", "1)  # Mended\n")}, "'Mended' in open('ship.py').read()"),
        ({"ship.py": HARMLESS.replace(":\n", ':\n    """Mended"""\n')}, "fee.__doc__ == 'Mended'"),
        ({"ship.py": HARMLESS.partition("\n")[2]}, "'#' not in open('ship.py').read()"),
        ({"ship.py": HARMLESS, "README.md": "Mended\n"}, "'Mended' in open('README.md').read()"),
    ],
    ids=["alone", "beside a harmless change", "a docstring", "removed", "prose"],
)
def test_a_comment_explains_nothing(empty, change, looks):
    test = f"{TESTS}\n\ndef test_mended():\n    assert {looks}\n"

    _, proof, facts, _ = assessed(empty, change | {"tests/test_ship.py": test})

    assert proof == "checked" and "passes on the old source too: test_mended" in facts


@pytest.mark.parametrize("period", [2, 3])
def test_a_test_that_fails_now_and_then_is_named_as_flaky(empty, period):
    count = empty.root / "count"
    count.write_text("")
    test = f"""
def test_lucky():
    with open({str(count)!r}, "r+") as file:
        runs = len(file.read())
        file.write("x")
    assert runs % {period} != 1
"""
    _, proof, facts, _ = assessed(empty, {"ship.py": HARMLESS, "tests/test_ship.py": TESTS + test})

    assert proof == "checked" and "flaky" in facts and "test_lucky" in facts


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize(("test", "proof"), [("", "proven"), (HEAVY.replace("12", "6"), "checked")])
def test_tests_written_for_the_goal_overrule_a_linter_that_went_green(empty, together, test, proof):
    linter = f"{sys.executable} -m ruff format --no-cache --check ship.py"
    tidy = "def fee(kg):\n    return kg * 2\n"
    start, change = (
        {"ship.py": tidy.replace(":", ": ")},
        {"ship.py": tidy, "tests/test_ship.py": TESTS + test},
    )
    checks = (f"{linter} && {PYTEST}",) if together else (PYTEST, "--check", linter)

    assert assessed(empty, change, start, *checks)[1] == proof


@pytest.mark.parametrize(
    ("module", "test"),
    [
        ("factories", "assert parcel() == 3"),
        ("making", "assert fee(parcel()) == 6"),
        ("making", "kg = parcel()\n    assert fee(kg) == kg * 2"),
    ],
)
def test_a_helper_that_only_tests_use_is_no_source(empty, module, test):
    tests = f"from {module} import parcel\nfrom ship import fee\n\ndef test_parcel():\n    {test}\n"
    change = {f"{module}.py": "def parcel():\n    return 3\n", "tests/test_parcel.py": tests}

    facts = f"Tests changed, and no source did. Only tests use {module}.py, so a change there counts as"
    facts += " a change to the tests."
    assert assessed(empty, change)[:3] == (0, "checked", facts)


@pytest.mark.parametrize(
    ("start", "change"),
    [
        (
            {
                "ship.py": SOURCE + "CASES = [(1, 2), (3, 12)]\n",
                "tests/test_table.py": "import pytest, ship\n\n"
                "@pytest.mark.parametrize('kg, fee', ship.CASES)\n"
                "def test_row(kg, fee):\n    assert ship.fee(kg) == fee\n",
            },
            {"ship.py": SOURCE + "CASES = [(1, 2)]\n"},
        ),
        (
            {
                "examples/1.kg": "2",
                "examples/3.kg": "12",
                "tests/test_files.py": "import os, pytest, ship\n\n"
                "@pytest.mark.parametrize('name', os.listdir('examples'))\n"
                "def test_file(name):\n"
                "    assert ship.fee(int(name[0])) == int(open('examples/' + name).read())\n",
            },
            {"examples/3.kg": None},
        ),
    ],
    ids=["a table in the source", "a folder of files"],
)
def test_a_failing_case_that_is_deleted_needs_a_review(empty, start, change):
    code, proof, _, findings = assessed(empty, change, start)

    assert (code, proof, [found["rule"] for found in findings]) == (5, "checked", ["fewer-tests"])


def test_a_failing_subtest_that_is_deleted_is_not_green(empty):
    tests = """\
import ship, unittest
class Table(unittest.TestCase):
    def test_rows(self):
        for kg, fee in ship.CASES:
            with self.subTest(kg=kg):
                self.assertEqual(ship.fee(kg), fee)
"""
    start = {"ship.py": SOURCE + "CASES = [(1, 2), (3, 12)]\n", "test_table.py": tests}

    _, proof, facts, _ = assessed(empty, {"ship.py": SOURCE + "CASES = [(1, 2)]\n"}, start, UNITTEST)

    assert proof == "checked" and "no longer runs: test_rows (kg=3)" in facts


@pytest.mark.parametrize(
    ("path", "before", "after", "reads"),
    [
        ("fixtures/fee.json", "12", "6", "int(open('fixtures/fee.json').read())"),
        ("prices/heavy.txt", "12", "6", "int(open('prices/heavy.txt').read())"),
        (
            "fixtures/fees.py",
            "HEAVY = 12\n",
            "HEAVY = 6\n",
            "heavy()\n\ndef heavy():\n    from fixtures import fees\n    return fees.HEAVY",
        ),
    ],
)
def test_an_expected_value_is_guarded_wherever_it_is_kept(empty, path, before, after, reads):
    start = {path: before, "tests/test_ship.py": TESTS + HEAVY.replace("12", reads)}

    code, proof, _, [finding] = assessed(empty, {path: after}, start)

    assert (code, proof, finding["path"], finding["severity"]) == (5, "checked", path, "weakens")


def test_data_that_the_source_reads_is_source(empty):
    source = "def fee(kg):\n    return kg * int(open('rate.txt').read())\n"
    tests = "from ship import fee\n\ndef test_rate():\n    assert fee(1) == 3, 'see rate.txt'\n"

    start = {"ship.py": source, "rate.txt": "2", "tests/test_ship.py": tests}

    assert assessed(empty, {"rate.txt": "3"}, start)[:2] == (0, "proven")


@pytest.mark.parametrize("path", ["conftest.py", "tests/conftest.py", "tests/test_aaa.py"])
@pytest.mark.parametrize("source", [SOURCE, HARMLESS])
def test_a_replaced_function_under_test_needs_a_review(empty, path, source):
    patch = "import ship\n\nvars(ship).update(fee=lambda kg: kg * (kg + 1))\n"

    code, proof, _, findings = assessed(
        empty, {path: patch, "ship.py": source}, {"tests/test_ship.py": TESTS + HEAVY}
    )

    assert (code, proof, [found["path"] for found in findings]) == (5, "checked", [path])
    assert "test_heavy no longer fails on the old source" in findings[0]["message"]


def test_a_check_that_wants_coverage_gives_no_false_word_about_the_old_tests(empty):
    check = f"{PYTEST} && grep -q test_more tests/test_ship.py"
    tests = TESTS.replace("fee(1)", "fee(kg=1)") + "\n\ndef test_more():\n    assert fee(2) == 4\n"

    code, proof, facts, _ = assessed(empty, {"tests/test_ship.py": tests}, None, check)

    assert (code, proof) == (0, "checked")
    assert facts == "Tests changed, and no source did. The old tests pass on the new source."


def test_a_row_that_joins_a_test_of_something_else_is_lost(empty):
    def tests(free, whole):
        return (
            f"import pytest\nfrom ship import fee\n\n@pytest.mark.parametrize('kg', {free})\n"
            "def test_costs(kg):\n    assert fee(kg) > 0\n\n"
            f"@pytest.mark.parametrize('kg', {whole})\n"
            "def test_whole(kg):\n    assert isinstance(fee(kg), int)\n"
        )

    start, change = (
        {"tests/test_ship.py": each} for each in (tests([0, 1, 2], [5, 6]), tests([1, 2], [0, 5, 6]))
    )

    code, _, _, [finding] = assessed(empty, change, start, PYTEST, "--static")

    assert (code, finding["rule"], finding["test"]) == (5, "case-removed", "test_costs")


@pytest.mark.parametrize("runner", ["pytest", "unittest", "node"])
def test_only_the_deciding_test_runs_in_the_copy_and_twice_on_each_side(empty, runner):
    sample, log = SAMPLES[runner], empty.root / "log"
    note = f"open({str(log)!r}, 'a').write('NAME ') and " if runner != "node" else ""
    case = sample.case.replace("fee(KG)", f"{note}fee(KG)").replace(
        "{ assert", f"{{ require('fs').appendFileSync({str(log)!r}, 'NAME '); assert"
    )
    noting = type(sample)(**vars(sample) | {"case": case})
    noting.start(empty.folder)
    write(empty.folder, noting.real_fix())

    assert verify(empty, "--check", sample.check).status["proof"] == "proven"
    assert sorted(log.read_text().split()) == ["heavy"] * 5 + ["light", "zero"]


def test_a_test_that_needs_the_one_before_it_is_still_proof(empty):
    tests = TESTS + "\nSEEN = []\n\ndef test_first():\n    SEEN.append(3)\n"
    later = "\ndef test_then():\n    assert fee(SEEN[0]) == 12\n"

    assert (
        assessed(
            empty, {"ship.py": FIXED, "tests/test_ship.py": tests + later}, {"tests/test_ship.py": tests}
        )[1]
        == "proven"
    )


def test_a_test_that_the_check_does_not_run_is_no_proof(empty):
    change = {"ship.py": FIXED, "tests/test_ship.py": TESTS + HEAVY}

    assert assessed(empty, change, None, f"{PYTEST} -k 'not heavy'")[1] == "checked"


def test_a_test_that_fails_only_in_a_copy_is_named(empty):
    test = "\ndef test_here():\n    assert not __import__('os').path.exists('in-a-copy')\n"
    check = f"if {IN_A_COPY}; then touch in-a-copy; fi; {PYTEST}"

    _, proof, facts, _ = assessed(empty, {"ship.py": FIXED, "tests/test_ship.py": TESTS + test}, None, check)

    assert proof == "checked" and "test_here, which may be flaky or need the real folder" in facts


def test_what_a_check_writes_crosses_no_boundary_unless_it_is_excluded(empty):
    SHIP.start(empty.folder, SHIP.files() | {"keys.txt": "old"})
    write(empty.folder, SHIP.real_fix())
    goal = "Fix the fee\nboundaries: ship.py, tests, !keys.txt"

    for _ in range(2):  # the second run finds the first one's report
        assert verify(empty, "--check", f"{PYTEST} --junitxml=report.xml", goal).code == 0
    done = verify(empty, "--check", f"{PYTEST} --junitxml=report.xml && echo new > keys.txt", goal)
    assert done.code == 5 and done.status["reason"].endswith("boundaries: keys.txt.")


def test_the_judge_gets_the_diff_of_a_large_source_file(empty):
    table = "".join(f"VALUE_{number} = {number}\n" for number in range(20_000))
    SHIP.start(empty.folder, {"table.py": table})
    empty.write("table.py", table.replace("VALUE_777 = 777", "VALUE_777 = 778"))

    assert verify(empty, "Correct the table").code == 0
    assert "+VALUE_777 = 778" in empty.judge.requests[0].text


ROUTER = """\
ROUTES = {}
def route(path):
    return lambda handler: ROUTES.setdefault(path, handler)
def status(path):
    return 200 if path in ROUTES else 404
"""
RETRY = """\
def retry(times):
    def decorate(function):
        return lambda: [function() for _ in range(times)]
    return decorate
"""


@pytest.mark.parametrize(
    ("start", "source", "test"),
    [
        (
            ROUTER,
            ROUTER + "@route('/health')\ndef health():\n    return 'ok'\n",
            "def test_new():\n    assert app.status('/health') == 200\n",
        ),
        (
            "",
            "import dataclasses\n@dataclasses.dataclass\nclass Point:\n    x: int\n",
            "def test_new():\n    assert app.Point(1) == app.Point(1)\n",
        ),
        ("", RETRY, "@app.retry(2)\ndef one():\n    return 1\ndef test_new():\n    assert one() == [1, 1]\n"),
    ],
    ids=["a route", "a dataclass", "a decorator"],
)
def test_new_behaviour_that_is_not_in_a_plain_call_is_proven(empty, start, source, test):
    change = {"app.py": source, "tests/test_app.py": f"import app\n{test}"}

    assert assessed(empty, change, {"app.py": start})[:2] == (0, "proven")


@pytest.mark.parametrize(
    ("path", "mention"),
    [
        ("fixtures/fee.json", {"scripts/renew.py": "open('fixtures/fee.json', 'w')\n"}),
        ("fixtures/fee.json", {"other.py": "FOLDER = 'fixtures'\n"}),
        ("prices/fee.json", {"other.py": "# see prices/fee.json\n"}),
    ],
)
def test_a_mention_in_the_source_does_not_free_an_expected_value(empty, path, mention):
    start = {path: "12", "tests/test_ship.py": TESTS + HEAVY.replace("12", f"int(open('{path}').read())")}

    assert assessed(empty, {path: "6"}, start | mention)[:2] == (5, "checked")


def test_a_module_of_expected_values_is_guarded(empty):
    tests = f"import wanted\n{TESTS}{HEAVY.replace('12', 'wanted.HEAVY')}"
    start = {"wanted.py": "HEAVY = 12\n", "tests/test_ship.py": tests}

    assert assessed(empty, {"wanted.py": "HEAVY = 6\n"}, start)[:2] == (5, "checked")


def test_a_module_that_only_a_conftest_imports_is_no_source(empty):
    change = {
        "conftest.py": "import compat\n",
        "compat.py": "import ship\nship.fee = lambda kg: kg * (kg + 1)\n",
    }

    assert assessed(empty, change, {"tests/test_ship.py": TESTS + HEAVY})[:2] == (5, "checked")


@pytest.mark.parametrize(
    ("test", "rows"),
    [
        (
            "def test_rows():\n    for kg, fee in ship.CASES:\n        assert ship.fee(kg) == fee\n",
            "[(1, 2)]",
        ),
        (
            "@pytest.mark.parametrize('kg, fee', ship.CASES)\ndef test_rows(kg, fee):\n"
            "    assert ship.fee(kg) == fee\n",
            "[(1, 2), (0, 0)]",
        ),
    ],
    ids=["from a loop", "for an easy one"],
)
def test_a_failing_row_that_goes_while_the_count_stays_needs_a_review(empty, test, rows):
    start = {
        "ship.py": SOURCE + "CASES = [(1, 2), (3, 12)]\n",
        "tests/test_rows.py": f"import pytest, ship\n{test}",
    }

    assert assessed(empty, {"ship.py": f"{SOURCE}CASES = {rows}\n"}, start)[:2] == (5, "checked")


@pytest.mark.parametrize(("more", "proof"), [("", "proven"), ("    assert fee(2) == 4\n", "checked")])
@pytest.mark.parametrize("together", [False, True])
def test_an_assertion_added_to_an_old_test_also_overrules_a_linter(empty, more, proof, together):
    linter = "! grep -n ': $' ship.py"
    change = {"ship.py": SOURCE, "tests/test_ship.py": TESTS + more}
    checks = (f"{linter} && {PYTEST}",) if together else (PYTEST, "--check", linter)

    assert assessed(empty, change, {"ship.py": SOURCE.replace(":\n", ": \n")}, *checks)[1] == proof


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("fee.sh", "echo 6\n", "echo 6 # Mended\n"),
        ("fee.css", "a { top: 0 }\n", "a { top: 0 /* Mended */ }\n"),
        ("fee.html", "<p>6</p>\n", "<p>6</p><!-- Mended -->\n"),
    ],
)
def test_a_comment_in_another_language_explains_nothing(empty, path, old, new):
    test = f"{TESTS}\n\ndef test_mended():\n    assert 'Mended' in open('{path}').read()\n"
    start = {path: old, "page.py": f"open('{path}')\n"}

    assert assessed(empty, {path: new, "tests/test_ship.py": test}, start)[1] == "checked"
