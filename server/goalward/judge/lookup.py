"""Reading, listing and searching the snapshot for a judge that asks. No ignored file is in it."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence

from msgspec import Struct

from goalward.goal.records import replace
from goalward.goal.text import counted, on_one_line
from goalward.judge.case import Case
from goalward.judge.files import Reader

ROOT = "."
MOST_LISTED = 200
MOST_HITS = 60
_HITS_IN_A_FILE = 10
_AROUND_A_HIT = 120  # characters
_FILES_AT_ONCE = 500
_MOST_SEARCHED_CHARS = 200_000_000


class Snapshot(Struct, frozen=True):
    read: Reader
    paths: Callable[[], Awaitable[Sequence[str]]]


class Wanted(Struct, frozen=True):
    paths: tuple[str, ...] = ()  # files to read, and folders to list
    texts: tuple[str, ...] = ()


async def looked_up(case: Case, wanted: Wanted, snapshot: Snapshot) -> Case:
    found = await snapshot.read([path for path in wanted.paths if path != ROOT])
    rest = [path for path in wanted.paths if path not in found]
    paths = await snapshot.paths() if rest or wanted.texts else ()
    listed = {folder: listing for folder in rest if (listing := _listing(folder, paths))}
    requested = {path: found.get(path) for path in wanted.paths if path not in listed}
    return replace(
        case,
        requested={**case.requested, **requested},
        listed={**case.listed, **listed},
        searched={**case.searched, **await _search(wanted.texts, paths, snapshot.read)},
    )


def _listing(folder: str, paths: Sequence[str]) -> str:
    """All the files below it, or if those are too many, its own files and folders."""
    prefix = "" if folder == ROOT else f"{folder}/"
    lines = below = [path for path in paths if path.startswith(prefix)]
    if len(below) > MOST_LISTED:
        entries = Counter("".join(path.removeprefix(prefix).partition("/")[:2]) for path in below)
        lines = [
            prefix + name + f" ({counted(count, 'file')})" * name.endswith("/")
            for name, count in sorted(entries.items(), key=lambda entry: not entry[0].endswith("/"))
        ]
    more = [f"[… {len(lines) - MOST_LISTED:,} more cut …]"] if len(lines) > MOST_LISTED else []
    return "\n".join([*map(on_one_line, lines[:MOST_LISTED]), *more])


async def _search(texts: Sequence[str], paths: Sequence[str], read: Reader) -> dict[str, str]:
    """Searches for plain text, ignoring case.

    Patterns are not allowed, since a model's pattern could run for ever.
    """
    hits: dict[str, list[str]] = {text: [] for text in texts}
    counts, searched, chars = Counter[str](), 0, 0
    for start in range(0, len(paths) if texts else 0, _FILES_AT_ONCE):
        if chars > _MOST_SEARCHED_CHARS:
            break
        for path, content in (await read(paths[start : start + _FILES_AT_ONCE])).items():
            searched, chars, lowered = searched + 1, chars + len(content), content.lower()
            for text in texts:
                if text.lower() in lowered:
                    lines = _lines_with(text.lower(), content)
                    counts[text] += len(lines)
                    room = min(_HITS_IN_A_FILE, MOST_HITS - len(hits[text]))
                    hits[text] += [f"{on_one_line(path)}:{line}" for line in lines[:room]]
    skipped = f" {len(paths) - searched:,} more were not: links, binary, or too much to read."
    scope = f"{counted(searched, 'file')} searched." + skipped * (searched < len(paths))
    return {
        text: "\n".join([f"{counted(counts[text], 'line')} found, {len(lines)} shown. {scope}", *lines])
        for text, lines in hits.items()
    }


def _lines_with(text: str, content: str) -> list[str]:
    places = ((number, line, line.lower().find(text)) for number, line in enumerate(content.split("\n"), 1))
    return [
        f"{number}: {line[max(0, at - _AROUND_A_HIT) : at + len(text) + _AROUND_A_HIT].strip()}"
        for number, line, at in places
        if at >= 0
    ]
