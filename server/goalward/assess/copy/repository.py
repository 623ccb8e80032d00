"""Making a copy a git repository of its own. It borrows the user's objects, and has no remote and no hook."""

from contextlib import suppress
from pathlib import Path

from goalward.workspace.git.command import GitError, git
from goalward.workspace.git.repository import Repository, read_text

_CONFIG = """\
[core]
repositoryformatversion = 1
[extensions]
objectformat = {}
[user]
name = Goalward
email = copy@goalward.invalid
[gc]
auto = 0
[maintenance]
auto = false
"""


def make_repository(top: Path, original: Repository | None) -> None:
    """With the original's HEAD, branches, tags and index, which version numbers and linters ask git for."""
    git_dir = top / ".git"
    for folder in ("objects/info", "refs", "info"):
        (git_dir / folder).mkdir(parents=True)
    _write(git_dir, {"HEAD": "ref: refs/heads/main\n", "config": _CONFIG.format("sha1")})
    if original:
        with suppress(GitError):  # it has no commit yet, or git refuses it
            _follow(git_dir, original)


def _follow(git_dir: Path, original: Repository) -> None:
    asked = ("rev-parse", "--show-object-format", "HEAD", "--symbolic-full-name", "HEAD")
    kind, commit, branch = git(original.top, *asked).decode(errors="surrogateescape").split()
    files = {
        "config": _CONFIG.format(kind),
        "HEAD": f"{commit}\n" if branch == "HEAD" else f"ref: {branch}\n",
        "objects/info/alternates": f"{(original.common_dir / 'objects').resolve().as_posix()}\n",
        **{name: read_text(original.common_dir / name) for name in ("shallow", "info/exclude")},
    }
    _write(git_dir, files)
    listed = ("for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags", "refs/remotes")
    (git_dir / "packed-refs").write_bytes(git(original.top, *listed))
    index = git(original.top, "ls-files", "--stage", "-z")
    git(
        git_dir.parent,
        "-c",
        f"core.hooksPath={git_dir}/hooks",
        "update-index",
        "-z",
        "--index-info",
        stdin=index,
    )


def _write(git_dir: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        if text:
            (git_dir / name).write_bytes(text.encode(errors="surrogateescape"))
