"""Test, lint and format tools: how a command calls one, and which of its arguments are harmless."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from msgspec import Struct

from goalward.goal.records import replace
from goalward.runner.approvals.options import Arguments, Options
from goalward.runner.approvals.place import Place
from goalward.runner.approvals.shell import NotUnderstood

_JAVASCRIPT = (
    "-- -tg= -i --testNamePattern= --testPathPattern= --testPathPatterns= --grep= --fgrep= --runInBand "
    "--run --verbose --silent --bail --ci --no-color --no-cache --coverage --no-coverage "
    "--detectOpenHandles --forceExit --listTests --reporter@ --maxWorkers= --timeout= --testTimeout= "
    "--recursive --exit --project= --test-name-pattern= --test-reporter@ --test-only --watchAll "
    "--passWithNoTests --runTestsByPath --findRelatedTests --onlyChanged --no-watch"
)
_CARGO = Options(
    "-- -qv -pj= --quiet --verbose --package= --workspace --all --lib --bins --tests --doc --all-targets "
    "--test= --bin= --features= --all-features --no-default-features --release --no-fail-fast --no-run "
    "--locked --offline --color= --nocapture --no-capture --show-output --exact --ignored --include-ignored "
    "--list --test-threads= --skip="
)
# Options that choose tests or shape the report, and none that writes or loads code.
_RUNNERS = {
    "pytest": Options(
        "-qvxsl -kmnrWp= --quiet --verbose --exitfirst --maxfail= --tb= --lf --last-failed --ff "
        "--failed-first --nf --sw --stepwise --co --collect-only --no-header --no-summary --showlocals "
        "--full-trace --color= --capture= --show-capture= --durations= --disable-warnings --deselect= "
        "--ignore= --ignore-glob= --timeout= --no-cov --cov --log-level= --log-cli-level= --strict-markers "
        "--doctest-modules --runxfail --setup-show --fixtures --markers --continue-on-collection-errors "
        "--import-mode="
    ),
    "unittest": Options("-vqfbc -kp= -st@ --verbose --quiet --failfast --buffer --locals --pattern="),
    "manage.py test": Options("-b -vk= --verbosity= --failfast --keepdb --parallel --tag= --noinput"),
    "tox": Options("-qv -e="),
    "mypy": Options(
        "--strict --pretty --no-error-summary --show-error-codes --no-incremental --ignore-missing-imports"
    ),
    "pyright": Options("-p@ --project@ --warnings --outputjson"),
    "flake8": Options("-q --count --statistics --select= --ignore= --extend-ignore= --max-line-length="),
    "pylint": Options("-E -dej= --errors-only --disable= --enable= --score="),
    "ruff check": Options(
        "-q --quiet --statistics --diff --fix --no-fix --no-cache --select= --ignore= --output-format="
    ),
    "ruff format": Options("-q --quiet --check --diff --no-cache --line-length="),
    "black": Options("-qS -l= --quiet --check --diff --line-length="),
    "isort": Options("-qc --quiet --check --check-only --diff --profile="),
    "eslint": Options("--quiet --no-color --fix --max-warnings= --ext="),
    "stylelint": Options("-q --quiet --no-color --fix --max-warnings="),
    "prettier": Options("-clwu --check --list-different --write --ignore-unknown --no-color --log-level="),
    **{f"biome {verb}": Options("--write --fix") for verb in ("check", "lint", "format", "ci")},
    "tsc": Options("-p@ --project@ --noEmit --pretty --strict --skipLibCheck"),
    "gofmt": Options("-ldsw"),
    "cargo fmt": Options("-- -q --all --check --quiet"),
    "rubocop": Options("-a --autocorrect --only= --except="),
    **dict.fromkeys(("jest", "vitest", "mocha", "node --test", "playwright test"), Options(_JAVASCRIPT)),
    **{f"{manager} test": Options(_JAVASCRIPT) for manager in ("npm", "pnpm", "yarn", "bun", "deno")},
    "go test": Options(
        "-v -run= -skip= -count= -race -short -failfast -timeout= -cover -json -list= -p= -parallel= -tags= "
        "-bench= -benchmem",
        whole=True,
    ),
    "go vet": Options(""),
    "cargo test": _CARGO,
    "cargo nextest run": _CARGO,
    "mvn test": Options("-qBoe -D="),
    "gradle test": Options("-qi --tests= --info --stacktrace --offline --rerun-tasks --console="),
    "dotnet test": Options("-v= --filter= --no-build --no-restore --verbosity="),
    "swift test": Options("-v --filter= --skip= --parallel"),
    "mix test": Options("--failed --trace --only= --exclude= --seed="),
    "rspec": Options("-b -et= --example= --tag= --fail-fast --only-failures --seed="),
    "phpunit": Options("--filter= --testsuite= --testdox --stop-on-failure"),
    "ctest": Options("-V -REj= --output-on-failure --rerun-failed --test-dir@"),
}
_SCRIPT = Options("-qvx -k= --quiet --verbose")  # for a project's own script that has "test" in its name
_TAKE_TASKS = ("mvn test", "gradle test")  # to them, an operand is one more task
_LAUNCHER = re.compile(
    r"uv run( (--no-sync|--frozen|--locked|--offline|-q|--quiet|--))*|(poetry|pipenv|pdm|hatch) run"
    r"|(bundle|pnpm|yarn) exec|(npx|bunx|npm exec)( (--no-install|--no|--offline|-y|--yes|--))*"
)
_MOST_LAUNCHER_WORDS = 6
_PYTHON_FILES = (".py", ".pyi", ".ipynb")
_SCRIPT_FILES = (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte")
# The tools that can rewrite source, with the endings of the files that they take from a folder.
_REWRITERS = {
    **dict.fromkeys(("ruff check", "ruff format", "black", "isort"), _PYTHON_FILES),
    **{f"biome {verb}": (*_SCRIPT_FILES, ".json", ".jsonc", ".css") for verb in ("check", "lint", "format")},
    "eslint": _SCRIPT_FILES,
    "stylelint": (".css", ".scss", ".less"),
    "prettier": ("",),
    "gofmt": (".go",),
    "cargo fmt": (".rs",),
    "rubocop": (".rb", ".rake"),
}
_REWRITE_UNASKED = ("ruff format", "black", "isort", "cargo fmt")
_PYTHON = re.compile(r"python[\d.]*|py")
_PYTHON_FLAG = re.compile(r"-[BEIPSsubq]+")
_ALIASES = {"py.test": "pytest", "mvnw": "mvn", "gradlew": "gradle"}
PROJECT_PROGRAMS = re.compile(r"(\./)?(\.?venv/(bin|Scripts)|node_modules/\.bin|vendor/bin)/[\w.-]+")


class Call(Struct, frozen=True):
    launcher: str
    program: str  # as written
    runner: str
    arguments: Sequence[str]

    @property
    def builds(self) -> bool:
        return self.runner == "tsc" and "--noEmit" not in self.arguments

    def rewrites(self, given: Arguments) -> tuple[str, ...]:
        """The endings of the files that it may rewrite, if any."""
        if self.runner in _REWRITE_UNASKED:
            writes = not given.has("--check", "--check-only", "-c", "--diff")
        else:
            writes = given.has("--fix", "--write", "-w", "-a", "--autocorrect")
        return _REWRITERS.get(self.runner, ()) if writes else ()


def runs_tests_of(check: Sequence[str], words: Sequence[str], place: Place) -> bool:
    """Whether `words` calls the same test runner as `check`, harmlessly. May raise NotUnderstood."""
    own, call = call_of(check), call_of(words)
    if own is None or call is None or call.runner != own.runner or call.launcher not in ("", own.launcher):
        return False
    if "/" in call.program and call.program != own.program and not PROJECT_PROGRAMS.fullmatch(call.program):
        return False
    other = replace(call, arguments=_other_arguments(call.arguments, own.arguments))
    given = harmless_arguments(other, place)
    given.options += [(word, "") for word in call.arguments if word not in other.arguments]
    return not (call.rewrites(given) or call.builds)  # `tools.py` judges such a call as an edit


def harmless_arguments(call: Call, place: Place) -> Arguments:
    """Raises NotUnderstood if one could load code, lead outside, or write anything but source."""
    given = _RUNNERS.get(call.runner, _SCRIPT).read(call.arguments)
    if call.runner == "pytest" and not all(plugin.startswith("no:") for plugin in given.values("-p")):
        raise NotUnderstood
    if call.runner in _TAKE_TASKS and (
        given.operands or not all(value.startswith("test=") for value in given.values("-D"))
    ):
        raise NotUnderstood
    paths = [operand.partition("::")[0] for operand in given.operands]
    if not place.holds([*paths, *given.files]) or any(path.startswith("@") for path in paths):
        raise NotUnderstood
    return given


def _other_arguments(arguments: Sequence[str], own: Sequence[str]) -> list[str]:
    """The arguments that the check itself lacks.

    Its own are approved if they all come first, or have the form `--name=value`.
    """
    if own and not own[-1].startswith("-") and list(arguments[: len(own)]) == list(own):
        arguments = arguments[len(own) :]
    return [word for word in arguments if not (word in own and re.match(r"--[\w-]+=", word))]


def call_of(words: Sequence[str]) -> Call | None:
    sizes = range(_MOST_LAUNCHER_WORDS, 0, -1)
    launcher = next((size for size in sizes if _LAUNCHER.fullmatch(" ".join(words[:size]))), 0)
    if len(words) <= launcher:
        return None
    program, *rest = words[launcher:]
    name = PurePosixPath(program).name.removesuffix(".exe")
    script = program if "/" in program else ""
    if _PYTHON.fullmatch(name) or name in ("sh", "bash"):
        while rest and _PYTHON_FLAG.fullmatch(rest[0]):
            rest = rest[1:]
        module = rest[:1] == ["-m"]
        name, *rest = rest[module:] or [""]
        script = "" if module else name
    if name in ("npm", "pnpm", "yarn", "bun") and rest[:2] == ["run", "test"]:
        rest = rest[1:]
    name = _ALIASES.get(name, name)
    for size in (2, 1, 0):
        if (runner := " ".join([name, *rest[:size]])) in _RUNNERS:
            return Call(" ".join(words[:launcher]), program, runner, rest[size:])
    if "test" in PurePosixPath(script).name and not script.startswith("-"):
        return Call(" ".join(words[:launcher]), program, f"./{PurePosixPath(script)}", rest)
    return None
