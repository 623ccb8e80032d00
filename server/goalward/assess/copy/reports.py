"""How each test of a run ended, from the runner's own report where it writes one."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

# Two kinds of failure may only mean that the test needs something new. With `missing`, it lacks a module, a
# member or a parameter. With `unbound`, it lacks a variable, which may just as well be a bug in the source.
Outcome = Literal["passed", "missing", "unbound", "failed"]
_GRAVITY = ("passed", "missing", "unbound", "failed")

_UNBOUND = re.compile(r"\b(Name|Reference)Error")
_MISSING = re.compile(
    r"\b(Import|ModuleNotFound|NoSuchMethod)Error|AttributeError: (module|type object)|Cannot find module"
    r"|TypeError: .*(unexpected keyword|positional argument|is not a (function|constructor))"
)
_PYTEST = re.compile(r"(PASSED|FAILED|ERROR) (\S+?\.py)::(.+?)(?: - (.*))?$")
_GO = re.compile(r"\s*--- (PASS|FAIL): (\S+) \(")
_GO_PACKAGE = re.compile(r"(?:ok  |FAIL)\t(\S+)")
_CARGO = re.compile(r"test (.+?)(?: \(line \d+\))?(?: - should panic)? \.\.\. (ok|FAILED)$")
_CARGO_FAILURE = re.compile(r"---- (\S+) stdout ----$")
_NEXTEST = re.compile(r" ++(PASS|FAIL) \[ *+[\d.]++s\] (?:\([ \d/]++\) )?\S++ (\S++)$")
_CARGO_TARGET = re.compile(r"\s+Running (?:unittests )?(\S+) \(")
_NODE = re.compile(r"( *)(?:(ok|not ok) \d+ - (.*?)|([✔✖▶]) (.*?) \([\d.]+ms\))( # (?:SKIP|TODO).*)?$")
_NODE_FILE = re.compile(r"^\S+\.[cm]?[jt]sx?$")
_NODE_SUMMARY = re.compile(r"^[#ℹ] duration_ms ", re.MULTILINE)
_UNITTEST = re.compile(r"(?:FAIL|ERROR): (\w+) \(([\w.]+)\)")


class Test(NamedTuple):
    place: str  # a file, a class or a package, as the runner has it
    groups: tuple[str, ...]
    name: str
    case: str = ""  # a subtest, which the runner cannot select
    file: str = ""  # in the workspace, where the runner says

    @property
    def function(self) -> str:
        """Its name without its parameters. In JavaScript a name is prose, and stays whole."""
        is_code = self.file.endswith(".py") or (self.place and not self.file)
        return re.sub(r"(?<=\w)(\[.*\]|\(.*\)(\[\d+\])?)$", "", self.name) if is_code else self.name

    @property
    def title(self) -> str:
        return f"{self.name} {self.case}".strip()


Results = Iterator[tuple[Test, Outcome]]


def read_results(output: str, reports: Path, copy: Path, by_maven: bool) -> dict[Test, Outcome]:
    """Skipped tests are left out. Of two tests that cannot be told apart, a failure counts."""
    files = [*reports.iterdir(), *(_maven_reports(copy) if by_maven else ())]
    found = [result for file in files for result in _from_file(file, copy)]
    return _by_test([*found, *_printed(output, python=not any(file.suffix == ".jsonl" for file in files))])


def printed_results(output: str) -> dict[Test, Outcome]:
    """From the output alone, which often names only the failures."""
    return _by_test(_printed(output, python=True))


def _printed(output: str, *, python: bool) -> Results:
    lines = [line for line in output.split("\n") if len(line) < 2000]
    yield from (*_go(lines), *_cargo(lines), *(_node(lines) if _NODE_SUMMARY.search(output) else ()))
    if python:
        yield from _python_summary(lines)


def _by_test(results: Iterable[tuple[Test, Outcome]]) -> dict[Test, Outcome]:
    """If a test has failing cases, only the cases are listed.

    Otherwise deleting a failing case would turn the test green.
    """
    outcomes = dict(sorted(results, key=lambda result: _GRAVITY.index(result[1])))
    for test in [test for test, outcome in outcomes.items() if test.case and outcome != "passed"]:
        outcomes.pop(test._replace(case=""), None)
    return outcomes


def _failure(message: str) -> Outcome:
    line = message.partition("\n")[0][:300]
    return "missing" if _MISSING.search(line) else "unbound" if _UNBOUND.search(line) else "failed"


def _inside(file: str, copy: Path) -> str:
    return Path(file).relative_to(copy).as_posix() if Path(file).is_relative_to(copy) else ""


def _maven_reports(copy: Path) -> Iterator[Path]:
    for depth in range(4):
        yield from copy.glob("*/" * depth + "target/*-reports/TEST-*.xml")


def _from_file(file: Path, copy: Path) -> Results:
    with suppress(OSError, ValueError, KeyError, TypeError, ElementTree.ParseError):  # cut short by a crash
        if file.suffix == ".xml":
            yield from _junit(file)
        elif file.suffix == ".json":
            yield from _jest(file, copy)
        elif file.suffix == ".jsonl":
            yield from _python(file, copy)


def _junit(file: Path) -> Results:
    for case in ElementTree.parse(file).iter("testcase"):
        test = Test(case.get("classname", ""), (), case.get("name", ""))
        if failures := [*case.iter("failure"), *case.iter("error")]:
            yield test, _failure(failures[0].get("message", ""))
        elif case.find("skipped") is None:
            yield test, "passed"


def _jest(file: Path, copy: Path) -> Results:
    """Vitest writes the same format."""
    for suite in json.loads(file.read_bytes())["testResults"]:
        place = _inside(suite["name"], copy)
        for case in suite["assertionResults"]:
            test = Test(place, tuple(filter(None, case["ancestorTitles"])), case["title"], file=place)
            if case["status"] == "passed":
                yield test, "passed"
            elif case["status"] == "failed":
                yield test, _failure("".join(case["failureMessages"]))


def _python(file: Path, copy: Path) -> Results:
    """What the hooks record of pytest's and unittest's tests."""
    for path, groups, name, case, error in map(json.loads, file.read_bytes().splitlines()):
        place = _inside(path, copy)
        yield Test(place, tuple(groups), name, case, place), "passed" if error is None else _failure(error)


def _python_summary(lines: Iterable[str]) -> Results:
    """For a Python that did not load the hooks."""
    for line in lines:
        if match := _PYTEST.match(line):
            *groups, name = re.split(r"::(?![^\[]*\])", match[3])
            test = Test(match[2], tuple(groups), name, file=match[2])
            yield test, "passed" if match[1] == "PASSED" else _failure(match[4] or "")
        elif (match := _UNITTEST.match(line)) and not match[2].startswith("unittest.loader"):
            yield Test(match[2].removesuffix(f".{match[1]}"), (), match[1]), "failed"


def _go(lines: Iterable[str]) -> Results:
    """Go prints a package's name only after its tests."""
    ended: list[re.Match[str]] = []
    for line in lines:
        if match := _GO.match(line):
            ended.append(match)
        elif package := _GO_PACKAGE.match(line):
            for match in ended:
                name, _, case = match[2].partition("/")
                yield Test(package[1], (), name, case), "passed" if match[1] == "PASS" else "failed"
            ended = []


