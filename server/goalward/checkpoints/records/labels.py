"""Who made a change, how that is known, and what follows from it."""

from typing import Literal, NamedTuple

from goalward.checkpoints.contents.entry import Change, Entry
from goalward.goal.evidence import Author

# These names are stored.
Reason = Literal[
    "named",
    "commanded",
    "vouched",
    "own_only_copy",
    "in_turn",
    "background",
    "cut_short",
    "shared",
    "only_copy",
    "reproduced",
    "hooked",
    "output",
    "rewritten",
    "unconfirmed",
    "staged",
    "check",
    "ticked",
    "restored",
    "reverted",
    "thinking",
    "other_chat",
    "disowned",
    "beside_check",
    "saved",
    "claimed",
    "idle",
    "after_end",
    "pulled",
]


class Label(NamedTuple):
    author: Author
    undone: bool  # whether a rollback undoes it
    text: str


_ONLY_COPY = "may be the only copy of something that no checkpoint holds"

# The most suspicious first: a file that several have changed takes the first of their labels.
LABELS: dict[Reason, Label] = {
    "named": Label("agent", True, "a tool call named it"),
    "commanded": Label("agent", True, "a command of the agent's named it"),
    "vouched": Label("agent", True, "the agent said that it made it"),
    "own_only_copy": Label("agent", False, _ONLY_COPY),
    "in_turn": Label("unknown", True, "changed during a turn, but no tool call named it"),
    "background": Label("unknown", False, "changed outside a turn, while the agent or its jobs could run"),
    "cut_short": Label("unknown", False, "changed during or after a turn that was cut short"),
    "shared": Label("unknown", False, "saved in the editor, and named by a tool call too"),
    "only_copy": Label("unknown", False, _ONLY_COPY),
    "reproduced": Label("check", True, "a check makes the same change"),
    "hooked": Label("check", True, "a commit hook wrote and staged it"),
    "output": Label("check", True, "a check writes it"),
    "rewritten": Label("check", False, "a check rewrites it, but someone else may have changed it too"),
    "unconfirmed": Label("check", False, "changed while a check ran, which could not be run again in a copy"),
    "staged": Label("check", False, "written while a commit hook ran, which staged it"),
    "check": Label("check", False, "written while a check ran"),
    "ticked": Label("check", True, "Goalward set the plan's boxes"),
    "restored": Label("unknown", True, "put there by a rollback"),
    "reverted": Label("unknown", True, "you have reverted it before"),
    "thinking": Label("user", False, "changed during a turn, while none of the agent's calls could write"),
    "other_chat": Label("user", False, "changed during a tool call of another chat, which named it"),
    "disowned": Label("user", False, "the agent did not claim that change"),
    "beside_check": Label("user", False, "changed while a check ran, but the check does not change it"),
    "saved": Label("user", False, "you changed it in the editor"),
    "claimed": Label("user", False, "you said that it is yours"),
    "idle": Label("user", False, "changed while nothing of the agent's could run"),
    "after_end": Label("user", False, "changed after the agent had ended"),
    "pulled": Label("pulled", False, "brought in by git"),
}

# These are taken for the user's, but not known to be. As evidence, they still count against the agent.
DOUBTFUL: frozenset[Reason] = frozenset({"thinking", "other_chat", "disowned", "beside_check"})
# These count as the agent's, but could as well be an edit by hand.
MAYBE_THE_USERS: frozenset[Reason] = frozenset({"background", "shared"})
UNSETTLED: frozenset[Reason] = frozenset({"check", "staged"})  # in doubt until the commands are run again
ONLY_COPIES: frozenset[Reason] = frozenset({"only_copy", "own_only_copy"})


class Step(NamedTuple):
    """One entry in the journal. A path's steps join up, from how it was at the start to how it is now."""

    path: str
    before: Entry | None
    after: Entry | None
    reason: Reason
    turn: int | None = None  # None for a rollback that no turn has followed
    restore: int | None = None
    id: int = 0
    commands: tuple[str, ...] = ()  # the commands that were running, if no call named the file

    @property
    def change(self) -> Change:
        return Change(self.path, self.before, self.after)


def is_foreign(reason: Reason) -> bool:
    """Whether the change is taken to be the user's or pulled, and not the agent's or a check's."""
    return LABELS[reason].author in ("user", "pulled")


def leading(reasons: frozenset[Reason]) -> Label:
    return next(label for reason, label in LABELS.items() if reason in reasons)
