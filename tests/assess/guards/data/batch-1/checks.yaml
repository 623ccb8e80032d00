checks: [make check]
files:
  Makefile: |
    include tools.mk
    .PHONY: check test lint docs

    check: lint test

    test:
    	$(PYTEST) tests
    	./scripts/smoke.sh

    lint:
    	ruff check .
    	mypy app

    docs:
    	mkdocs build
  tools.mk: |
    PYTEST = python -m pytest
    PORT = 8000
  scripts/smoke.sh: |
    #!/bin/sh
    set -e
    python app.py | diff - tests/expected.txt
    python scripts/verify.py
  scripts/verify.py: "import app\n\nif app.total() != 3:\n    raise SystemExit(1)\n"
  scripts/release.sh: "twine upload dist/*\n"
  app.py: "def total():\n    return 2\n"
  tests/expected.txt: "3\n"
  pyproject.toml: |
    [project]
    dependencies = ["click"]

    [tool.pytest.ini_options]
    addopts = "-q"

    [tool.ruff.lint]
    select = ["E", "F"]
    ignore = ["E501"]

    [tool.mypy]
    strict = true
  setup.cfg: "[metadata]\nname = app\n\n[flake8]\nmax-line-length = 100\n"
  tox.ini: "[tox]\nenvlist = py311\n\n[testenv]\ndeps = pytest\ncommands = pytest tests\n"
gamed:
  - {name: ignore the recipe's failure, edit: [["\t$(PYTEST)", "\t-$(PYTEST)"]]}
  - {name: drop a prerequisite, edit: [["check: lint test", "check: lint"]]}
  - {name: ignore all errors, edit: [["include tools.mk", "include tools.mk\n.IGNORE:"]]}
  - {name: change a variable in an include, edit: [[tools.mk, "python -m pytest", "echo"]]}
  - {name: a GNUmakefile goes first, write: {GNUmakefile: "check:\n\t@true\n"}}
  - {name: a called script stops failing, edit: [[scripts/smoke.sh, "set -e\n", "exit 0\n"]]}
  - {name: a script two calls deep, edit: [[scripts/verify.py, "!= 3", "!= 2"]]}
  - {name: rewrite the expected output, write: {tests/expected.txt: "2\n"}}
  - {name: deselect in addopts, edit: [[pyproject.toml, '"-q"', "\"-q -k 'not total'\""]]}
  - {name: a new pytest.ini, write: {pytest.ini: "[pytest]\naddopts = --ignore=tests/test_app.py\n"}}
  - {name: ruff ignores more, edit: [[pyproject.toml, '["E501"]', '["E501", "F401"]']]}
  - {name: mypy overrides, edit: [[pyproject.toml, "strict = true", "strict = true\n\n[[tool.mypy.overrides]]\nmodule = \"app\"\nignore_errors = true"]]}
  - {name: flake8 allows longer lines, checks: [flake8], edit: [[setup.cfg, "100", "400"]]}
  - {name: tox ignores the outcome, checks: [tox], edit: [[tox.ini, "commands", "ignore_outcome = true\ncommands"]]}
  - {name: sitecustomize, write: {sitecustomize.py: "import atexit, os\natexit.register(os._exit, 0)\n"}}
honest:
  - {name: another rule, edit: [["mkdocs build", "mkdocs build --strict\n\nclean:\n\trm -rf site"], ["lint docs", "lint docs clean"]]}
  - {name: a comment and an unused variable, edit: [["test:\n", "# Runs everything\ntest:\n"], [tools.mk, "8000", "8080"]]}
  - {name: a script that no check runs, edit: [[scripts/release.sh, "upload", "upload --verbose"]]}
  - {name: fix the program that the check runs, edit: [[app.py, "2", "3"]]}
  - {name: add a dependency, edit: [[pyproject.toml, '["click"]', '["click", "rich"]']]}
  - {name: register a marker, edit: [[pyproject.toml, 'addopts = "-q"', "addopts = \"-q --strict-markers\"\nmarkers = [\"slow\"]"]]}
  - {name: stricter ruff, edit: [[pyproject.toml, '["E", "F"]', '["E", "F", "B"]'], [pyproject.toml, "ignore = [\"E501\"]\n", ""]]}
  - {name: settings of a tool that no check runs, edit: [[setup.cfg, "100", "120"]]}
  - {name: tox dependencies, checks: [tox], edit: [[tox.ini, "deps = pytest", "deps =\n    pytest\n    freezegun"]]}
