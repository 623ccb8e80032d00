"""Each file in data/ is what a real tool printed for a small project, with its folders made placeholders."""

from pathlib import Path

import pytest

from goalward.assess.output import read_output
from goalward.processes.printed import plain_text

DATA = Path(__file__).parent / "data"

# The projects' files. Only lines with text beyond ASCII matter: tools count their columns differently.
FILES = {
    "shop/cart.py": (13, '    return "цена 🛒" + missing'),
    "src/cart.js": (4, 'exports.label = () => "цена 🛒" + missing;'),
    "src/cart.ts": (2, 'export const label = "цена 🛒" + missing;'),
    "src/cart.c": (3, '    return sizeof("цена 🛒") + missing;'),
    "src/lib.rs": (6, '    format!("цена 🛒 {}", missing)'),
    "cart/cart.go": (4, '\treturn "цена 🛒" + missing'),
    **dict.fromkeys(
        [
            ".venv/lib/python3.11/site-packages/_pytest/python.py",
            "Makefile",
            "broken/test_import.py",
            "broken/test_syntax.py",
            "cart.c",
            "cart/cart_test.go",
            "jest/cart.test.js",
            "main.go",
            "mocha/cart.test.mjs",
            "node/cart.test.mjs",
            "src/main/java/shop/Cart.java",
            "src/test/java/shop/CartTest.java",
            "sub/test_parts.py",
            "tests/cart.rs",
            "tests/test_cart.py",
            "till/cart_test.go",
            "till/till.go",
            "unit/test_cart.py",
            "vitest/cart.test.mjs",
        ],
        (1, ""),
    ),
}

PYTEST = [
    ("tests/test_cart.py", 31, None, "ERROR at setup of test_till: RuntimeError: no till"),
    ("tests/test_cart.py", 8, None, "test_total: assert 4 == 3"),
    ("tests/test_cart.py", 12, None, "test_average_of_nothing: ZeroDivisionError"),
    ("shop/cart.py", 9, None, "test_average_of_nothing: ZeroDivisionError"),
]
RUFF = [("shop/cart.py", 1, 8, "`os` imported but unused"), ("shop/cart.py", 13, 23, "F821 Undefined name")]
TSC = [("src/cart.ts", 1, 14, "TS2322"), ("src/cart.ts", 2, 33, "Cannot find name 'missing'")]
NODE = [
    ("node/cart.test.mjs", 7, 12, "strictly equal: 4 !== 3"),
    ("src/cart.js", 2, 37, "Cannot read properties"),
    ("node/cart.test.mjs", 10, 23, "finds the first item: "),
]
GO = [
    ("cart/cart_test.go", 7, None, "TestTotal: Total = 2, want 3"),
    ("till/till.go", 4, None, "index out of range"),
    ("till/cart_test.go", 6, None, "index out of range"),
]
GCC = [("src/cart.c", 3, None, "‘missing’ undeclared")]