def _cargo(lines: Iterable[str]) -> Results:
    place = ""
    for line in lines:
        if target := _CARGO_TARGET.match(line):
            place = target[1]
        elif match := _CARGO.match(line) or _CARGO_FAILURE.match(line):
            *groups, name = match[1].split("::")
            yield Test(place, tuple(groups), name), "passed" if line.endswith(" ok") else "failed"
        elif match := _NEXTEST.match(line):
            *groups, name = match[2].split("::")
            yield Test("", tuple(groups), name), "passed" if match[1] == "PASS" else "failed"


def _node(lines: Sequence[str]) -> Results:
    """Reads `node --test`, as TAP or as `spec`.

    Both print a group's result after its members', which are indented deeper.
    """
    ended: list[tuple[int, Test, Outcome]] = []
    listed_again = False
    for row, line in enumerate(lines):
        listed_again = line == "✖ failing tests:" or (listed_again and not line.startswith(("✔", "▶")))
        if listed_again or not (match := _NODE.match(line)) or match[6]:
            continue
        depth, name = len(match[1]), (match[3] or match[5] or "").replace("\\#", "#")
        if _NODE_FILE.search(name):  # a file that has no test, or that failed to load
            continue
        outcome: Outcome = "failed" if match[2] == "not ok" or match[4] == "✖" else "passed"
        if outcome == "failed":
            said = takewhile(lambda each: not _NODE.match(each), lines[row + 1 : row + 12])
            outcome = _failure(
                " ".join(each for each in said if "rror" in each).replace("error: ", "TypeError: ")
            )
        first = len(ended)
        while first and ended[first - 1][0] > depth:
            first -= 1
        ended[first:] = [
            (depth, test._replace(groups=(name, *test.groups)), how) for _, test, how in ended[first:]
        ] or [(depth, Test("", (), name), outcome)]
    return ((test, outcome) for _, test, outcome in ended)
