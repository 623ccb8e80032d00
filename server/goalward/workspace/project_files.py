"""Reading the files that say how a project is built and tested. Blocking."""

import json
import re
from pathlib import Path

MAKEFILES = {"make": ("GNUmakefile", "makefile", "Makefile"), "just": ("justfile", "Justfile", ".justfile")}
_MOST_BYTES = 256 * 1024
_TARGET = re.compile(r"^([A-Za-z][\w-]{0,40})(?: [\w *+='\"-]{0,80})?:(?![:=])", re.M)


def read_project_file(file: Path) -> str:
    """A symbolic link is not followed: it may lead to an ignored file, or out of the workspace."""
    try:
        if file.is_symlink() or not file.is_file():
            return ""
        with file.open(encoding="utf-8-sig", errors="replace") as opened:
            return opened.read(_MOST_BYTES)
    except OSError:
        return ""


def targets(recipes: str) -> list[str]:
    """The targets of a Makefile or a justfile."""
    return _TARGET.findall(recipes)


def scripts(package: str) -> dict[str, str]:
    """The scripts of a package.json or a composer.json."""
    try:
        return {name: str(command) for name, command in json.loads(package)["scripts"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return {}
