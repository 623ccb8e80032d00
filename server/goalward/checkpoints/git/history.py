"""How a repository's HEAD moved during a period, and which of that was not the agent's own work."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from goalward.checkpoints.records.journal import Journal
from goalward.workspace.git.branch import current_branch
from goalward.workspace.git.command import GitError, git, lines
from goalward.workspace.git.repository import Repository, read_text

_MOST_OWN = 1000
_LOG_TAIL = 256 * 1024
_COMMIT_ID = re.compile("[0-9a-f]{40,64}")
_LOG_LINE = re.compile(r"(\w+) (\w+) .*?> (\d+) [-+]\d+\t?(.*)")
_MAKES_COMMIT = re.compile(
    r"(?:commit|cherry-pick|revert|am)\b"
    r"|(?:pull|rebase)\b.*\((?:pick|reword|edit|squash|fixup|continue|merge)\):"
    r"|(?:pull|merge)\b.*: Merge made by"
)


class Position(NamedTuple):
    heads: list[str]  # HEAD, then whatever an unfinished merge is bringing in
    branch: str | None
    last_log_line: str
    time: int


UNBORN = Position([], None, "", 0)


class IncomingCommits(NamedTuple):
    """The workspace received the difference between two commits."""

    old: str | None  # None: from nothing
    new: str
    by_switch: bool


class _Move(NamedTuple):
    old: str
    new: str
    message: str


def position(folder: Path) -> Position | None:
    repository = Repository.around(folder)
    if repository is None:
        return None
    heads = [*_head_commit(repository, folder), *read_text(repository.git_dir / "MERGE_HEAD").split()]
    last_line = "".join(_log(repository.git_dir / "logs/HEAD")[-1:])
    return Position(heads, current_branch(folder), last_line, int(time.time()))


def incoming_commits(journal: Journal, folder: Path, start: Position) -> list[IncomingCommits]:
    """In order. Also records the commits made since `start` as the agent's own."""
    repository, end = Repository.around(folder), position(folder)
    if repository is None or end is None:
        return []
    moves = _moves_since(repository, start) if end.last_log_line != start.last_log_line else []
    journal.add_own_commits(move.new for move in moves if _MAKES_COMMIT.match(move.message))
    if not end.heads or (end.heads == start.heads and end.branch == start.branch):
        return []
    try:
        journal.add_own_commits(_made_here(journal, repository, folder, start, end))
        switch = _switch(start, end, moves)
        if switch is None:
            return _merged(journal, folder, start.heads, end.heads)
        if (landing := _below_own_commits(journal, folder, switch.new)) is None:
            return []
        switch = switch._replace(new=landing)
        before = _merged(journal, folder, start.heads, [switch.old]) if switch.old else []
        return [*before, switch, *_merged(journal, folder, [switch.new], end.heads)]
    except GitError:  # history was rewritten and pruned, or the repository replaced
        return []


def known_commits(folder: Path) -> dict[str, Any]:
    """What a repository holds when a goal starts. None of it can be the agent's."""
    tips: list[str] = []
    remotes = {"origin"}
    with suppress(GitError):
        listing = os.fsdecode(git(folder, "for-each-ref", "--format=%(objectname) %(refname)"))
        tips = _COMMIT_ID.findall(listing)
        remotes.update(re.findall(r" refs/remotes/([^/]+)/", listing))
    head = next(iter((position(folder) or UNBORN).heads), None)
    return {"tips": sorted(set(tips)), "remotes": sorted(remotes), "time": int(time.time()), "head": head}


def _made_here(
    journal: Journal, repository: Repository, folder: Path, start: Position, end: Position
) -> set[str]:
    """The new commits that came from no remote, or went there from here: another worktree's, for example."""
    known = journal.get("known_commits")
    old = [*start.heads, *known["tips"]]

    def dates(tips: list[str], hidden: list[str], *options: str) -> dict[str, int]:
        revisions = lines([*tips, *(f"^{commit}" for commit in hidden if commit.strip("0"))])
        listing = git(
            folder, "rev-list", "--ignore-missing", "--timestamp", "--stdin", *options, stdin=revisions
        )
        return {commit: int(date) for date, commit in map(str.split, listing.decode().splitlines())}

    # Pulling from a URL updates no remote branch, so only their dates show that those commits are not the
    # agent's.
    fetched = _COMMIT_ID.findall(read_text(repository.git_dir / "FETCH_HEAD"))
    older = {commit for commit, date in dates(fetched, old).items() if date < known["time"]}
    # A remote that was added since may be the agent's own clone.
    remotes = [f"--remotes={name}" for name in known.get("remotes", ["*"])]
    own = dates(end.heads, old, "--not", *remotes).keys() - older
    for push in _pushes(repository, known["time"]):
        own |= dates([push.new], [push.old, *old]).keys()
    return own


