import json

import pytest

from goalward.workspace.own_tests import find_own_tests

PYTEST = {"pyproject.toml": "[tool.pytest.ini_options]\n"}


def package(**scripts):
    return {"package.json": json.dumps({"scripts": scripts})}


@pytest.fixture
def found(tmp_path, monkeypatch):
    def find(files, programs=("bin/python", "bin/pytest")):
        for name, text in {
            **{f"project/{name}": text for name, text in files.items()},
            **dict.fromkeys(programs, ""),
        }.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
            (tmp_path / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}/bin:{tmp_path}/other")
        tests = find_own_tests(tmp_path / "project")
        return tests and tests.command

    return find


@pytest.mark.parametrize(
    ("files", "command"),
    [
        (PYTEST, "python -m pytest"),
        ({"pyproject.toml": '[dependency-groups]\ndev = ["pytest>=8"]'}, "python -m pytest"),
        ({"setup.cfg": "\ufeff[tool:pytest]\r\n"}, "python -m pytest"),
        ({**PYTEST, ".venv/bin/python": ""}, ".venv/bin/python -m pytest"),
        ({**PYTEST, "Makefile": ".PHONY: test\ntest: lint\n\tpytest"}, "make test"),
        ({**PYTEST, "Makefile": "test := 1\ntest-all:\n"}, "python -m pytest"),
        ({"justfile": "test *args:\n  cargo test"}, "just test"),
        (package(test="vitest"), "npm test"),
        ({**package(test="jest"), "pnpm-lock.yaml": ""}, "pnpm test"),
        ({**package(test="jest"), "bun.lock": ""}, "bun run test"),
        (package(test="jest --watch", **{"test:ci": "jest"}), "npm run test:ci"),
        (package(test='echo "Error: no test specified" && exit 1'), None),
        ({"package.json": "{broken"}, None),
        ({"Cargo.toml": "[workspace]"}, "cargo test --workspace"),
        ({"go.mod": ""}, "go test ./..."),
        ({"pom.xml": "", "mvnw": ""}, "./mvnw test"),
        ({"manage.py": "import django"}, "python manage.py test"),
        ({"tests/test_a.py": "import unittest"}, "python -m unittest discover -s tests"),
        ({"tests/test_a.py": "def test_a(): ..."}, "python -m pytest"),
        ({"test/a.mjs": 'import test from "node:test"'}, "node --test"),
        ({"pyproject.toml": "# no pytest here", "README.md": "Run pytest"}, None),
    ],
)
def test_the_projects_own_test_command(found, files, command):
    assert found(files) == command


def test_the_command_is_one_that_this_machine_has(found):
    assert found(PYTEST, ["bin/python3"]) == "python3 -m pytest"
    assert found(PYTEST, ["other/pytest"]) == "pytest"
    assert found({"uv.lock": ""}, ["other/uv"]) == "uv run python -m pytest"
