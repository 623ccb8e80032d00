"""Reading the words after a command's name. Each reader raises GoalwardError if they do not fit."""

import re
import shlex
from typing import Literal

from msgspec import Struct

from goalward.goal.errors import GoalwardError
from goalward.goal.quantities import parse_duration
from goalward.goal.spec import Limits
from goalward.goal.state import CHOICES

_NUMBER = re.compile(r"[0-9]{1,9}")
_GOAL = re.compile(r"(?<!\S)--goal[=\s]\s*([^\s-]\S*)\s*")
_JOBS = re.compile(r"(?<!\S)--jobs[=\s]\s*(\d{1,9})(?!\S)")
_TASK = re.compile(r"(?<!\S)--task[=\s]\s*([^\s-]\S*)")
_PLAN_FILE = re.compile(r""""([^"]+)"|'([^']+)'|(\S+\.(?:md|markdown|jsonl?|ya?ml|txt))""", re.I)
_NAMED = re.compile(
    r"""(?<!\S)--(agent|model|fallback|reviewer)[=\s]\s*(?:"([^"]+)"|'([^']+)'|([^\s"'-]\S*))"""
)


class UsageError(GoalwardError):
    """The words do not fit the command, whose usage is the best message."""


class WaitArguments(Struct, frozen=True):
    pid: int | None = None
    reason: str = ""
    seconds: float | None = None
    command: str | None = None


class DiffArguments(Struct, frozen=True):
    turn: int | None
    task: str | None
    everyone: bool  # the user's and pulled changes too
    stat: bool


class RollbackArguments(Struct, frozen=True):
    target: int | Literal["undo"]
    keep: tuple[str, ...]
    dry_run: bool
    confirmed: bool
    before: bool = False  # the target turn's start, not its end


class ResumeArguments(Struct, frozen=True):
    limits: Limits
    fresh: bool
    agent: str | None
    model: str | None
    fallbacks: tuple[str, ...] = ()
    reviewer: str | None = None


class PlanArguments(Struct, frozen=True):
    file: str
    tasks: tuple[str, ...]
    commit: bool
    jobs: int | None
    propose: bool


def plan(text: str) -> PlanArguments:
    """The argument must look like a file's name, so that "/goal plan the migration" stays a goal."""
    rest, commit = re.subn(r"(?<!\S)--commit(?!\S)", "", _JOBS.sub("", _TASK.sub("", text)))
    rest, propose = re.subn(r"(?<!\S)--propose(?!\S)", "", rest)
    found = _PLAN_FILE.fullmatch(rest.strip())
    if found is None:
        raise UsageError
    jobs = next(map(int, reversed(_JOBS.findall(text))), None)
    return PlanArguments(
        found[found.lastindex or 0], tuple(_TASK.findall(text)), commit > 0, jobs, propose > 0
    )


def nothing(text: str) -> None:
    if text.strip():
        raise UsageError


def any_text(text: str) -> str:
    return text.strip()


def resume(text: str) -> ResumeArguments:
    from goalward.goal.syntax import parse_limits

    given = [(found[1], found[2] or found[3] or found[4]) for found in _NAMED.finditer(text)]
    named, fallbacks = dict(given), tuple(value for flag, value in given if flag == "fallback")
    rest, fresh = re.subn(r"(?<!\S)--fresh(?!\S)", "", _NAMED.sub("", text))
    if re.search(r"--(agent|model|fallback|reviewer)\b", rest):
        raise UsageError
    return ResumeArguments(
        parse_limits(rest),
        fresh > 0,
        named.get("agent"),
        named.get("model"),
        fallbacks,
        named.get("reviewer"),
    )


def named_goal(text: str, *, anywhere: bool) -> tuple[str | None, str]:
    """The id after `--goal`, and the other words. In free text it counts only at the start."""
    found = _GOAL.search(text) if anywhere else _GOAL.match(text.lstrip())
    return (found[1], found.string[: found.start()] + found.string[found.end() :]) if found else (None, text)


def clear(text: str) -> tuple[bool, bool]:
    """Whether to purge, and whether to remove the worktree."""
    words = text.lower().split()
    if set(words) - {"--purge", "--remove-worktree"}:
        raise UsageError
    return "--purge" in words, "--remove-worktree" in words


def merge(text: str) -> tuple[str | None, bool]:
    """The goal's id, and whether it need not be done."""
    words = text.lower().split()
    named = [word for word in words if word != "--anyway"]
    if len(named) > 1 or not all(re.fullmatch("[0-9a-f]+", word) for word in named):
        raise UsageError
    return next(iter(named), None), "--anyway" in words


def revoke(text: str) -> bool:
    return _switch(text, "--revoke")


