"""Which tools the checks run, going by the words of the commands that they reach."""

from collections.abc import Set

from msgspec import Struct

TEST_RUNNERS = frozenset(
    {
        "pytest",
        "unittest",
        "jest",
        "vitest",
        "mocha",
        "node",
        "go",
        "cargo",
        "mvn",
        "mvnw",
        "gradle",
        "gradlew",
    }
)
LINTERS = frozenset(
    {"ruff", "mypy", "pyright", "basedpyright", "flake8", "pylint", "eslint", "next", "biome", "tsc"}
    | {"golangci-lint", "clippy"}
)
_LINTING = LINTERS | {"vet", "fmt", "prettier", "black"}
_RUN_OTHERS = frozenset({"tox", "poe", "pdm", "hatch", "pre-commit"})


class Tools(Struct, frozen=True):
    words: Set[str]

    @property
    def only_lint(self) -> bool:
        runs_tests = not self.words.isdisjoint((TEST_RUNNERS - {"go", "cargo"}) | _RUN_OTHERS | {"test"})
        return not runs_tests and not self.words.isdisjoint(_LINTING)

    @property
    def lint(self) -> bool:
        """Whether the check may have a step that looks at the source without running it."""
        return not self.words.isdisjoint(_LINTING | {"grep"})

    def may_run(self, names: str) -> bool:
        """If the checks name no known tool, or one that runs others, any tool may be in use."""
        unknown = bool(self.words) and self.words.isdisjoint(TEST_RUNNERS | LINTERS)
        return unknown or not self.words.isdisjoint([*_RUN_OTHERS, *names.split()])
