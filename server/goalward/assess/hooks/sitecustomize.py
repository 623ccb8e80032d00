"""Runs first in the user's Python, which may be an old one, in a worktree or a copy of the workspace.

It points editable installs there. In a copy it also brings in `goalward_tests`, which selects tests and
records how they end.
"""

import importlib.util
import json
import os
import sys
from pathlib import Path
from typing import Any

REDIRECTS = json.loads(os.environ.get("GOALWARD_REDIRECTS", "[]"))
PREFIXES = [os.path.realpath(prefix) for prefix in (sys.prefix, sys.base_prefix)]


def redirected(path: str) -> str:
    """Maps a path in the workspace to the same path in the copy or worktree.

    A Python environment inside the workspace is not source, so its paths stay, with whatever pip has checked
    out there.
    """
    if Path(path).is_absolute() and "site-packages" not in path:
        for original, stand_in in REDIRECTS:
            real, inside = os.path.realpath(path) + os.sep, original + os.sep
            kept = [place + os.sep for place in (stand_in, *PREFIXES) if place.startswith(inside)]
            if real.startswith(inside) and not real.startswith(tuple(kept)):
                path = stand_in + real[len(original) : -1]
    return path


class RedirectingFinder:
    """Each build tool has its own finder for editable installs, so this one asks the others and redirects
    their result.
    """

    @classmethod
    def find_spec(cls, name: str, path: Any = None, target: Any = None) -> Any:
        later = sys.meta_path[sys.meta_path.index(cls) + 1 :]
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.has_location and spec.origin:
            origin = redirected(spec.origin)
            if origin != spec.origin and not Path(origin).exists():
                raise ModuleNotFoundError(f"No module named {name!r}: there is no {origin}", name=name)
            return spec if origin == spec.origin else importlib.util.spec_from_file_location(name, origin)
        if spec and spec.submodule_search_locations:  # a namespace package
            places = list(spec.submodule_search_locations)
            if (moved := list(map(redirected, places))) != places:
                spec.submodule_search_locations = moved
        return spec


def redirect_imports() -> None:
    # A strict editable install is a folder of links that exists only in the user's folder. So its path stays,
    # and the finder follows the links.
    sys.path[:] = [path if "__editable__" in path else redirected(path) for path in sys.path]
    sys.meta_path.insert(0, RedirectingFinder)


def run_the_users_own() -> None:
    """This module hides the user's own `sitecustomize`, so that one is imported here."""
    here, this = str(Path(__file__).parent), sys.modules.pop(__name__)
    sys.path[:] = [path for path in sys.path if path != here]
    try:
        importlib.import_module(__name__)
    except ImportError:
        sys.modules[__name__] = this


if os.environ.get("GOALWARD_REPORTS"):
    importlib.import_module("goalward_tests").install()
if REDIRECTS:
    redirect_imports()
    run_the_users_own()
