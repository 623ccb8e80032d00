"""File commands and the project's tools, in a project that has them installed."""

import json
import os
import sys

import pytest

from goalward.checkpoints.contents.entry import MAX_STORED
from goalward.checkpoints.labelling.period import Period
from goalward.checkpoints.ledger import Ledger
from goalward.runner.approvals.commands import Allowances, missing_allows, missing_grants
from goalward.runner.approvals.files import Editable
from goalward.workspace.paths.boundary import Boundary
from tests.runner.test_approvals import ASK, ASK_TOO

SCRIPTS = {
    "test": "jest --ci",
    "lint": "eslint src && npm run typecheck",
    "typecheck": "tsc --noEmit",
    "format": "prettier --write src",
    "deploy": "jest && ./deploy.sh",
    "test:e2e": "jest",
    "pretest:e2e": "npm install",
    "again": "npm run again",
    "eslint": "./deploy.sh",
}
PYPROJECT = '[project]\nname = "p"\ndependencies = []\n[dependency-groups]\ndev = ["pytest >=8, <10"]\n'
LOCK = """
[[package]]
name = "p"
version = "1"
[package.metadata.requires-dev]
dev = [{ name = "pytest", specifier = ">=8,<10" }]
[[package]]
name = "pytest"
version = "9.0"
"""
FILES = {
    "../outside/secret": "x",
    ".git/config": "",
    ".gitignore": ".env\nbuild/\n*.log\n",
    ".env": "KEY=1",
    "build/notes.txt": "mine",
    "src/a.py": "x",
    "src/a.js": "x",
    "src/old/b.py": "x",
    "src/old/__pycache__/b.pyc": "x",
    "logs/kept.txt": "x",
    "logs/run.log": "x",
    "linked/c.py": "x",
    "vendored/.git/HEAD": "x",
    "migrations/1.py": "x",
    "my notes.txt": "x",
    "package.json": json.dumps({"scripts": SCRIPTS}),
    "pyproject.toml": PYPROJECT,
    "uv.lock": LOCK,
    ".venv/lib/python3.12/site-packages/pytest-9.0.dist-info/METADATA": "",
    **{f".venv/bin/{tool}": "" for tool in ("python", "pip", "pytest", "ruff")},
    **{f"node_modules/.bin/{tool}": "" for tool in ("jest", "eslint", "prettier", "tsc", "rimraf")},
}

CHANGES = """
mkdir -p scratch
mkdir -p build/a {root}/src/new/deep
mkdir scratch && cd scratch && touch a.txt
touch src/a.py src/__init__.py
cp src/a.py src/copy.py
cp -r src/old src/new
cp src/a.py "my notes.txt"
cp -a logs/kept.txt src/
mv src/a.py src/old/
mv src/old src/new
mkdir -p lib && mv src/*.py lib
cd src && mv a.py ../b.py
rm "my notes.txt"
rm -f missing.txt src/*.js
rm -rf src
/bin/rm -r -- src/old/__pycache__
rmdir empty
npx jest src/a.test.js
npx --no-install jest -t adds 2>&1 | tail -20
npm exec -- jest
cd src && npx eslint --fix a.js
pnpm exec tsc --noEmit -p .
yarn jest --runInBand
node_modules/.bin/prettier --check .
npx prettier --write 'src/**/*.js'
node --test src
npm test
npm test -- src/a.test.js -t adds
npm run lint
pnpm format
uv run pytest -x tests
uv run --no-sync ruff check --fix src
uv run python -m pytest
.venv/bin/ruff format src
.venv/bin/python -m pytest -q
ruff format --check .
CI=1 timeout 60 pytest
"""

STILL_ASK = """
mkdir ../scratch
mkdir /tmp/scratch
mkdir ~/scratch
mkdir out/scratch
mkdir inner/scratch
mkdir -m 777 scratch
mkdir .git/hooks
mkdir migrations/2
touch .GIT/x
touch src/.git
touch -r ../outside/secret a
touch ./-rf && rm *.txt
touch "$HOME/x"
ln -s ../outside way
chmod +x src/a.py
rm -rf .
rm -rf src/..
rm -rf ""
rm -rf *
rm -rf .*
rm -rf .git
rm .git/config
rm -rf ../outside
rm -rf {root}
rm -rf --no-preserve-root /
rm out
rm -r out/
rm out/secret
rm inner/a.py
rm out/../project/src/a.py/../../.env
rm -r linked
rm .env
rm .e*
rm -rf build
rm build/notes.txt
rm -r logs
rm -r vendored
rm -rf node_modules
rm -rf .venv
rm large.bin
rm migrations/1.py
rm -r migrations
rm [^a]env
rm src/**/*.log
rm =ls
rm a$?
cd build && rm notes.txt
cd missing; rm .env
ls | xargs rm
mv .env src/env
mv src/a.py .env
mv src/a.py ../outside
mv src/a.py out
mv src/a.py .git/config
mv src/a.py migrations/
mv src/a.py large.bin
mv src/a.py src/deps.lock
mv migrations/1.py src
mv logs elsewhere
mv out way && cat way/secret
mv linked way && cat way/up/secret
mv src/a.py notes.txt && mv notes.txt build
mv -t ../outside src/a.py
cp ../outside/secret src
cp out/secret src
cp -r linked copy
cp -r .git copy
cp -r vendored copy
cp src/a.py .env
cp src/a.py shared.txt
cp -r src/. build
cp -r src/. .
cp -s src/a.py way
cp -l src/a.py way
git rm src/a.py
git clean -fd
npx vitest run
npx jest@latest
npx -p evil jest
npx --package=evil jest
npx rimraf build
npx jest -u
npx jest --config ../outside/secret
npx jest ../outside
npx eslint --fix ../outside
npx eslint -o report.txt src
npx eslint --fix out
npx prettier --write .
npx prettier --write build
npx prettier --write .env
npx prettier --write 'src/*/../../../outside/*'
npx prettier --plugin evil --check .
npx tsc
echo x | npx jest
pnpm dlx jest
pnpm add jest
yarn
yarn eslint
bunx vitest
npm ci
npm run deploy
npm run test:e2e
npm run again
npm run missing
npm test --prefix ../outside
npm test -- -u
uvx ruff check
uv sync
uv run mypy
uv run --with evil pytest
uv run python script.py
uv run ruff format migrations
poetry run pytest
hatch run pytest
ruff format
ruff check --fix .
ruff format linked
ruff clean
black src
tox
cargo test
.venv/bin/pip install x
../outside/.venv/bin/pytest
pytest --basetemp=src
"""