def _pushes(repository: Repository, since: int) -> list[_Move]:
    logs = (file for file in repository.common_dir.glob("logs/refs/remotes/**/*") if file.is_file())
    recent = (file for file in logs if file.stat().st_mtime >= since)
    entries = filter(None, (_LOG_LINE.match(line) for file in recent for line in _log(file)))
    pushes = (entry for entry in entries if entry[4] == "update by push" and int(entry[3]) >= since)
    return [_Move(entry[1], entry[2], entry[4]) for entry in pushes]


def _below_own_commits(journal: Journal, folder: Path, head: str) -> str | None:
    line = git(folder, "rev-list", "--first-parent", f"--max-count={_MOST_OWN}", head).decode().split()
    return next((commit for commit in line if not journal.is_own_commit(commit)), None)


def _head_commit(repository: Repository, folder: Path) -> list[str]:
    """Empty before the first commit. A branch is usually a file of its own, which saves starting git."""
    head = read_text(repository.git_dir / "HEAD").strip()
    if head.startswith("ref: "):
        head = read_text(repository.common_dir / head.removeprefix("ref: ")).strip()
    if _COMMIT_ID.fullmatch(head):
        return [head]
    with suppress(GitError):
        return git(folder, "rev-parse", "--quiet", "--verify", "HEAD").decode().split()
    return []


def _switch(start: Position, end: Position, moves: list[_Move]) -> IncomingCommits | None:
    if end.branch == start.branch:
        return None
    if not moves:
        return IncomingCommits(start.heads[0] if start.heads else None, end.heads[0], by_switch=True)
    checkouts = [move for move in moves if move.message.startswith("checkout: ") and move.old != move.new]
    if not checkouts:
        return None
    return IncomingCommits(
        checkouts[0].old if checkouts[0].old.strip("0") else None, checkouts[-1].new, by_switch=True
    )


def _merged(journal: Journal, folder: Path, known: list[str], heads: list[str]) -> list[IncomingCommits]:
    revisions = lines([*heads, *(f"^{head}" for head in known)])
    listing = git(folder, "rev-list", "--topo-order", "--parents", "--stdin", stdin=revisions)
    tips, own, behind_a_tip = [], [], set()
    for line in listing.decode().splitlines():
        commit, *parents = line.split()
        if journal.is_own_commit(commit):
            if commit in behind_a_tip:  # pushed, and pulled again under someone else's commit
                own.append(commit)
            else:
                continue
        elif commit not in behind_a_tip:
            tips.append(commit)
        behind_a_tip.update(parents)
    found = []
    had = [*known, *own[:100]]
    for tip in reversed(tips):
        base = None
        with suppress(GitError):  # unrelated histories
            base = git(folder, "merge-base", tip, *had).decode().strip()
        found.append(IncomingCommits(base, tip, by_switch=False))
        had.append(tip)
    return found


def _moves_since(repository: Repository, start: Position) -> list[_Move]:
    moves = []
    for line in reversed(_log(repository.git_dir / "logs/HEAD")):
        entry = _LOG_LINE.match(line)
        if entry is None or line == start.last_log_line:
            break
        moves.append((int(entry[3]), _Move(entry[1], entry[2], entry[4])))
    else:
        if start.last_log_line:  # `git gc` has expired that line, so go by the time instead
            moves = [(when, move) for when, move in moves if when >= start.time]
    return [move for _, move in reversed(moves)]


def _log(reflog: Path) -> list[str]:
    """The whole lines at the end of a reflog."""
    try:
        with reflog.open("rb") as file:
            start = file.seek(max(0, file.seek(0, os.SEEK_END) - _LOG_TAIL))
            return file.read().decode(errors="replace").split("\n")[bool(start) : -1]
    except OSError:
        return []
