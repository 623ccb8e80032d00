import subprocess

import pytest

from goalward.workspace.facts import workspace_facts


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def test_layout_and_ways_to_test(tmp_path):
    files = {
        "src/auth/login.py": "",
        "src/auth/token.py": "",
        "src/приём.py": "",
        "Makefile": "FLAGS := -q\n.PHONY: test\ntest: build\n\tpytest --password hunter2\nlint:\n",
        "package.json": '\ufeff{"scripts": {"test:unit": "jest"}}',
        "pyproject.toml": "[tool.ruff]\n[tool.ruff.lint]\n[tool.pytest.ini_options]\n",
        "go.mod": "",
    }
    write(tmp_path, files)
    assert workspace_facts(tmp_path).splitlines() == [
        "Layout:",
        "src/ (3 files): auth/, приём.py",
        "At the top: Makefile, go.mod, package.json, pyproject.toml",
        "",
        "Ways to test:",
        "make targets: test, lint",
        "package.json scripts: test:unit",
        "Python tools: ruff, pytest",
        "Usual for this kind of project: go test ./...",
    ]
    assert not (tmp_path / ".git").exists()


@pytest.mark.parametrize("tracked", [False, True])
def test_an_ignored_file_is_neither_named_nor_read(tmp_path, tracked):
    write(tmp_path, {".gitignore": "Makefile\nprivate/\n", "Makefile": "secret:\n", "private/a": "secret:\n"})
    (tmp_path / "justfile").symlink_to("private/a")
    if tracked:
        subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
        subprocess.run(["git", "add", "--force", "."], cwd=tmp_path, check=True)
    assert (
        workspace_facts(tmp_path) == "Layout:\nAt the top: .gitignore, justfile\n\nWays to test:\nNone found."
    )


def test_a_large_or_broken_workspace_gives_short_facts(tmp_path):
    write(tmp_path, {f"src/file{number}.py": "" for number in range(200)} | {"package.json": '{"scripts": ['})
    facts = workspace_facts(tmp_path)
    assert "src/ (200 files)" in facts and "and 188 more" in facts
