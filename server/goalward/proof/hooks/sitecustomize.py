"""Runs first in the user's Python, which may be an old one, in a worktree or a copy of the workspace.

It points editable installs there. In a copy it also records how unittest's tests end.
"""

import importlib
import json
import os
import sys
from pathlib import Path
from typing import Any

REDIRECTS = json.loads(os.environ.get("GOALWARD_REDIRECTS", "[]"))
REPORTS = os.environ.get("GOALWARD_REPORTS")
# Not the user's source, though they may lie in the workspace. pip checks out dependencies into `src`.
LIBRARIES = (
    os.path.realpath(sys.base_prefix) + os.sep + "lib",
    os.path.realpath(sys.prefix) + os.sep + "src" + os.sep,
)


def redirected(path: str) -> str:
    if Path(path).is_absolute() and "site-packages" not in path:
        for original, stand_in in REDIRECTS:
            real = os.path.realpath(path) + os.sep
            libraries = LIBRARIES[:1] if os.path.realpath(sys.prefix) == original else LIBRARIES
            if real.startswith(original + os.sep) and not real.startswith((stand_in + os.sep, *libraries)):
                path = stand_in + real[len(original) : -1]
    return path


def redirect_imports() -> None:
    sys.path[:] = map(redirected, sys.path)
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # the finder that setuptools installs
            mapping = getattr(module, "MAPPING", {})
            mapping.update({package: redirected(path) for package, path in mapping.items()})


def record(method: str, outcome: str, report: Path) -> None:
    import unittest

    original = getattr(unittest.TextTestResult, method)

    def recording(result: Any, test: Any, *details: Any) -> Any:
        error = details[-1] if details else None
        if method != "addSubTest" or error:
            kind = error[0].__name__ if isinstance(error, tuple) else ""
            with report.open("a") as file:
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


if REDIRECTS:
    redirect_imports()
    run_the_users_own()
if REPORTS:
    os.environ["GOALWARD_PID"] = str(os.getpid())  # names pytest's report
    record("addSuccess", "passed", Path(REPORTS, "unittest.jsonl"))
    for failure in ("addFailure", "addError", "addSubTest"):
        record(failure, "failed", Path(REPORTS, "unittest.jsonl"))
