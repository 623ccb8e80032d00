import subprocess
import textwrap

import pytest

from goalward.config.team import TeamDefaults, parse_team, template
from goalward.goal.errors import GoalwardError
from goalward.goal.spec import Limits


@pytest.mark.parametrize(
    "content",
    [
        "checks: [pytest -q]\nsetup: make deps\nprotected:\n  - db/\n  - '*.{a,b}'\nlimits:\n  max_turns: 5",
        "Check: pytest -q\nsetup: [make deps]\nprotected paths: db/, *.{a,b}\nmax-turns: 5\n",
    ],
)
def test_a_team_file(content):
    assert parse_team(content) == TeamDefaults(
        ("pytest -q",), ("make deps",), ("db/", "*.{a,b}"), Limits(max_turns=5)
    )


def test_a_check_of_several_lines_fails_when_any_does():
    assert parse_team("checks: |\n  cd app\n  make\n").checks == ("set -e\ncd app\nmake",)


@pytest.mark.parametrize(
    "line",
    [
        "OK && true  # é",
        "true && OK && true >/dev/null",
        "OK && true 2>&1 | cat",
        "OK &&\n  true",
        "OK && true; true",
        "! { ! OK; }",
        "{ OK && true; }",
        "(OK && true; true)",
        "true && { OK; true; }",
        "false && true &\nOK",
        "for each in a b; do\n  [ $each = a ] && continue\n  OK && true\ndone",
        "if false && true; then :; else OK && true; fi",
        "case a in a) OK && true ;; esac",
        "OK && cat <<END\na && b\nEND",
        "OK <<END && true\na\nEND",
        "! OK && { echo no; exit 1; }",
        "set +e\nfalse && true\nset -e\nOK",
    ],
)
def test_a_failing_line_that_set_e_overlooks_fails_the_check(line):
    def passes(command):
        script = textwrap.indent(f"true\n{line.replace('OK', command)}\necho ok", "  ")
        [check] = parse_team(f"checks: |\n{script}").checks
        return subprocess.run(["sh", "-c", check], capture_output=True, check=False).returncode == 0

    assert (passes("true"), passes("false")) == (True, False)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("agent:\n  command: ./mine", "line 1: .*cannot choose an agent"),
        ("checks: [a]\napprove: all", "line 2: .*cannot choose"),
        ("limits:\n  allow: [rm]", "cannot choose"),
        ("auxiliary: {goal_judge: {base_url: 'http://a.test'}}", "cannot choose"),
        ("api_key_env: HOME", "cannot choose"),
        ("cheks: [a]", 'Did you mean "checks"'),
        ("checks: a\ncheck: b", "set twice"),
        ("limits: {max_time: 30}", "with a unit"),
        ("limits: 5", "must hold keys"),
        ("protected: ['!db']", "without a !"),
        ("checks: ['']", "empty entry"),
        ("checks:\n  - a\n  - ! grep -q TODO a.py", "line 3: .*quotes"),
        ("checks: ! [ -f a ]", "line 1: .*quotes"),
        ("protected: [a, !db b]", "line 1: .*quotes"),
        ("pytest", "must hold keys"),
        ("checks:\n\t- a", "tab"),
    ],
)
def test_a_mistake_is_named(content, message):
    with pytest.raises(GoalwardError, match=message):
        parse_team(content)


@pytest.mark.parametrize("check", [None, "make test", r".venv\Scripts\python.exe -m pytest"])
def test_the_template_reads_back(check):
    assert parse_team(template(check)) == TeamDefaults(checks=(check,) if check else ())
