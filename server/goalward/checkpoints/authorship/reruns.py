"""Whether a check made the changes that appeared while it ran: it must make them again in a copy."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import takewhile

from msgspec import Struct

from goalward.checkpoints.contents.entry import Entry, blob_id
from goalward.checkpoints.records.labels import LABELS, Reason, Step

HOOKS = ("git commit",)  # stands in for the commands when a commit's hooks ran


class Rerun(Struct, frozen=True):
    """What to run again: the commands of `last`, on the tree after it, with each path as
    before its `steps`.
    """

    last: Step
    steps: Mapping[str, Sequence[Step]]
    created: Collection[str]  # the paths that did not exist until a check ran
    edited: Collection[str]  # the paths that anyone but a check has changed
    generated: Collection[str]  # the paths that are no report or log

    @property
    def starts(self) -> dict[str, Entry | None]:
        return {path: steps[0].before for path, steps in self.steps.items()}

    def verdict(self, path: str, contents: Sequence[bytes | None], *, passed: bool) -> Reason | None:
        """The label for a path, from its contents in the copy at first and after each command.

        None if the change belongs to an earlier run.
        """
        verdict = self._verdict(path, contents, passed=passed)
        if self.steps[path][-1].reason != "staged":
            return verdict
        # A file that a hook stages belongs in the commit, even if it holds a timestamp or the hook fails in a
        # copy.
        is_alone = verdict in ("output", "rewritten") and path not in self.edited
        is_likely = verdict == "unconfirmed" and path in self.generated
        return "hooked" if verdict == "reproduced" or is_alone or is_likely else verdict

    def _verdict(self, path: str, contents: Sequence[bytes | None], *, passed: bool) -> Reason | None:
        steps = self.steps[path]
        made = {None if each is None else blob_id(each) for each in contents if each != contents[0]}
        if (steps[-1].after and steps[-1].after.oid) in made:
            return "reproduced"
        if made:
            # A time or a process id differs from run to run, but seldom in its length.
            same_size = steps[-1].after is not None and len(contents[-1] or b"") == steps[-1].after.size
            return "output" if path in self.created or same_size else "rewritten"
        if steps[-1].turn != self.last.turn:
            return None
        return "beside_check" if passed else "unconfirmed"


def next_rerun(
    log: Sequence[Step], is_open: Callable[[Step], bool], belongs: Callable[[Step], bool]
) -> Rerun | None:
    """The rerun for the latest unsettled step. It also covers unsettled files from earlier runs."""
    files = [step for step in log if step.change.concerns_a_file]
    last = next(filter(is_open, reversed(files)), None)
    if last is None:
        return None
    chains: dict[str, list[Step]] = {}
    for step in files:
        if step.id <= last.id:
            chains.setdefault(step.path, []).append(step)

    def is_covered(step: Step) -> bool:
        return is_open(step) and (step.commands == HOOKS) == (last.commands == HOOKS)

    runs = {path: list(takewhile(is_covered, reversed(chain)))[::-1] for path, chain in chains.items()}
    runs = {path: steps for path, steps in runs.items() if steps}
    edited = {step.path for step in files if LABELS[step.reason].author != "check"}
    created = {path for path in runs.keys() - edited if chains[path][0].before is None}
    return Rerun(last, runs, created, edited, {path for path, steps in runs.items() if belongs(steps[-1])})
