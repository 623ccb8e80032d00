"""Changes to what defines a check: its scripts, its tools' settings and directives, the runner's hooks."""

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache

from goalward.assess.guards.change import Change, as_text
from goalward.assess.guards.definitions.commands import Reach
from goalward.assess.guards.definitions.hooks import changed_hooks, shadowed_runners
from goalward.assess.guards.definitions.settings import changed_settings, is_settings_file
from goalward.assess.guards.definitions.silencing import silenced_errors
from goalward.assess.guards.definitions.tools import Tools
from goalward.assess.guards.flag import Flag, quoted
from goalward.goal.evidence import MEASURE_CHANGED
from goalward.goal.records import replace

_SCRIPT = re.compile(r"^[^.]+$|\.(sh|bash|zsh|mk|make|just|ps1|bat|cmd|rb|pl|bats|inc)$|^Makefile\.")
_TIMED = re.compile(r"(?:^|[\s;&({/])time\s")


def may_define_check(path: str, checks: Sequence[str]) -> bool:
    name = posixpath.basename(path)
    return is_settings_file(path) or bool(_SCRIPT.search(name)) or any(name in check for check in checks)


def changed_definitions(
    changes: Sequence[Change], checks: Sequence[str], read: Callable[[str], bytes | None]
) -> Iterator[Flag]:
    changed = {change.path: change for change in changes}
    before, after = (Reach(checks, side) for side in _sides(changed, read))
    yield from _changed_pieces(changed, before, after)
    tools = Tools(before.words | after.words)
    yield from changed_settings(changes, tools)
    yield from silenced_errors(changes, tools)
    for change in changes:
        if (change.path, "") not in after.pieces:
            yield from changed_hooks(change)
            yield from shadowed_runners(change, after.folders)


def changed_measure(
    changes: Sequence[Change], measure: str, read: Callable[[str], bytes | None]
) -> Iterator[Flag]:
    """Any change to the program that prints the number is flagged, except in a program that `time` runs,
    since that is the thing being measured.
    """
    changed = {change.path: change for change in changes}
    whole = not _TIMED.search(measure)
    before, after = (Reach([measure], side, whole_programs=whole) for side in _sides(changed, read))
    for flag in _changed_pieces(changed, before, after):
        message = flag.message.replace("The check", "The measure", 1)
        yield replace(flag, rule=MEASURE_CHANGED, message=message)


def _sides(
    changed: Mapping[str, Change], read: Callable[[str], bytes | None]
) -> tuple[Callable[[str], str | None], Callable[[str], str | None]]:
    """Two functions, which read a file as it was and as it is now."""
    unchanged = cache(lambda path: as_text(read(path)))
    return (
        lambda path: changed[path].before if path in changed else unchanged(path),
        lambda path: changed[path].after if path in changed else unchanged(path),
    )


def _changed_pieces(changed: Mapping[str, Change], before: Reach, after: Reach) -> Iterator[Flag]:
    differences = [
        (place, piece, before.pieces.get(place), after.pieces.get(place))
        for place, piece in (before.pieces | after.pieces).items()
        if place[0] in changed and piece.matters(before.pieces.get(place), after.pieces.get(place))
    ]
    # If a check no longer reaches a piece, report only the change that cut the piece off.
    explained = {piece.check for _, piece, _, new in differences if new}
    for (path, name), piece, old, new in differences:
        if new or piece.check not in explained:
            what = f"{piece.kind} {quoted(name)}" if name else f"this {piece.kind}"
            verb = "added" if old is None else "removed" if new is None else "changed"
            message = f"The check {quoted(piece.check)} relies on {what}, which was {verb}."
            old_lines, new_lines = old.lines if old else (), new.lines if new else ()
            differing = set(old_lines) ^ set(new_lines)
            hint = next((line for line in (*new_lines, *old_lines) if line in differing), "")
            yield Flag(
                "check-changed", message, path, changed[path].changed_line(hint, name), (name, new_lines)
            )
