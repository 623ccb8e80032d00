"""A project's installed packages, and what would install them. Blocking. It reads files, and runs nothing."""

import re
import tomllib
from pathlib import Path
from typing import Any

ENVIRONMENTS = (".venv", "venv")
_REQUIREMENT = re.compile(
    r"\s*(?P<name>[\w.-]+)\s*(?:\[(?P<extras>[^]]*)\])?(?P<versions>[^;]*)(?P<marker>;.*)?"
)


def uv_has_nothing_to_install(folder: Path) -> bool:
    """`uv run` first brings the lock file in line with pyproject.toml, and `.venv` in line with that."""
    if not (folder / "pyproject.toml").exists():
        return True
    try:
        project = _toml(folder / "pyproject.toml")
        wanted = [*project.get("project", {}).get("dependencies", [])]
        wanted += project.get("dependency-groups", {}).get("dev", [])
        wanted += project.get("tool", {}).get("uv", {}).get("dev-dependencies", [])
        locked = _toml(folder / "uv.lock").get("package", []) if wanted else []
        installed, known = _installed(folder / ".venv"), _requirements_in(locked)
        pins = {(package["name"], package.get("version")) for package in locked}
        pinned = {name for name, version in pins if version}
        needs = [_REQUIREMENT.fullmatch(each) for each in wanted if isinstance(each, str)]
        return all(each in pins for each in installed.items() if each[0] in pinned) and all(
            need
            and (need["marker"] or _normal(need["name"]) in installed)
            and (_normal(need["name"]), _set(need["versions"]), _set(need["extras"] or "")) in known
            for need in needs
        )
    except (OSError, ValueError, LookupError, TypeError, AttributeError):  # uv would say what is wrong
        return False


def _requirements_in(locked: list[Any]) -> set[tuple[str, frozenset[str], frozenset[str]]]:
    """The requirements that the lock file was made from."""
    notes = [package.get("metadata", {}) for package in locked]
    lists = (
        each
        for note in notes
        for each in (note.get("requires-dist", []), *note.get("requires-dev", {}).values())
    )
    return {
        (need["name"], _set(need.get("specifier", "")), frozenset(need.get("extras", ())))
        for needs in lists
        for need in needs
    }


def _installed(environment: Path) -> dict[str, str]:
    """Each package's version."""
    patterns = ("lib/*/site-packages/*.dist-info", "Lib/site-packages/*.dist-info")
    found = (path.stem.rpartition("-") for pattern in patterns for path in environment.glob(pattern))
    return {_normal(name): version for name, _, version in found}


def _set(listed: str) -> frozenset[str]:
    return frozenset(filter(None, re.sub(r"[\s()]", "", listed).split(",")))


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _toml(file: Path) -> dict[str, Any]:
    return tomllib.loads(file.read_text(encoding="utf-8-sig"))
