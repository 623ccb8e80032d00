import pytest

from goalward.assess.output import read_output
from goalward.assess.output.problems import MOST_PROBLEMS
from goalward.goal.evidence import Problem


@pytest.fixture
def folder(tmp_path):
    names = ["a.py", "api/a.py", "api/util.py", "web/util.py", "web/only.ts", "node_modules/x/i.js"]
    for name in [*(f"shop/{name}" for name in names), "outside.py"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("x = 1\n")
    (tmp_path / "shop/link.py").symlink_to(tmp_path / "outside.py")
    return tmp_path / "shop"


def paths(text, folder, command=""):
    return [problem.path for problem in read_output(text, folder, command).problems]


@pytest.mark.parametrize(
    "path", ["missing.py", "../outside.py", "{outside}", "link.py", "node_modules/x/i.js", "x" * 400 + ".py"]
)
def test_only_the_workspaces_own_files_get_problems(path, folder):
    path = path.format(outside=folder.parent / "outside.py")
    assert paths(f"{path}:1:1: error: bad\na.py:1: error: bad", folder) == ["a.py"]


def test_a_workspace_opened_through_a_link_is_recognised(folder):
    alias = folder.parent / "alias"
    alias.symlink_to(folder)
    assert paths(f"{folder}/a.py:1: error: bad", alias) == ["a.py"]


@pytest.mark.parametrize("command", ["cd api && mypy .", "(cd 'api'; mypy .)"])
def test_paths_follow_a_leading_cd(command, folder):
    assert paths("a.py:1: error: bad", folder, command) == ["api/a.py"]


def test_a_path_from_some_subfolder_is_found_only_if_it_is_unique(folder):
    assert paths("./only.ts:1:1: bad\nutil.py:1: bad", folder) == ["web/only.ts"]


def test_warnings_count_only_when_there_is_no_error(folder):
    warning = "a.py:1:3: warning: odd"
    assert read_output(warning, folder).problems == (Problem("a.py", 1, 3, "warning: odd"),)
    assert paths(f"{warning}\napi/a.py:1: error: bad", folder) == ["api/a.py"]


def test_timestamps_are_not_taken_for_errors(folder):
    assert paths("2024-05-01 12:30:45 starting\na.py:1: warning: odd", folder) == ["a.py"]


def test_problems_are_bounded_in_number_and_length(folder):
    text = "\n".join(f"a.py:{number}: error: {'long ' * 150}" for number in range(1, 1_000))
    problems = read_output(text, folder).problems
    assert [problem.line for problem in problems] == list(range(1, MOST_PROBLEMS + 1))
    assert max(len(problem.message) for problem in problems) <= 300
