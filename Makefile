PYTHON ?= python3
VENV := $(CURDIR)/.venv
BIN := $(VENV)/bin
LOCK_FLAGS := --universal --python-version 3.11 --no-header --no-annotate
# Tests spend part of their time waiting, so three workers keep two cores busy.
WORKERS ?= 3
DIR ?= .
# The goal reaches Goalward through the environment, unexpanded, so that neither make nor a shell reads it.
override GOAL := $(value GOAL)
override DIR := $(value DIR)
export GOAL DIR

.PHONY: demo run test lint soak soak-long e2e e2e-vscode e2e-others windows real-judge bench wheel vsix lock

demo: .venv/.runtime
	@"$(BIN)/goalward" demo

run: .venv/.runtime
	@case "$$DIR" in "~"*) DIR="$$HOME$${DIR#"~"}" ;; esac; cd "$$DIR" && "$(BIN)/goalward" run $(ARGS) -- "$$GOAL"

test: .venv/.dev client-vscode/node_modules/.package-lock.json
	cd client-vscode && npm test
	"$(BIN)/pytest" -n $(WORKERS) -q

lint: .venv/.dev client-vscode/node_modules/.package-lock.json
	"$(BIN)/ruff" check
	"$(BIN)/ruff" format --check
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"
	cd client-vscode && npm run lint && npm run typecheck

soak: .venv/.dev
	"$(BIN)/pytest" -n $(WORKERS) -q tests/soak

# A failure's name has its seed. GOALWARD_FIRST_SEED repeats it.
soak-long: .venv/.dev
	GOALWARD_FIRST_SEED=$${GOALWARD_FIRST_SEED:-$$(date +%s)} GOALWARD_KILLS=1000 GOALWARD_JOB_KILLS=200 \
		"$(BIN)/pytest" -n $(WORKERS) -q tests/soak

e2e: e2e-vscode e2e-others

# It builds the .vsix itself.
e2e-vscode: .venv/.dev client-vscode/node_modules/.package-lock.json
	"$(BIN)/pytest" tests/e2e/vscode

e2e-others: .venv/.dev
	"$(BIN)/pytest" tests/e2e --ignore tests/e2e/vscode

windows: .venv/.dev
	"$(BIN)/python" -m tests.windows $(ARGS)

real-judge: .venv/.dev
	"$(BIN)/python" -m tests.real_judge $(ARGS)

bench: .venv/.dev client-vscode/node_modules/.package-lock.json
	"$(BIN)/python" -m tests.benchmarks

wheel: .venv/.dev
	"$(BIN)/python" -m build --wheel --no-isolation

vsix: .venv/.dev client-vscode/node_modules/.package-lock.json
	"$(BIN)/python" scripts/build_vsix.py

lock: .venv/.dev
	"$(BIN)/uv" pip compile -q pyproject.toml $(LOCK_FLAGS) -o requirements.txt
	"$(BIN)/uv" pip compile -q pyproject.toml $(LOCK_FLAGS) --extra dev -c requirements.txt -o requirements-dev.txt

.venv/.runtime: pyproject.toml requirements.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Goalward needs Python 3.11 or newer. Name one with PYTHON=...")'
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/python" -m pip install -q --disable-pip-version-check -r requirements.txt -e .
	@touch $@

.venv/.dev: .venv/.runtime requirements-dev.txt
	"$(BIN)/python" -m pip install -q --disable-pip-version-check -r requirements-dev.txt
	@touch $@

client-vscode/node_modules/.package-lock.json: client-vscode/package-lock.json
	cd client-vscode && npm ci
