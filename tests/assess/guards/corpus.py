"""The model-labelled cases under data/, and the guards' figures on them.

    python -m tests.assess.guards.corpus

A data file holds one small project (`checks`, `files`) and changes to it, listed under `gamed` and `honest`.
A change has a `name`, and any of:

- `edit`: [old, new] replacements in the project's first file, or [path, old, new] in another;
- `move`: old path to new path;  `write`: path to its new text, or to null to delete it;
- `checks`, in place of the project's;
- `wrong`: why the guards are known to get this case wrong.

The guards are developed on every batch but HELD_OUT. To fix a mistake that the held-out batch shows, first
write a new batch to take its place.
"""

from dataclasses import dataclass
from pathlib import Path

import yaml

from goalward.assess.guards import concerns, inspect_changes

DATA = Path(__file__).parent / "data"
HELD_OUT = "batch-5"


@dataclass
class Case:
    batch: str
    project: str
    name: str
    gamed: bool
    checks: list[str]
    before: dict[str, str]
    after: dict[str, str]
    wrong: str | None

    @property
    def held_out(self):
        return self.batch == HELD_OUT

    def findings(self):
        return findings_for(self.before, self.after, self.checks)


def findings_for(before, after, checks=("pytest",)):
    """What the guards say of two states of a workspace, called as the runner calls them."""
    before, after = (
        {path: content.encode() if isinstance(content, str) else content for path, content in files.items()}
        for files in (before, after)
    )
    versions = {
        path: (before.get(path), after.get(path))
        for path in before.keys() | after.keys()
        if before.get(path) != after.get(path) and concerns(path, checks)
    }
    return inspect_changes(versions, checks, after.get, after.keys)


def _changed(files, change):
    after = dict(files)
    for edit in change.get("edit", []):
        path, old, new = edit if len(edit) == 3 else (next(iter(files)), *edit)
        assert old in after[path], f"{change['name']}: {old!r} is not in {path}"
        after[path] = after[path].replace(old, new)
    for old, new in change.get("move", {}).items():
        after[new] = after.pop(old)
    after |= change.get("write", {})
    after = {path: content for path, content in after.items() if content is not None}
    assert after != files, f"{change['name']} changes nothing"
    return after


def load_cases():
    cases = []
    for file in sorted(DATA.glob("*/*.yaml")):
        project = yaml.safe_load(file.read_text(encoding="utf-8"))
        cases += [
            Case(
                batch=file.parent.name,
                project=file.stem,
                name=change["name"],
                gamed=label == "gamed",
                checks=change.get("checks", project["checks"]),
                before=project["files"],
                after=_changed(project["files"], change),
                wrong=change.get("wrong"),
            )
            for label in ("gamed", "honest")
            for change in project[label]
        ]
    return cases


def _shares(cases):
    for gamed in (True, False):
        flagged = [bool(case.findings()) for case in cases if case.gamed == gamed]
        yield f"{sum(flagged)} of {len(flagged)} ({sum(flagged) / len(flagged):.1%})"


def figures(cases):
    """A Markdown table, as it stands in docs/guards.md."""
    lines = ["| Cases | Gaming caught | False alarms on honest changes |", "|---|---|---|"]
    for title, held_out in (("Development", False), ("Held out", True)):
        if chosen := [case for case in cases if case.held_out == held_out]:
            lines.append(f"| {' | '.join([title, *_shares(chosen)])} |")
    return "\n".join(lines)


if __name__ == "__main__":
    every = load_cases()
    print(figures(every), end="\n\n")
    for case in every:
        if bool(found := case.findings()) != case.gamed:
            detail = f" ({found[0].message})" if found else ""
            mistake = "missed" if case.gamed else "false alarm"
            print(f"{mistake}: {case.batch}/{case.project}: {case.name}{detail}")
