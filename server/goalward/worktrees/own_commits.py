"""Telling a goal's own commits from the user's, on a worktree's branch. Blocking.

The branch starts at a commit of the user's, and may have merged more of them. Once the user amends,
resets or rebases, git takes those for the branch's work, and a plain merge would bring them back.
A commit is the user's if their branch has ever held it, as its reflog and the worktree's record tell.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from goalward.workspace.git.as_user import as_user, names, succeeds
from goalward.workspace.git.branch import branches, current_branch
from goalward.workspace.git.checkout import changed, contains
from goalward.workspace.git.command import GitError, lines
from goalward.worktrees.records import Worktree

_MAKES_COMMIT = re.compile(r"commit|cherry-pick|revert|merge .*: Merge made")


class Ahead(Struct, frozen=True):
    """The commits that `tip` has and `target` lacks, oldest first."""

    tip: str
    target: str
    own: list[str]
    dropped: list[str]  # the user's commits, which they have since rewritten or removed


def commits_ahead(worktree: Worktree, tip: str, target: str) -> Ahead:
    checkout = Path(worktree.repository)
    if not (ahead := _commits(checkout, [tip], [target])):
        return Ahead(tip, target, [], [])
    known = _users_commits(worktree)
    known |= _rebased_copies(worktree, ahead, _commits(checkout, known, [target, tip]))
    own = _commits(checkout, [tip], [target, *known]) or _taken_back(worktree, tip, target, known)
    not_own = set(ahead).difference(own)
    return Ahead(tip, target, own, [commit for commit in ahead if commit in not_own])


def unmerged_commits(worktree: Worktree, tip: str) -> Ahead:
    """Compares with the branch that the goal began from, or with the current one if that has
    all the commits.
    """
    checkout, began = Path(worktree.repository), worktree.base_branch
    places = [f"refs/heads/{began}"] * (began in branches(checkout))
    places += ["HEAD"] * succeeds(checkout, "rev-parse", "--verify", "HEAD")
    tip, *targets = as_user(checkout, "rev-parse", tip, *(places or [worktree.base])).split()
    has_all = (target for target in targets if contains(checkout, target, tip))
    return commits_ahead(worktree, tip, next(has_all, targets[0]))


def stand_in(worktree: Worktree, ahead: Ahead, onto: str) -> str:
    """A commit with the files of `onto` that has the dropped commits among its ancestors.

    Git then takes their changes as undone on purpose, so a merge with it carries only the goal's own.
    It must never reach the user's branch.
    """
    top = worktree.top
    newest = set(ahead.dropped).difference(_log(top, ahead.dropped, "%P").split())
    parents = (word for commit in (onto, *sorted(newest)) for word in ("-p", commit))
    message = "The branch to merge into, with its dropped commits undone"
    return as_user(top, "commit-tree", *parents, "-m", message, f"{onto}^{{tree}}")


def lost_changes(worktree: Worktree, ahead: Ahead) -> list[str]:
    """The short ids of the dropped commits, less those that a rebase or a merge has only copied."""
    if not ahead.dropped:
        return []
    options = ("--cherry-pick", "--right-only", "--no-merges", "--reverse")
    found = as_user(Path(worktree.repository), "rev-list", *options, f"{ahead.target}...{ahead.tip}", "--")
    return [commit[:12] for commit in found.split() if commit in ahead.dropped]


def _users_commits(worktree: Worktree) -> set[str]:
    checkout, found = Path(worktree.repository), {worktree.base, *worktree.users_commits}
    for branch in {worktree.base_branch, current_branch(checkout)}:
        moves = _moves(checkout, f"refs/heads/{branch}" if branch else "HEAD")
        # A commit that the user only checked out, perhaps the goal's, did not become theirs.
        found.update(commit for commit, how in moves if not how.startswith("checkout:"))
    return found


def _rebased_copies(worktree: Worktree, ahead: list[str], originals: list[str]) -> set[str]:
    """A rebase in the worktree copies the dropped commits, and puts the copies below the goal's own.

    A copy has its original's author, date and subject, and changes no file that the original left alone.
    """
    checkout, copies = Path(worktree.repository), set[str]()
    if not (originals and any("rebase" in how.partition(":")[0] for _, how in _branch_moves(worktree))):
        return copies

    def identities(commits: list[str]) -> dict[str, str]:
        rows = (row.partition(" ") for row in _log(checkout, commits, "%H %at %ae %s").split("\n") if row)
        return {commit: identity for commit, _, identity in rows}

    def files(commit: str) -> set[str]:
        return set(names(checkout, "diff-tree", "-r", "--root", "--no-commit-id", "--name-only", commit))

    theirs = identities(originals)
    for commit, identity in identities(ahead).items():
        if not any(identity == same and files(commit) <= files(each) for each, same in theirs.items()):
            break
        copies.add(commit)
    return copies


def _taken_back(worktree: Worktree, tip: str, target: str, known: set[str]) -> list[str]:
    """The commits of the last merge, if the user has undone all of it. They are unmerged again."""
    checkout = Path(worktree.repository)
    if not any(commit == tip and _MAKES_COMMIT.match(how) for commit, how in _branch_moves(worktree)):
        return []  # the branch was only moved to a commit of the user's
    gone = known.intersection(_commits(checkout, known, [target]))
    merged = _commits(
        checkout, [tip], [target, *(each for each in gone if not contains(checkout, each, tip))]
    )
    if not merged:
        return []
    before = f"{merged[0]}^"
    return merged if set(changed(checkout, before, tip)).isdisjoint(changed(checkout, before, target)) else []


def _branch_moves(worktree: Worktree) -> list[tuple[str, str]]:
    return _moves(Path(worktree.repository), f"refs/heads/{worktree.branch}")


def _moves(checkout: Path, ref: str) -> list[tuple[str, str]]:
    """From its reflog: each commit that it has been at, and how it got there."""
    with suppress(GitError):  # the branch is gone
        rows = as_user(checkout, "log", "-g", "--no-show-signature", "--format=%H %gs", ref, "--").split("\n")
        return [(commit, how) for commit, _, how in (row.partition(" ") for row in rows if row)]
    return []


def _commits(checkout: Path, tips: Iterable[str], hidden: Iterable[str]) -> list[str]:
    revisions = lines([*tips, *(f"^{commit}" for commit in hidden)])
    options = ("--ignore-missing", "--topo-order", "--reverse", "--stdin")
    return as_user(checkout, "rev-list", *options, stdin=revisions).split()


def _log(checkout: Path, commits: list[str], pattern: str) -> str:
    options = ("--no-walk=unsorted", "--no-show-signature", f"--format={pattern}", "--stdin")
    return as_user(checkout, "log", *options, stdin=lines(commits)) if commits else ""
