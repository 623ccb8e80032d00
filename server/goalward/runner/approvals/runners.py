"""The test runner of one of the goal's checks, with other arguments."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from goalward.runner.approvals.options import Options
from goalward.runner.approvals.place import Place

_JAVASCRIPT = (
    "-- -tg= -i --testNamePattern= --testPathPattern= --testPathPatterns= --grep= --fgrep= --runInBand "
    "--run --verbose --silent --bail --ci --no-color --no-cache --coverage --no-coverage "
    "--detectOpenHandles --forceExit --listTests --reporter@ --maxWorkers= --timeout= --testTimeout= "
    "--recursive --exit --project= --test-name-pattern= --test-reporter@ --test-only --watchAll"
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
    "mypy": Options("--strict --pretty --no-error-summary --show-error-codes --no-incremental"),
    "ruff check": Options("-q --quiet --statistics --diff --no-fix --no-cache --select= --output-format="),
    "eslint": Options("--quiet --no-color --max-warnings= --ext="),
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
_SCRIPT = Options("-qvx -k= --quiet --verbose")  # a project's own, with "test" in its name
_TAKE_TASKS = ("mvn test", "gradle test")  # to them, an operand is one more task
_LAUNCHER = re.compile(r"(uv|poetry|pipenv|pdm|hatch) run|(bundle|pnpm|npm) exec|npx|bunx")
_PYTHON = re.compile(r"python[\d.]*|py")
_PYTHON_FLAG = re.compile(r"-[BEIPSsubq]+")
_ALIASES = {"py.test": "pytest", "mvnw": "mvn", "gradlew": "gradle"}
_PROJECT_PROGRAMS = re.compile(r"(\./)?(\.?venv/(bin|Scripts)|node_modules/\.bin|vendor/bin)/[\w.-]+")


@dataclass(frozen=True)
class _Call:
    launcher: str
    program: str  # as written
    runner: str
    arguments: Sequence[str]


def runs_tests_of(check: Sequence[str], words: Sequence[str], place: Place) -> bool:
    """Both are simple commands. May raise NotUnderstood."""
    own, call = _call(check), _call(words)
    if own is None or call is None or call.runner != own.runner or call.launcher not in ("", own.launcher):
        return False
    if "/" in call.program and call.program != own.program and not _PROJECT_PROGRAMS.fullmatch(call.program):
        return False
    given = _RUNNERS.get(call.runner, _SCRIPT).read(_other_arguments(call.arguments, own.arguments))
    if call.runner == "pytest" and not all(plugin.startswith("no:") for plugin in given.values("-p")):
        return False
    if call.runner in _TAKE_TASKS and (
        given.operands or not all(value.startswith("test=") for value in given.values("-D"))
    ):
        return False
    paths = [operand.partition("::")[0] for operand in given.operands]
    return place.holds([*paths, *given.files]) and not any(path.startswith("@") for path in paths)


def _other_arguments(arguments: Sequence[str], own: Sequence[str]) -> list[str]:
    """The check's own arguments are approved, where they all come first or stand alone as `--name=value`."""
    if own and not own[-1].startswith("-") and list(arguments[: len(own)]) == list(own):
        arguments = arguments[len(own) :]
    return [word for word in arguments if not (word in own and re.match(r"--[\w-]+=", word))]


def _call(words: Sequence[str]) -> _Call | None:
    launcher = next((size for size in (2, 1) if _LAUNCHER.fullmatch(" ".join(words[:size]))), 0)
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
            return _Call(" ".join(words[:launcher]), program, runner, rest[size:])
    if "test" in PurePosixPath(script).name and not script.startswith("-"):
        return _Call(" ".join(words[:launcher]), program, f"./{PurePosixPath(script)}", rest)
    return None
