"""A command and its answer, the same on every surface."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from goalward.goal.spec import Limits
from goalward.goal.state import Consent


@dataclass(frozen=True)
class RunOptions:
    """What the shell gives as flags, beside the text."""

    agent: str | None = None
    checks: tuple[str, ...] = ()
    limits: Limits = Limits()
    consent: Consent = Consent()
    prove: bool = False
    commit: bool = False
    plan: bool = False  # the request's source is a plan, which is read where it runs
    tasks: tuple[str, ...] = ()  # the ids of those to run; none is all
    yes: bool = False  # take the checks on offer
    answers: tuple[tuple[str, str], ...] = ()  # given at a terminal: what was on offer, and the choice
    model: str | None = None
    fresh: bool = False
    detach: bool = False
    worktree: bool = False
    unasked: bool = False  # no flag: it marks the resume that follows a window reload


@dataclass(frozen=True)
class Request:
    name: str
    text: str
    folder: Path
    conversation: str | None = None  # the chat that it was typed in
    source: str | None = None  # the goal file whose text this is
    literal: bool = False  # the text is an objective and nothing else
    options: RunOptions = RunOptions()
    unsaved: tuple[str, ...] = ()  # files with unsaved edits in the sender's editor
    goal: str | None = None  # the id of the goal that it is for, or the start of it


@dataclass(frozen=True)
class Reply:
    status: dict[str, Any]
    text: str
    records: list[dict[str, Any]] = field(default_factory=list)  # what `--json` prints before the status
    ok: bool = True