def allowances_in(base, files=FILES, patterns=("!migrations/", "!*.lock", "!**/*.lock")):
    root = base / "project"
    (root / "empty").mkdir(parents=True)
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    for name in ("out", "linked/up"):
        (root / name).symlink_to(base / "outside")
    for name in ("link.txt", "linked/secret.py"):
        (root / name).symlink_to(base / "outside" / "secret")
    (root / "inner").symlink_to("src")
    os.link(base / "outside" / "secret", root / "shared.txt")
    with (root / "large.bin").open("wb") as large:
        large.truncate(MAX_STORED + 1)
    ledger = Ledger(base / "state", root, "goal")
    ledger.start(patterns, Period("turn", 1))
    ledger.close()
    return Allowances(root, editable=Editable(Boundary(root, patterns), ledger.scope()))


@pytest.fixture(scope="module")
def allowances(tmp_path_factory):
    return allowances_in(tmp_path_factory.mktemp("changes"))


def passes(line, allowances):
    return missing_grants(line.replace("{root}", str(allowances.folder)), allowances) == []


@pytest.mark.parametrize("line", CHANGES.strip().split("\n"))
def test_what_a_checkpoint_can_undo_and_the_installed_tools_pass(allowances, line):
    assert passes(line, allowances)


@pytest.mark.parametrize("line", STILL_ASK.strip().split("\n"))
def test_anything_that_could_lose_leak_or_install_something_asks(allowances, line):
    assert not passes(line, allowances)


def test_what_hid_a_command_or_led_outside_asks_here_too(allowances):
    lines = [line.replace("rm x", "rm .env") for line in (*ASK.strip().split("\n"), *ASK_TOO)]
    lines = [line for line in lines if "options" not in line]  # that folder is not in this project
    assert {line for line in lines if passes(line, allowances)} == {
        "rm -rf src",
        "touch new.txt",
        "uv run pytest",
        "npx jest",
    }


def test_a_boundary_holds_file_commands_and_formatters(tmp_path):
    allowances = allowances_in(tmp_path, patterns=("src/old/",))
    for line in ("mkdir src/old/a", "rm src/old/b.py", "cp src/a.py src/old", "ruff format src/old"):
        assert passes(line, allowances), line
    for line in ("mkdir scratch", "rm src/a.py", "mv src/a.py src/old", "rm -r src", "ruff format src"):
        assert not passes(line, allowances), line


def test_an_edit_to_the_ignore_rules_does_not_make_a_file_safe_to_delete(tmp_path):
    allowances = allowances_in(tmp_path)
    (allowances.folder / ".gitignore").write_text("")
    assert not passes("rm .env", allowances)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", PYPROJECT.replace("[]", '["left-pad"]')),
        ("pyproject.toml", PYPROJECT.replace(">=8", ">=9.5")),
        ("pyproject.toml", "[project"),
        ("uv.lock", LOCK.replace("9.0", "9.1")),
    ],
)
def test_uv_run_asks_once_it_would_install_something(tmp_path, name, text):
    allowances = allowances_in(tmp_path, FILES | {name: text})
    assert not passes("uv run pytest", allowances)
    assert passes("uv run --no-sync pytest", allowances)


def test_what_powershell_reads_as_a_list_or_a_drive_asks(allowances, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert passes(r"rm src\a.py", allowances)
    assert not any(passes(line, allowances) for line in ("rm a,.env", "rm D:notes", "rm '.e*'"))


@pytest.mark.parametrize(
    ("line", "entries"),
    [
        ("mkdir a && npm install left-pad | tail", ["npm install"]),
        ("git add -A && git commit -m x", ["git add", "git commit"]),
        ("rm -rf build", ["rm -rf build"]),
        ("sudo make install", ["sudo make install"]),
        ("cat ../outside/secret", ["cat ../outside/secret"]),
        ("MODE='a b' make all", ["MODE='a b' make all"]),
        ("echo x > y", None),
        ("cd .. && ls", None),
    ],
)
def test_the_allow_that_would_pass_a_line_is_as_narrow_as_is_useful(allowances, line, entries):
    assert missing_allows(line, allowances) == entries
