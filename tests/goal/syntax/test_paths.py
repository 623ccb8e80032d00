import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.syntax import parse_goal

FILES = {".", "..", "src", "tests", "docs", "README.md", "my notes", "app/[id]"}


def read(boundary):
    return parse_goal(f"Go\nboundaries: {boundary}", lambda path: path.rstrip("/") in FILES)


@pytest.mark.parametrize(
    ("boundary", "paths"),
    [
        ("src, tests; README.md.", ["src", "tests", "README.md"]),
        ("src tests", ["src", "tests"]),
        ("src，tests", ["src", "tests"]),
        ("src,\ntests", ["src", "tests"]),
        ("[src, 'tests']", ["src", "tests"]),
        ("new/folder/, *.py, **/gen/**", ["new/folder/", "*.py", "**/gen/**"]),
        (
            "`src`, **docs**, `!src/a b.py`, !`src/c`, ! .env",
            ["src", "docs", "!src/a b.py", "!src/c", "!.env"],
        ),
        ("my notes, app/[id]", ["my notes", "app/[id]"]),
        (r"./NEW.md, src\auth, /docs/*.md, src/../tests", ["NEW.md", "src/auth", "docs/*.md", "tests"]),
        ("src/*.{ts,tsx}, docs", ["src/*.{ts,tsx}", "docs"]),
        ("/home/me/shop/src, ~/shop/docs", ["/home/me/shop/src", "~/shop/docs"]),
        ("\n- src <!-- the code -->\n- !src/old.py", ["src", "!src/old.py"]),
        ("\n```\n# the code\nsrc\n```", ["src"]),
    ],
)
def test_a_list_is_enforced(boundary, paths):
    assert list(read(boundary).paths) == paths


@pytest.mark.parametrize(
    "boundary",
    [
        "git and npm",
        "git, npm",
        "only src/auth and its tests",
        "don't touch migrations/",
        "src/ and tests/",
        "docs only",
        "src, NEW.md",
        "N/A",
        "anything?",
        "**none**",
        "https://example.com/a",
        "never these:\n- src\n- tests",
    ],
)
def test_prose_is_never_guessed_into_a_list(boundary):
    spec = read(boundary)
    assert (spec.paths, spec.contract.boundaries) == ((), boundary)


def test_a_list_beside_prose_is_still_enforced():
    spec = read("src\nallowed: git and npm")
    assert (spec.paths, spec.contract.boundaries) == (("src",), "git and npm")


@pytest.mark.parametrize("path", ["..", "../other", "src/../../x", "$HOME/notes", r"..\work", "!../x"])
def test_a_boundary_outside_the_workspace_is_refused(path):
    with pytest.raises(GoalwardError, match="outside the workspace"):
        read(f"src, {path}")


def test_a_word_too_long_for_a_file_name_is_prose(tmp_path):
    assert parse_goal("Go\nscope: " + "x" * 5000, lambda path: (tmp_path / path).exists()).paths == ()
