"""A check runs in the user's shell, so it is read exactly, and nothing else is read as one."""

import subprocess

import pytest

from goalward.goal.spec import Limits
from goalward.goal.syntax import parse_goal


def read(text):
    return parse_goal(text, lambda path: path == "./all tests.sh")


@pytest.mark.parametrize(
    "command",
    [
        "curl --max-time 5 --fail localhost:8000",
        "bench --tokens 100k --max-turn 3",
        "black --check 'src'",
        """pytest -k "a, b  or c" -m 'not slow'""",
        "test `wc -l < out.txt` -gt 3",
        "`which python` -m pytest",
        "! grep -rn '<!--' **/*.html",
        '[ -f "a b" ] && echo "check: ok" # why',
        '"/opt/my tools/lint"',
        '"./all tests.sh"',
        '"$PYTHON" -m "pytest"',
        "CI=1 npm test",
        r"pytest tests\unit" + "\\",
        "(cd web && npm test)",
    ],
)
def test_read_exactly(command):
    for text in (f"check: {command}\ngoal: Go", f"goal: Go\n## Checks\n- {command}"):
        spec = read(text)
        assert (spec.checks, spec.limits, spec.contract.verification) == ((command,), Limits(), None)


@pytest.mark.parametrize(
    ("text", "checks"),
    [
        ("check: `pytest -q`", ["pytest -q"]),
        ("check: ``test `id -u` -gt 0``", ["test `id -u` -gt 0"]),
        ('check: "pytest -q"', ["pytest -q"]),
        ("check: $ pytest -q", ["pytest -q"]),
        ("check: run `pytest`.", ["pytest"]),
        ("check: pytest <!-- the quick ones -->", ["pytest"]),
        ("checks: `pytest`, `mypy .` and `make`", ["pytest", "mypy .", "make"]),
        ("check: make\ncheck: make\ncheck: tox", ["make", "tox"]),
        ("checks:\n  make\n  ./lint", ["make", "./lint"]),
        ("checks:\n1. make\n\n2. `tox`", ["make", "tox"]),
        ("check: curl \\\n  --max-time 5m \\\nlocalhost", ["curl --max-time 5m localhost"]),
        ("check: make &&\n  make test", ["make && make test"]),
        ("check: bench\n  --max-turns 5", ["bench --max-turns 5"]),
        ("check: ```sh\nmake\n```", ["make"]),
        (
            "## Checks\n```bash\n# fast\npytest \\\n  -q\n\nmypy .  # types\n```",
            ["pytest -q", "mypy .  # types"],
        ),
        ("- checks:\n  ```console\n  $ make\n  $ tox\n  ```", ["make", "tox"]),
        ("checks:\n```\ncd web\nnpm test\n```", ["cd web && npm test"]),
    ],
)
def test_forms(text, checks):
    spec = read(f"Go\n{text}")
    assert (spec.objective, list(spec.checks), spec.contract.verification) == ("Go", checks, None)
    assert spec.limits == Limits()


@pytest.mark.parametrize(
    ("text", "checks", "prose"),
    [
        ("## Checks\nrun from the root\n```\nmake\n```", ["make"], "run from the root"),
        ("## Checks\n- make\n- The README is current", ["make"], "The README is current"),
        ("## Checks\n- make\n  - covers the parser", ["make"], "covers the parser"),
        ("## Checks\n- no page mentions `rm -r build`", [], "no page mentions `rm -r build`"),
        ("## Checks\n### Unit\n- Fast: `pytest`", ["pytest"], "### Unit\nFast: `pytest`"),
        ("check: `pytest` passes without `-x`", ["pytest"], "`pytest` passes without `-x`"),
        ("check:\nmake\nupdate the docs", ["make"], "update the docs"),
        ("check: make\n  takes a minute", ["make"], "takes a minute"),
        ("check:\n```\n$ make\nreboot required\n```", ["make"], "reboot required"),
        ("check:\n```python\nimport os\n```", [], "```python\nimport os\n```"),
    ],
)
def test_prose_among_checks_is_kept_and_not_run(text, checks, prose):
    spec = read(f"Go\n{text}")
    assert (list(spec.checks), spec.contract.verification) == (checks, prose)


@pytest.mark.parametrize("below", ["- update the docs", "```\nrm -r build\n```", "then tidy up"])
def test_text_below_a_finished_check_is_not_run(below):
    spec = read(f"Go\ncheck: make\n{below}")
    assert (spec.checks, spec.objective) == (("make",), f"Go\n{below}")


def test_a_paragraph_after_an_empty_check_is_not_run():
    assert read("check:\n\nshutdown must be graceful").checks == ()


@pytest.mark.parametrize(
    "script",
    [
        'export WORD=yes # set it\ntest "$WORD" = {word}\ntrue',
        "export WORD=yes # set it\ntest $WORD = {word} && true\ntrue",
        "for word in yes; do\n  test $word = {word} && true\ndone\ntrue",
        "for word in yes yes; do\n  test $word = {word}\ndone\ntrue",
        "grep -q {word} <<END\n# yes\nEND\ntrue",
        "test 'yes\n' = '{word}\n'\ntrue",
    ],
)
def test_lines_that_need_each_other_are_one_check_that_fails_if_any_does(script):
    for word, passes in (("yes", True), ("no", False)):
        [check] = read(f"Go\ncheck:\n```sh\n{script.format(word=word)}\n```").checks
        assert (subprocess.run(["sh", "-c", check]).returncode == 0) == passes
