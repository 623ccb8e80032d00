import random

import pytest

from goalward.workspace.git.ignore import Rules
from tests.support.workspaces import Run, git, repository, write

NAMES = ["a", "b", "a.log", "B c", "[a]", "#x", "!y", "7", "a "]
GLOBS = ["a", "b", "*", "**", "*.log", "a*", "?", "[ab]", "[!a]", "[a-c]*", r"\[a]", r"\#x", r"\!y"]
GLOBS += ["B c", "[[:digit:]]", "a\\ ", "*a*g", "[z-a]"]


def random_rules(dice):
    def rule():
        body = "/".join(dice.choices(GLOBS, k=dice.choice([1, 1, 2, 3])))
        return (
            dice.choice(["", "", "!"]) + dice.choice(["", "", "/"]) + body + dice.choice(["", "", "/", "  "])
        )

    return "".join(rule() + "\n" for _ in range(6))


@pytest.mark.parametrize("seed", range(12))
def test_the_ledger_ignores_exactly_what_git_does(tmp_path, monkeypatch, seed):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    dice = random.Random(seed)
    folder = repository(tmp_path / "work")
    write(folder, {".gitignore": random_rules(dice), "a/.gitignore": random_rules(dice)})
    run = Run(folder, tmp_path / "state")
    paths = {"/".join(dice.choices(NAMES, k=dice.randint(1, 4))) for _ in range(90)} - {"a"}
    files = [path for path in paths if not any(other.startswith(path + "/") for other in paths)]

    seen = set(run.turn(dict.fromkeys(files, "")))
    listing = git(folder, "ls-files", "-z", "--others", "--exclude-standard")
    assert seen == set(listing.split("\0")) & set(files)


def test_many_wildcards_do_not_backtrack():
    rules = Rules().adding("*a" * 30 + "*b\n" + "**/a/" * 30 + "b")
    for _ in range(100):
        rules = rules.inside("a")

    assert not rules.ignores("a" * 200, is_folder=False)
    assert rules.ignores("b", is_folder=False)