def _switch(text: str, flag: str) -> bool:
    if text.strip().lower() not in ("", flag):
        raise UsageError
    return bool(text.strip())


def turn(text: str) -> int | None:
    if text.strip() and not _NUMBER.fullmatch(text.strip()):
        raise UsageError
    return int(text) if text.strip() else None


def diff(text: str) -> DiffArguments:
    words = text.split()
    number, task = turn_or_task(" ".join(word for word in words if word not in ("--all", "--stat")))
    return DiffArguments(number, task, "--all" in words, "--stat" in words)


def turn_or_task(text: str) -> tuple[int | None, str | None]:
    """A bare id needs a digit, so that "/goal log errors" stays a goal."""
    named = [*_TASK.findall(text), *_TASK.sub("", text).split()]
    if not named or _NUMBER.fullmatch(text.strip()):
        return turn(text), None
    if len(named) > 1 or not (_TASK.search(text) or re.fullmatch(r"(?!-)\S*\d\S*", named[0])):
        raise UsageError
    return None, named[0]


def rollback(text: str) -> RollbackArguments:
    try:
        words = iter(shlex.split(text))
    except ValueError:
        raise UsageError from None
    flags, keep, rest = set(), [], []
    for word in words:
        flag, _, value = word.partition("=")
        if flag == "--keep":
            keep.append((value or next(words, "")).removeprefix("./").rstrip("/"))
        elif flag == "--before":
            flags.add(flag)
            rest.append(value or next(words, "?"))
        elif word in ("--dry-run", "--yes"):
            flags.add(word)
        else:
            rest.append(word.lower())
    if not all(keep):
        raise UsageError
    target: int | Literal["undo"] = "undo" if rest == ["undo"] else turn(" ".join(rest)) or 0
    if "--before" in flags and target in (0, "undo"):
        raise GoalwardError("--before takes the number of a turn, from 1.")
    return RollbackArguments(target, tuple(keep), "--dry-run" in flags, "--yes" in flags, "--before" in flags)


def answer(text: str) -> tuple[str, str | None]:
    words = text.split(maxsplit=1)
    if not words:
        raise UsageError
    if len(words) == 2 and words[0].lower() in CHOICES["finding"] and _is_path(words[1]):
        return words[0].lower(), words[1].strip().strip("\"'`")
    words = text.lower().split()
    if len(words) > 2:
        raise UsageError
    words[0] = {"y": "yes", "n": "no"}.get(words[0], words[0])
    if words[0] not in (known := dict.fromkeys(name for choices in CHOICES.values() for name in choices)):
        raise GoalwardError(f"`{words[0]}` is not a choice. Each question takes some of: {', '.join(known)}.")
    if len(words) == 2 and not re.fullmatch(r"q?[0-9]+|all", words[1]):
        raise UsageError
    named = words[1] if len(words) == 2 else None
    return words[0], f"q{named}" if named and named.isdigit() else named


def _is_path(text: str) -> bool:
    """Several words count as a path only if they look like one, since in a chat they may be a goal."""
    if re.fullmatch(r"q?[0-9]+|all", text.strip(), re.IGNORECASE):
        return False
    return len(text.split()) == 1 or bool(re.fullmatch(r"\S*/.*\.\w+|([\"'`]).*\1", text.strip()))


def wait(text: str) -> WaitArguments:
    match = re.fullmatch(r"(--for|--until|[0-9]{1,9})(?:[=\s]\s*(.*))?", text.strip(), re.DOTALL)
    if match is None or (match[1].startswith("--") and not match[2]):
        raise UsageError
    if match[1] == "--for":
        return WaitArguments(seconds=parse_duration(match[2]))
    if match[1] == "--until":
        quoted = re.fullmatch(r'"([^"]+)"|\'([^\']+)\'|`([^`]+)`', match[2])
        return WaitArguments(command=quoted[quoted.lastindex or 0] if quoted else match[2])
    return WaitArguments(pid=int(match[1]), reason=match[2] or "")


def subgoal(text: str) -> tuple[Literal["list", "clear", "remove", "add"], str]:
    words = text.lower().split()
    if words in (["remove"], ["add"], ["help"]):
        raise UsageError
    if len(words) == 2 and words[0] in ("remove", "rm", "delete") and re.fullmatch(r"-?[0-9]{1,9}", words[1]):
        return "remove", words[1]
    if lists_subgoals(text):
        return "list", ""
    return ("clear", "") if words == ["clear"] else ("add", text.strip())


def lists_subgoals(text: str) -> bool:
    return text.lower().split() in ([], ["list"], ["ls"], ["show"], ["status"], ["--list"], ["list", "all"])
