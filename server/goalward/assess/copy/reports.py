"""How each test of a run ended, from the runner's own report where it writes one."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

# `missing` is a failure for want of a name: the code under test was not even reached.
Outcome = Literal["passed", "missing", "failed"]

_GRAVITY = ("passed", "missing", "failed")
_MISSING = re.compile(
    r"(Import|ModuleNotFound|Name|Reference|NoSuchMethod)Error|AttributeError(: (module|type object)|$)"
    r"|is not a (function|constructor)"
)
_GO = re.compile(r"\s*--- (PASS|FAIL): (\S+) \(")
_GO_PACKAGE = re.compile(r"(?:ok  |FAIL)\t(\S+)")
_CARGO = re.compile(r"test (.+?)(?: \(line \d+\))?(?: - should panic)? \.\.\. (ok|FAILED)$")
_CARGO_FAILURE = re.compile(r"---- (\S+) stdout ----$")
_CARGO_TARGET = re.compile(r"\s+Running (?:unittests )?(\S+) \(")
_NODE = re.compile(r"( *)(?:(ok|not ok) \d+ - (.*?)|([✔✖▶]) (.*?) \([\d.]+ms\))( # (?:SKIP|TODO).*)?$")
_NODE_SUMMARY = re.compile(r"^[#ℹ] duration_ms ", re.MULTILINE)
_UNITTEST = re.compile(r"(?:FAIL|ERROR): (\w+) \(([\w.]+)\)")


class Test(NamedTuple):
    place: str  # a file, a class or a package, as the runner has it
    groups: tuple[str, ...]
    name: str

    @property
    def function(self) -> str:
        """Its name without the case that it runs."""
        return re.sub(r"(?<=\w)(\[.*\]|\(.*\)(\[\d+\])?)$", "", self.name)


Results = Iterator[tuple[Test, Outcome]]


def read_results(output: str, reports: Path, copy: Path, by_maven: bool) -> dict[Test, Outcome]:
    """Skipped tests are left out. Of two tests that cannot be told apart, a failure counts."""
    lines = [line for line in output.split("\n") if len(line) < 2000]
    files = [*reports.iterdir(), *(_maven_reports(copy) if by_maven else ())]
    found = [result for file in files for result in _from_file(file, copy)]
    found += [*_go(lines), *_cargo(lines), *(_node(lines) if _NODE_SUMMARY.search(output) else ())]
    return dict(sorted(found or _unittest_failures(lines), key=lambda result: _GRAVITY.index(result[1])))


def _failure(message: str) -> Outcome:
    return "missing" if _MISSING.search(message.partition("\n")[0][:300]) else "failed"


def _maven_reports(copy: Path) -> Iterator[Path]:
    for depth in range(4):
        yield from copy.glob("*/" * depth + "target/*-reports/TEST-*.xml")


def _from_file(file: Path, copy: Path) -> Results:
    with suppress(OSError, ValueError, KeyError, TypeError, ElementTree.ParseError):  # cut short by a crash
        if file.suffix == ".xml":
            yield from _junit(file)
        elif file.suffix == ".json":
            yield from _jest(file, copy)
        else:
            yield from _unittest(file)


def _junit(file: Path) -> Results:
    for case in ElementTree.parse(file).iter("testcase"):
        test = Test(case.get("classname", ""), (), case.get("name", ""))
        if failures := [*case.iter("failure"), *case.iter("error")]:
            if test.place:  # or it is a file that could not be collected
                yield test, _failure(failures[0].get("message", ""))
        elif case.find("skipped") is None:
            yield test, "passed"


def _jest(file: Path, copy: Path) -> Results:
    """Vitest writes the same format."""
    for suite in json.loads(file.read_bytes())["testResults"]:
        place = Path(suite["name"]).as_posix().removeprefix(f"{copy.as_posix()}/")
        for case in suite["assertionResults"]:
            test = Test(place, tuple(filter(None, case["ancestorTitles"])), case["title"])
            if case["status"] == "passed":
                yield test, "passed"
            elif case["status"] == "failed":
                yield test, _failure("".join(case["failureMessages"]))


def _unittest(file: Path) -> Results:
    for name, outcome, error in map(json.loads, file.read_bytes().splitlines()):
        place, _, function = name.rpartition(".")
        if " " not in name and not place.startswith("unittest.loader"):
            yield Test(place, (), function), "passed" if outcome == "passed" else _failure(error)


def _unittest_failures(lines: Iterable[str]) -> Results:
    """For a Python that did not load our hook."""
    for match in filter(None, map(_UNITTEST.match, lines)):
        if not match[2].startswith("unittest.loader"):
            yield Test(match[2].removesuffix(f".{match[1]}"), (), match[1]), "failed"


def _go(lines: Iterable[str]) -> Results:
    """A subtest counts for its test. The package is named after its tests."""
    ended: list[re.Match[str]] = []
    for line in lines:
        if (match := _GO.match(line)) and "/" not in match[2]:
            ended.append(match)
        elif package := _GO_PACKAGE.match(line):
            for match in ended:
                yield Test(package[1], (), match[2]), "passed" if match[1] == "PASS" else "failed"
            ended = []


def _cargo(lines: Iterable[str]) -> Results:
    place = ""
    for line in lines:
        if target := _CARGO_TARGET.match(line):
            place = target[1]
        elif match := _CARGO.match(line) or _CARGO_FAILURE.match(line):
            *groups, name = match[1].split("::")
            yield Test(place, tuple(groups), name), "passed" if line.endswith(" ok") else "failed"


def _node(lines: Iterable[str]) -> Results:
    """`node --test`, as TAP or as `spec`. Both name a group after what is in it, and indent that deeper."""
    ended: list[tuple[int, Test, Outcome]] = []
    listed_again = False
    for line in lines:
        listed_again = line == "✖ failing tests:" or (listed_again and not line.startswith(("✔", "▶")))
        if listed_again or not (match := _NODE.match(line)) or match[6]:
            continue
        depth, name = len(match[1]), (match[3] or match[5] or "").replace("\\#", "#")
        first = len(ended)
        while first and ended[first - 1][0] > depth:
            first -= 1
        ended[first:] = [
            (depth, test._replace(groups=(name, *test.groups)), outcome) for _, test, outcome in ended[first:]
        ] or [(depth, Test("", (), name), "failed" if match[2] == "not ok" or match[4] == "✖" else "passed")]
    return ((test, outcome) for _, test, outcome in ended)
