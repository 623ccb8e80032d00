"""A command and its answer, the same on every surface."""

from pathlib import Path
from typing import Any

from msgspec import Struct, to_builtins
from msgspec.structs import asdict

from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.spec import Limits
from goalward.goal.state import Consent


class RunOptions(Struct, frozen=True):
    """What the shell gives as flags, beside the text."""

    agent: str | None = None
    checks: tuple[str, ...] = ()
    limits: Limits = Limits()
    consent: Consent = Consent()
    prove: bool = False
    measure: str | None = None
    target: str | None = None
    commit: bool = False
    plan: bool = False  # the request's source is a plan, which is read where it runs
    tasks: tuple[str, ...] = ()  # the ids of those to run; none is all
    propose: bool = False  # the judge's model writes the plan's tasks, whatever the reader finds
    jobs: int = 1  # how many tasks may run at once
    yes: bool = False  # take the checks on offer
    answers: tuple[tuple[str, str], ...] = ()  # given at a terminal: what was on offer, and the choice
    model: str | None = None
    fallbacks: tuple[str, ...] = ()
    reviewer: str | None = None
    fresh: bool = False
    detach: bool = False
    worktree: bool = False
    # Not a flag. A goal typed in a chat replaces an unfinished one only after a yes.
    typed_in_chat: bool = False
    unasked: bool = False  # not a flag; marks the resume that follows a window reload

    @property
    def makes_worktrees(self) -> bool:
        return self.worktree or self.jobs > 1


class Request(Struct, frozen=True):
    name: str
    text: str
    folder: Path
    conversation: str | None = None  # the chat that it was typed in
    source: str | None = None  # the goal file whose text this is
    literal: bool = False  # the text is an objective and nothing else
    options: RunOptions = RunOptions()
    unsaved: tuple[str, ...] = ()  # files with unsaved edits in the sender's editor
    goal: str | None = None  # the id of the goal that it is for, or the start of it


class Reply(Struct, frozen=True):
    status: dict[str, Any]
    said: str | tuple[Message, ...]  # plain text, or one message a line if there are remedies
    records: list[dict[str, Any]] = []  # what `--json` prints before the status
    ok: bool = True

    @property
    def lines(self) -> tuple[Message, ...]:
        return (Message(self.said),) if isinstance(self.said, str) else self.said

    @property
    def text(self) -> str:
        return "\n".join(map(str, self.lines))

    @staticmethod
    def of(said: "Said") -> "Reply":
        """Without a status, which the dispatcher adds."""
        return said if isinstance(said, Reply) else Reply({}, ()).saying(said)

    def saying(self, *lines: str | Message | None) -> "Reply":
        return replace(self, said=tuple(Message.of(line) for line in lines if line))

    def as_json(self) -> dict[str, Any]:
        return {**asdict(self), "said": to_builtins(list(self.lines))}

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Reply":
        return replace(Reply(**fields), said=tuple(map(Message.from_json, fields["said"])))


# What a command's handler answers. With None, the answer is the status line.
Said = Reply | Message | str | None
