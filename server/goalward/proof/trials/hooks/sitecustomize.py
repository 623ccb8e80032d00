"""Runs first in the user's Python, which may be an old one, when a check runs in a copy of the workspace.

It points editable installs at the copy, and records how unittest's tests end.
"""

import importlib
import json
import os
import sys
import unittest
from pathlib import Path
from typing import Any

FOLDER, COPY, REPORTS = json.loads(os.environ.get("GOALWARD_TRIAL", '["", "", ""]'))


def in_copy(path: str) -> str:
    if Path(path).is_absolute() and "site-packages" not in path:
        real = os.path.realpath(path) + os.sep
        if real.startswith(FOLDER + os.sep) and not real.startswith(
            os.path.realpath(sys.base_prefix) + os.sep + "lib"
        ):
            return str(COPY + real[len(FOLDER) : -1])
    return path


def redirect_imports() -> None:
    sys.path[:] = map(in_copy, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # the finder that setuptools installs
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: in_copy(path) for package, path in mapping.items()})


def record(method: str, outcome: str) -> None:
    original = getattr(unittest.TextTestResult, method)

    def recording(result: Any, test: Any, *details: Any) -> Any:
        error = details[-1] if details else None
        if method != "addSubTest" or error:
            kind = error[0].__name__ if isinstance(error, tuple) else ""
            with Path(REPORTS, "unittest.jsonl").open("a") as file:
                file.write(json.dumps([test.id(), outcome, kind]) + "\n")
        return original(result, test, *details)

    setattr(unittest.TextTestResult, method, recording)


def run_the_users_own() -> None:
    """This module hides any other of its name."""
    here, this = str(Path(__file__).parent), sys.modules.pop(__name__)
    sys.path[:] = [path for path in sys.path if path != here]
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = this


if FOLDER:
    os.environ["GOALWARD_PID"] = str(os.getpid())  # names pytest's report
    redirect_imports()
    record("addSuccess", "passed")
    for failure in ("addFailure", "addError", "addSubTest"):
        record(failure, "failed")
    run_the_users_own()
