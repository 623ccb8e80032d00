"""Picking the user's lines out of a file that the agent may have changed too."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple

from goalward.checkpoints.contents.entry import Change, Entry
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.records.labels import LABELS, Reason, Step

# `shared` is a save that may have been the agent's. `unsaved` lines reach the disk only if the agent saves.
EditKind = Literal["saved", "shared", "unsaved"]


class UserEdit(NamedTuple):
    kind: EditKind
    base: Entry | None  # what the editor had read; None where that is not known
    text: Entry


def split(objects: Objects, change: Change, edits: Sequence[UserEdit], others: Reason) -> list[Step]:
    """The change as a series of steps. `others` is the reason for what the editor did not report."""
    saved = {edit.base for edit in edits if edit.kind == "saved"}
    latest = {edit.base: edit for edit in edits if edit.kind == "unsaved" and edit.base not in saved}
    steps, now = [], change.before
    for edit in edits:
        if edit.kind == "unsaved" and not (
            latest.get(edit.base) is edit and _reached(objects, edit, change.after)
        ):
            continue
        if edit.base and now:
            steps.append(Step(change.path, now, now := _with_content(now, edit.base), others))
        doubtful = edit.kind == "shared" or (edit.base is None and LABELS[others].author == "agent")
        text = _with_content(now or change.after or edit.text, edit.text)
        steps.append(Step(change.path, now, now := text, "shared" if doubtful else "saved"))
    steps.append(Step(change.path, now, change.after, others))
    return [step for step in steps if step.before != step.after]


def _with_content(entry: Entry, content: Entry) -> Entry:
    """An editor reports text, and leaves the permissions alone."""
    return content if entry.is_folder or entry.is_link else content._replace(mode=entry.mode)


def _reached(objects: Objects, edit: UserEdit, file: Entry | None) -> bool:
    """Whether any of the unsaved lines, or of their deletions, are in the file now."""
    if not (edit.base and file and file.stored and file.oid):
        return False
    blobs = objects.read([edit.base.oid, edit.text.oid, file.oid])
    base, typed, now = (Counter(blobs[each.oid].splitlines()) for each in (edit.base, edit.text, file))
    if added := typed - base:
        return any(line.strip() for line in added & (now - base))
    return bool((base - typed) & (base - now))
