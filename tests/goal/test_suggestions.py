import pytest

from goalward.goal.suggestions import suggested_checks, suggested_paths
from goalward.goal.syntax import parse_goal

FILES = {"src", "tests", "tests/auth", "services", "services/auth", "migrations", "docs", "README.md"}
FILES |= {"./ci.sh", "scripts/deploy.sh", "scripts/test_all.py", "node_modules/.bin/jest"}


def exists(path):
    return path.rstrip("/") in FILES


@pytest.mark.parametrize(
    ("goal", "offers"),
    [
        ("Fix it\nverify: pytest tests/auth passes", ["pytest tests/auth"]),
        ("Tidy up and make sure ruff check passes.", ["ruff check"]),
        ("Почини вход\nпроверка: pytest tests проходит", ["pytest tests"]),
        ("Get `pytest -k 'a and b'` green", ["pytest -k 'a and b'"]),
        (
            "Make pytest -k login -q, mypy src and make lint pass",
            ["pytest -k login -q", "mypy src", "make lint"],
        ),
        ("Fix it until go test ./... passes", ["go test ./..."]),
        ("Fix the types (uv run mypy src).", ["uv run mypy src"]),
        ("Get npm run test:unit to pass", ["npm run test:unit"]),
        ("Make jest pass", ["npx jest"]),
        ("Make cargo fmt --check pass", ["cargo fmt --check"]),
        ("Fix the pytest failures\nverify: pytest tests/auth", ["pytest tests/auth"]),
        ("Fix it so that ./ci.sh passes", ["./ci.sh"]),
        ("Fix it\nverify: python scripts/test_all.py", ["python scripts/test_all.py"]),
        ("Fix the login. check: ./smoke --fast; scope: src", ["./smoke --fast"]),
        ("Fix the quoting in scripts/deploy.sh", []),
        ("Fix it\nverify: ./missing.sh passes", []),
        ("Fix the failing check: it times out", []),
        ("Make the page load, and go home", []),
        ("Tidy pytest.ini and drop pytest-cov from .tox/", []),
        ("Remove eslint, and don't run pytest", []),
        ("Last size check: cart code stayed small", []),
        ("It is fine. Last check: `12 KB`", []),
        ("Fix it. check: mytool run --all", ["mytool run --all"]),
        ("Make swift build -c release succeed", ["swift build -c release"]),
        ("Get cargo test --features full, then rest", ["cargo test --features full"]),
        ("Make go build -tags slow ./... pass", ["go build -tags slow ./..."]),
        ("Make pytest --lf pass", ["pytest --lf"]),
        ("Run pytest --lf whenever you like", []),
        ("Make cd src && CI=1 npm test pass", ["cd src && CI=1 npm test"]),
        ("Make `cd /home/me/shop && npm test` pass", []),
        ("Go\n```sh\nswift build -c release  # slow\npip install pytest\n```", ["swift build -c release"]),
        ("Go\n```python\nimport pytest\n```", []),
        ("Make mypy pass\ncheck: pytest", []),
    ],
)
def test_checks_on_offer(goal, offers):
    assert list(suggested_checks(parse_goal(goal, exists), exists)) == offers


@pytest.mark.parametrize(
    ("boundary", "offers"),
    [
        ("only services/auth and its tests", ["services/auth", "tests/auth"]),
        ("don't touch migrations", ["!migrations"]),
        ("leave migrations/ alone", ["!migrations/"]),
        ("src and docs, but not README.md.", ["src", "docs", "!README.md"]),
        ("nothing outside `src`", ["src"]),
        ("everything except migrations", ["!migrations"]),
        ("Do not edit:\n- docs\n- migrations", ["!docs", "!migrations"]),
        ("не трогай migrations", ["!migrations"]),
        ("g1.txt, g2.txt", ["g1.txt", "g2.txt"]),
        ("Dockerfile, new/a.py.", ["Dockerfile", "new/a.py"]),
        ("anything other than docs", ["!docs"]),
        ("everything but docs", ["!docs"]),
        ("src, apart from src/a.py; stay away from docs", ["src", "!src/a.py", "!docs"]),
        ("src, NEW.md", ["src", "NEW.md"]),
        ("Node.js, e.g. example.com", []),
        ("\n- Modify: `src/a.py:14-15`\n- **Test:** tests/a.py", ["src/a.py", "tests/a.py"]),
        ("edit src/a.py. Do not rename src/a.py", []),
        ("src is fine, docs and migrations must not change", ["src", "!docs", "!migrations"]),
        ("src, migrations (do not touch)", ["src", "!migrations"]),
        ("migrations is out of scope", ["!migrations"]),
        ("\n  In:\n  - src\n  Out of scope:\n\n  - docs.\n  - migrations", ["src", "!docs", "!migrations"]),
        ("do not edit the files in\n  docs", ["!docs"]),
        ("git and npm", []),
        ("the read/write code and ../other", []),
        ("src, tests", []),
    ],
)
def test_paths_on_offer(boundary, offers):
    assert list(suggested_paths(parse_goal(f"Fix it\nboundaries: {boundary}", exists), exists)) == offers


def test_a_boundary_typed_in_mid_line_is_offered():
    spec = parse_goal("Fix the login; scope: src, tests; stop when: docs change", exists)
    assert (spec.paths, suggested_paths(spec, exists)) == ((), ("src", "tests"))
