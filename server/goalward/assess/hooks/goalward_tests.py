"""Runs in the user's Python, which may be an old one, when a check runs in a copy of the workspace.

It is a plugin for pytest, and does the same for unittest: it runs only the selected tests, and records how
each test ends. PYTEST_DONT_REWRITE
"""

import importlib.machinery
import json
import os
import sys
from pathlib import Path
from typing import Any

REPORTS = Path(os.environ["GOALWARD_REPORTS"])
SELECTION = os.environ.get("GOALWARD_SELECTION")
WANTED = json.loads(Path(SELECTION).read_bytes()) if SELECTION else {}
FILES = {os.path.realpath(file) for file in WANTED.get("files", ())}
NAMES = set(WANTED.get("names", ()))
SESSION = {}  # type: dict[str, Any]


def is_selected(file: str, name: str) -> bool:
    return (not FILES or os.path.realpath(file) in FILES) and (not NAMES or name in NAMES)


def record(file: str, groups: Any, name: str, case: str, error: Any) -> None:
    with (REPORTS / f"{os.getpid()}.jsonl").open("a") as report:
        report.write(json.dumps([os.path.realpath(file), groups, name, case, error]) + "\n")


def begin_tests() -> None:
    """A test may run pytest or unittest itself, so the variables are removed to leave that run unaffected."""
    if FILES or NAMES:
        (REPORTS / "selected").touch()
    for name in ("GOALWARD_REPORTS", "GOALWARD_SELECTION"):
        os.environ.pop(name, None)
    if "plugins" in SESSION:
        os.environ["PYTEST_PLUGINS"] = SESSION["plugins"]


class Watcher:
    """Waits for a runner to be imported, so that no other Python program is changed or slowed."""

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> Any:
        if name == "_pytest" and "plugins" not in SESSION:
            SESSION["plugins"] = os.environ.get("PYTEST_PLUGINS", "").replace(__name__, "").strip(",")
            os.environ["PYTEST_PLUGINS"] = ",".join(filter(None, [SESSION["plugins"], __name__]))
        if name != "unittest":
            return None
        spec: Any = importlib.machinery.PathFinder.find_spec(name)
        if spec is None:
            return None
        execute = spec.loader.exec_module

        def then_patch(module: Any) -> None:
            execute(module)
            patch_unittest(module)

        spec.loader.exec_module = then_patch
        return spec


def install() -> None:
    if "unittest" in sys.modules:
        patch_unittest(sys.modules["unittest"])
    sys.meta_path.insert(0, Watcher)


def pytest_cmdline_main(config: Any) -> None:
    SESSION["root"] = str(config.rootdir)
    config.option.maxfail = 0


def pytest_configure(config: Any) -> None:
    if NAMES and getattr(config.option, "dist", "no") != "no":  # starting workers would take longer
        config.option.dist, config.option.tx = "no", []


def pytest_collection_modifyitems(items: Any) -> None:
    items[:] = [item for item in items if is_selected(str(item.fspath), item.name.partition("[")[0])]


def pytest_collection(session: Any) -> None:
    """Importing the other test files can take longer than the selected tests."""
    import pytest

    def ignores(path: Any) -> Any:
        return (
            str(path).endswith(".py") and not str(path).endswith("__init__.py") and is_other(path)
        ) or None

    def is_other(path: Any) -> bool:
        return os.path.realpath(str(path)) not in FILES

    class Modern:
        def pytest_ignore_collect(self, collection_path: Any) -> Any:
            return ignores(collection_path)

    if FILES and hasattr(pytest, "version_tuple"):  # from pytest 7
        session.config.pluginmanager.register(Modern())


def pytest_collection_finish() -> None:
    begin_tests()


def pytest_runtest_logreport(report: Any) -> None:
    if report.failed or (report.passed and report.when == "call" and not hasattr(report, "wasxfail")):
        path, bracket, parameters = report.nodeid.partition("[")
        file, *groups = path.split("::")
        name = groups.pop() + bracket + parameters if groups else file
        crash = getattr(report.longrepr, "reprcrash", None)
        error = getattr(crash, "message", "") if report.failed else None
        case = report.head_line.partition(" ")[2] if hasattr(report, "context") else ""  # a subtest
        record(str(Path(SESSION["root"], file)), groups, name, case, error)


def patch_unittest(unittest: Any) -> None:
    def file_of(test: Any) -> str:
        return getattr(sys.modules.get(type(test).__module__), "__file__", None) or ""

    def is_test(test: Any) -> bool:
        """A module that cannot be imported stands in the suite as a failing test."""
        return isinstance(test, unittest.TestCase) and not type(test).__module__.startswith("unittest.")

    def narrow(suite: Any) -> None:
        for test in suite:
            if isinstance(test, unittest.BaseTestSuite):
                narrow(test)
        suite._tests = [
            test for test in suite if not is_test(test) or is_selected(file_of(test), test._testMethodName)
        ]

    def run(runner: Any, suite: Any, original: Any = unittest.TextTestRunner.run) -> Any:
        if "running" in SESSION or "root" in SESSION:
            return original(runner, suite)
        SESSION["running"] = True
        begin_tests()
        if isinstance(suite, unittest.BaseTestSuite):
            narrow(suite)
        try:
            return original(runner, suite)
        finally:
            del SESSION["running"]

    def recording(method: str) -> Any:
        original = getattr(unittest.TextTestResult, method)

        def add(result: Any, test: Any, *details: Any) -> Any:
            if is_test(test) and "running" in SESSION:
                case = details[0].id()[len(test.id()) :].strip() if method == "addSubTest" else ""
                error = details[-1] if details else None
                said = error and f"{error[0].__name__}: {error[1]}"
                record(file_of(test), [type(test).__name__], test._testMethodName, case, said)
            return original(result, test, *details)

        return add

    unittest.TextTestRunner.run = run
    for method in ("addSuccess", "addFailure", "addError", "addSubTest"):
        setattr(unittest.TextTestResult, method, recording(method))
