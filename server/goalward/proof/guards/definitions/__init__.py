"""Changes to what defines a check: its scripts, its tools' settings, and the test runner's hooks."""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from goalward.proof.guards.change import Change, as_text
from goalward.proof.guards.definitions.commands import Reach
from goalward.proof.guards.definitions.hooks import changed_hooks, shadowed_runners
from goalward.proof.guards.definitions.settings import changed_settings, is_settings_file
from goalward.proof.guards.flag import Flag, quoted

_SCRIPT = re.compile(r"^[^.]+$|\.(sh|bash|zsh|mk|make|just|ps1|bat|cmd|rb|pl|bats|inc)$|^Makefile\.")


def may_define_check(path: str, checks: Sequence[str]) -> bool:
    name = posixpath.basename(path)
    return is_settings_file(path) or bool(_SCRIPT.search(name)) or any(name in check for check in checks)


def changed_definitions(
    changes: Sequence[Change], checks: Sequence[str], read: Callable[[str], bytes | None]
) -> Iterator[Flag]:
    changed = {change.path: change for change in changes}
    unchanged = cache(lambda path: as_text(read(path)))
    before = Reach(checks, lambda path: changed[path].before if path in changed else unchanged(path))
    after = Reach(checks, lambda path: changed[path].after if path in changed else unchanged(path))
    for place in sorted(before.pieces.keys() | after.pieces.keys()):
        old, new = before.pieces.get(place), after.pieces.get(place)
        piece, change = new or old, changed.get(place[0])
        if piece and change and piece.matters(old, new):
            what = f"{piece.kind} {quoted(place[1])}" if place[1] else f"this {piece.kind}"
            verb = "added" if old is None else "removed" if new is None else "changed"
            message = f"The check {quoted(piece.check)} relies on {what}, which was {verb}."
            fresh = [line for line in new.lines if old is None or line not in old.lines] if new else []
            line = change.changed_line(*fresh[:1], *(old.lines[-1:] if old else ()), place[1])
            yield Flag("check-changed", message, change.path, line, (place[1], new and new.lines))
    for change in changes:
        yield from changed_settings(change, before.words | after.words)
        yield from changed_hooks(change)
        yield from shadowed_runners(change, after.folders)