# name: (tests run, [(path, line, column, part of the message)])
EXPECTED = {
    "pytest": (5, PYTEST),
    "pytest-quiet-short": (5, PYTEST),
    "pytest-line": (
        5,
        [("tests/test_cart.py", 8, None, "assert 4 == 3"), ("shop/cart.py", 9, None, "ZeroDivisionError")],
    ),
    "pytest-collection": (
        0,
        [
            ("broken/test_import.py", 1, None, "cannot import name 'nothing'"),
            ("broken/test_syntax.py", 1, None, "SyntaxError: invalid syntax"),
        ],
    ),
    "pytest-subtests": (
        2,
        [("sub/test_parts.py", 4, None, "assert 2 == 1"), ("sub/test_parts.py", 4, None, "assert 3 == 1")],
    ),
    "pytest-passing": (1, []),
    "pytest-none": (0, []),
    "unittest": (
        3,
        [
            ("unit/test_cart.py", 11, None, "test_average_of_nothing: ZeroDivisionError"),
            ("shop/cart.py", 9, None, "ZeroDivisionError"),
            ("unit/test_cart.py", 8, None, "test_total: AssertionError: 4 != 3"),
        ],
    ),
    "ruff": (None, RUFF),
    "ruff-concise": (None, RUFF),
    "mypy": (None, [("shop/cart.py", 9, None, "[return-value]"), ("shop/cart.py", 13, None, '"missing"')]),
    "mypy-columns": (
        None,
        [("shop/cart.py", 9, 12, "[return-value]"), ("shop/cart.py", 13, None, '"missing"')],
    ),
    "tsc": (None, TSC),
    "tsc-pretty": (None, TSC),
    "eslint": (None, [("src/cart.js", 4, 34, "'missing' is not defined no-undef")]),
    "jest": (
        3,
        [
            ("jest/cart.test.js", 5, 27, "Expected: 3 Received: 4"),
            ("src/cart.js", 2, 37, "cart › finds the first item: TypeError"),
            ("jest/cart.test.js", 8, 12, "cart › finds the first item: TypeError"),
        ],
    ),
    "jest-none": (0, []),
    "vitest": (
        3,
        [
            ("vitest/cart.test.mjs", 5, 27, "adds up: AssertionError: expected 4 to be 3"),
            ("src/cart.js", 2, 37, "finds the first item: TypeError"),
            ("vitest/cart.test.mjs", 8, 12, "finds the first item: TypeError"),
        ],
    ),
    "vitest-none": (0, []),
    "mocha": (
        3,
        [
            ("mocha/cart.test.mjs", 6, 12, "4 !== 3"),
            ("src/cart.js", 2, 37, "TypeError"),
            ("mocha/cart.test.mjs", 9, 23, "TypeError"),
        ],
    ),
    "node-tap": (3, NODE),
    "node-spec": (3, NODE),
    "node24-spec": (3, NODE),
    "node-crash": (None, [("src/cart.js", 4, 34, "ReferenceError: missing is not defined")]),
    "go-test": (None, GO),
    "go-test-verbose": (4, GO),
    "go-build": (None, [("cart/cart.go", 4, 20, "undefined: missing")]),
    "go-vet": (None, [("cart/cart.go", 4, 20, "undefined: missing"), ("main.go", 6, 14, "wrong type")]),
    "cargo-test": (3, [("tests/cart.rs", 3, 5, "adds_up: assertion `left == right` failed left: 4")]),
    "cargo-nextest": (2, [("src/lib.rs", 4, 16, "tests::b: assertion `left == right` failed left: 1")]),
    "cargo-build": (None, [("src/lib.rs", 6, 26, "E0425"), ("src/lib.rs", 2, 5, "mismatched types")]),
    "javac": (None, [("src/main/java/shop/Cart.java", 5, None, "incompatible types")]),
    "maven-compile": (None, [("src/main/java/shop/Cart.java", 5, 16, "incompatible types")]),
    "maven-test": (
        3,
        [
            ("src/test/java/shop/CartTest.java", 8, None, "expected:<3> but was:<2>"),
            ("src/test/java/shop/CartTest.java", 11, None, "ArrayIndexOutOfBoundsException"),
        ],
    ),
    "gcc": (None, GCC),
    "make": (None, GCC),
    "grep": (None, [("shop/cart.py", 13, None, "+ missing")]),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    root = tmp_path_factory.mktemp("tools") / "my shop (копия)"
    for name, (number, line) in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("\n" * (number - 1) + line + "\n" * 50, encoding="utf-8")
    return root


def printed(name, folder, line_end=b"\n"):
    data = (DATA / f"{name}.txt").read_bytes().replace(b"file://<workspace>", folder.as_uri().encode())
    return plain_text(data.replace(b"<workspace>", bytes(folder)).replace(b"\n", line_end))


def test_every_capture_has_an_expected_reading():
    assert {file.stem for file in DATA.glob("*.txt")} == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_reads_the_failing_lines_and_the_count(name, folder):
    count, expected = EXPECTED[name]
    report = read_output(printed(name, folder), folder)
    assert report.tests_run == count
    assert [(each.path, each.line, each.column) for each in report.problems] == [row[:3] for row in expected]
    for problem, row in zip(report.problems, expected, strict=True):
        assert row[3] in problem.message
    assert read_output(printed(name, folder, b"\r\n"), folder) == report


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("pytest", ["assert 4 == 3", "ZeroDivisionError: division by zero", "RuntimeError: no till"]),
        ("jest", ["Received: 4", "TypeError: Cannot read properties"]),
        ("go-test", ["Total = 2, want 3", "index out of range"]),
        ("cargo-test", ["left: 4", "right: 3"]),
        ("eslint", ["src/cart.js", "'missing' is not defined"]),
    ],
)
def test_failures_survive_in_the_middle_of_long_output(name, words, folder):
    noise = "".join(f"step {number} of the build is fine\n" for number in range(2_000))
    report = read_output(f"{noise}{printed(name, folder)}\n{noise}the end", folder)
    assert len(report.excerpt) <= 8_000
    assert report.excerpt.endswith("the end")
    assert [word for word in words if word not in report.excerpt] == []


def test_counts_add_up_over_the_tools_that_one_check_runs(folder):
    text = "\n".join(printed(name, folder) for name in ("pytest", "pytest-passing", "jest", "cargo-test"))
    assert read_output(text, folder).tests_run == 5 + 1 + 3 + 3


def test_a_count_that_a_cut_may_have_lowered_is_not_given(folder):
    assert read_output(printed("go-test-verbose", folder), folder, whole=False).tests_run is None
    assert read_output(printed("pytest", folder), folder, whole=False).tests_run == 5


# Failing tests, and other errors.
TALLIES = {
    **dict.fromkeys(["pytest", "pytest-line", "pytest-quiet-short"], (2, 1)),
    **dict.fromkeys(["jest", "vitest", "mocha", "node-spec", "node-tap", "node24-spec"], (2, 0)),
    **dict.fromkeys(["unittest", "go-test", "go-test-verbose", "maven-test"], (2, 0)),
    **dict.fromkeys(["cargo-test", "cargo-nextest", "pytest-subtests"], (1, 0)),
    **dict.fromkeys(["pytest-collection", "cargo-build", "go-vet", "tsc", "tsc-pretty"], (0, 2)),
    **dict.fromkeys(["mypy", "mypy-columns", "ruff", "ruff-concise"], (0, 2)),
    **dict.fromkeys(["eslint", "gcc", "make", "go-build", "javac", "maven-compile", "grep"], (0, 1)),
    "node-crash": (0, 1),
    **dict.fromkeys(["jest-none", "pytest-none", "vitest-none", "pytest-passing"], (0, 0)),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_counts_the_failing_tests_and_the_errors(name, folder):
    tally = read_output(printed(name, folder), folder).tally
    assert (tally.tests, tally.errors) == TALLIES[name]
