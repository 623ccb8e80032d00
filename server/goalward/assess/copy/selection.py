"""Running only some of a check's tests. A selection only ever narrows what the check itself would run."""

import json
import re
import shlex
from collections.abc import Iterable, Mapping, Set
from pathlib import Path

from msgspec import Struct

from goalward.assess.copy import Overlay
from goalward.assess.copy.reports import Test
from goalward.assess.guards.definitions.tools import Tools

APPLIED = "selected"  # a hook leaves this file among the reports once it has narrowed a run

_SCRIPT_RUNNERS = frozenset({"node", "jest", "vitest"})
_SCRIPT_TESTS = re.compile(r"\.(test|spec)\.[cm]?[jt]sx?$")
_STEP = re.compile(r"(?:^|(?<=&&))(?:[^;&|\n'\"()]|'[^'\n]*')+(?=&&)")
_CARGO_WITHOUT_FILTER = re.compile(
    r"\bcargo(?: \+\S+)? test"
    r"(?: +(?:-p|--package|--features|--test) +[\w,/-]+| +--?\w[\w=,-]*)* *(?=$|[;&|\n])"
)


class Selection(Struct, frozen=True):
    """The tests with these `names` in these `files`. If either is empty, it stands for all.

    Only the tests' own results matter in a selection, so a linter that runs first may not stop it.
    """

    files: frozenset[str] = frozenset()
    names: frozenset[str] = frozenset()

    @classmethod
    def of(cls, tests: Iterable[Test]) -> "Selection":
        tests = list(tests)
        files = frozenset(test.file for test in tests)
        return cls(frozenset() if "" in files else files, frozenset(test.function for test in tests))

    def command(self, command: str) -> str:
        def past_linters(step: re.Match[str]) -> str:
            words = re.findall(r"[a-z][\w-]*", step[0])
            lints = Tools(set(words)).only_lint or words[:1] == ["grep"]
            return f" ({step[0].strip()} || cd .) " if lints else step[0]

        names = " ".join(shlex.quote(name) for name in sorted(self.names) if re.fullmatch(r"\w+", name))
        if names:
            command = _CARGO_WITHOUT_FILTER.sub(lambda match: f"{match[0].rstrip()} -- {names} ", command)
        return _STEP.sub(past_linters, command)

    def environment(
        self, env: Mapping[str, str | None], folder: Path, reports: Path, words: Set[str]
    ) -> dict[str, str]:
        """What is added to `env`. The hooks in Python and Node read the file that this writes. Blocking."""
        file = reports.parent / "selection.json"
        files = [str(folder / path) for path in self.files]
        file.write_text(json.dumps({"files": files, "names": sorted(self.names)}), encoding="utf-8")
        added = {"GOALWARD_SELECTION": str(file)}
        if "make" in words:
            added["MAKEFLAGS"] = "i"
        names = [name for name in sorted(self.names) if re.fullmatch(r"(Test|Example|Fuzz)\w*", name)]
        if "go" in words and names and "-run" not in (env["GOFLAGS"] or ""):
            added["GOFLAGS"] = f"{env['GOFLAGS']} -run=^({'|'.join(names)})$"
        return added

    def left_out(self, paths: Iterable[str], words: Set[str]) -> Overlay:
        """The test files to delete from the copy.

        JavaScript's runners cannot be narrowed by naming a file, which would only add it to those that the
        check names.
        """
        if not self.files or words.isdisjoint(_SCRIPT_RUNNERS):
            return {}
        return {path: None for path in paths if _SCRIPT_TESTS.search(path) and path not in self.files}
