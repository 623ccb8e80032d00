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
