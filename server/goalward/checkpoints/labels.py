"""Who made a change, how that is known, and what follows from it."""

from typing import Literal, NamedTuple

from goalward.checkpoints.entry import Change, Entry
from goalward.goal.evidence import Author

# These names are stored.
Reason = Literal[
    "named",
    "commanded",
    "in_turn",
    "background",
    "cut_short",
    "shared",
    "only_copy",
    "check",
    "ticked",
    "restored",
    "reverted",
    "saved",
    "claimed",
    "idle",
    "after_end",
    "pulled",
]


class Label(NamedTuple):
    author: Author
    undone: bool  # by a rollback
    text: str


# The most suspicious first: a file that several have changed takes the first of their labels.
LABELS: dict[Reason, Label] = {
    "named": Label("agent", True, "a tool call named it"),
    "commanded": Label("agent", True, "a command of the agent's named it"),
    "in_turn": Label("unknown", True, "changed during a turn, but no tool call named it"),
    "background": Label("unknown", False, "changed outside a turn, while the agent or its jobs could run"),
    "cut_short": Label("unknown", False, "changed during or after a turn that was cut short"),
    "shared": Label("unknown", False, "saved in the editor, and named by a tool call too"),
    "only_copy": Label("unknown", False, "may be the only copy of something that no checkpoint holds"),
    "check": Label("check", True, "written while a check ran"),
    "ticked": Label("check", True, "Goalward set the plan's boxes"),
    "restored": Label("unknown", True, "put there by a rollback"),
    "reverted": Label("unknown", True, "you have reverted it before"),
    "saved": Label("user", False, "you changed it in the editor"),
    "claimed": Label("user", False, "you said that it is yours"),
    "idle": Label("user", False, "changed while nothing of the agent's could run"),
    "after_end": Label("user", False, "changed after the agent had ended"),
    "pulled": Label("pulled", False, "brought in by git"),
}


class Step(NamedTuple):
    """One entry in the log. A path's steps join up, from how it was at the start to how it is now."""

    path: str
    before: Entry | None
    after: Entry | None
    reason: Reason
    turn: int | None = None  # None for a rollback that no turn has followed
    restore: int | None = None
    id: int = 0

    @property
    def change(self) -> Change:
        return Change(self.path, self.before, self.after)


def is_foreign(reason: Reason) -> bool:
    """Whether it is known not to be the work of the agent or of a check."""
    return LABELS[reason].author in ("user", "pulled")


def leading(reasons: frozenset[Reason]) -> Label:
    return next(label for reason, label in LABELS.items() if reason in reasons)
