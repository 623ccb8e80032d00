"""Read-only files for an editor to open: each goal's page, and reports such as a diff."""

import hashlib
import os
import stat
from pathlib import Path

KEPT_REPORTS = 20


def page_file(state: Path, folder: Path, goal_id: str) -> Path:
    return _pages(state, folder) / goal_id / "goal-page.md"


def write_page(file: Path, text: str) -> None:
    """Replace `file` in one step, unless it already holds `text`: editors reload on every write."""
    content = text.encode(errors="replace")
    if file.exists() and file.read_bytes() == content:
        return
    for folder in (file.parent.parent, file.parent):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    draft = file.with_name(f".{file.name}.{os.getpid()}")
    _remove(draft)
    draft.write_bytes(content)
    draft.chmod(stat.S_IRUSR)
    _unprotect(file)
    draft.replace(file)


def write_report(state: Path, folder: Path, name: str, text: str) -> Path:
    """Different texts get different files, because an editor may not reload one that it has open."""
    stem, _, suffix = name.partition(".")
    reports = _pages(state, folder) / "reports"
    file = reports / f"{stem}-{_digest(text.encode(errors='replace'))[:6]}.{suffix}"
    write_page(file, text)
    older = sorted(set(reports.glob("[!.]*")) - {file}, key=lambda report: -report.stat().st_mtime)
    for report in older[KEPT_REPORTS - 1 :]:
        _remove(report)
    return file


def purge_pages(state: Path, folder: Path) -> None:
    for file in list(_pages(state, folder).rglob("*")):
        if file.is_file():
            _remove(file)


def _pages(state: Path, folder: Path) -> Path:
    return state / "pages" / _digest(os.fsencode(folder))[:12]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _remove(file: Path) -> None:
    _unprotect(file)
    file.unlink(missing_ok=True)


def _unprotect(file: Path) -> None:
    """Windows neither replaces nor deletes a read-only file."""
    if os.name == "nt" and file.exists():
        file.chmod(stat.S_IRUSR | stat.S_IWUSR)
