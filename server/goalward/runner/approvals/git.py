"""The git commands that only read."""

from collections.abc import Sequence

from goalward.runner.approvals.options import Options
from goalward.runner.approvals.place import Place

_DIFF = (
    "-pusbwzRMCUW -SG= --patch --no-patch --stat --numstat --shortstat --dirstat --summary --compact-summary "
    "--name-only --name-status --raw --check --cached --staged --color --no-color --color-words --word-diff "
    "--unified --diff-filter= --exit-code --quiet --ignore-all-space --ignore-space-change --find-renames "
    "--ignore-blank-lines --no-renames --no-ext-diff --no-textconv --no-prefix --relative --merge-base "
    "--function-context --minimal --patience --histogram --no-index"
)
_HISTORY = Options(
    f"{_DIFF} -iE -nL= --oneline --graph --decorate --no-decorate --all --branches --tags --remotes --pretty "
    "--format --date= --abbrev --abbrev-commit --follow --reverse --merges --no-merges --first-parent "
    "--count --left-right --max-count= --skip= --since= --until= --after= --before= --author= --grep= "
    "--parents"
)
_SUBCOMMANDS = {
    "status": Options("-sbvzuno --short --branch --porcelain --long --untracked-files --ignored --verbose"),
    "diff": Options(_DIFF),
    "log": _HISTORY,
    "show": _HISTORY,
    "rev-list": _HISTORY,
    "stash list": _HISTORY,
    "stash show": _HISTORY,
    "shortlog": Options("-sne --all --since= --no-merges"),
    "blame": Options("-lsewMC -L= --porcelain --line-porcelain --date="),
    "grep": Options(
        "-nilLwvcEFPIhHoqpW -eABC= --cached --untracked --line-number --ignore-case --count --name-only "
        "--color"
    ),
    "ls-files": Options(
        "-cdmoistz --cached --deleted --modified --others --ignored --stage --exclude-standard"
    ),
    "ls-tree": Options("-rdtlz --name-only --full-tree"),
    "cat-file": Options("-ptse"),
    "check-ignore": Options("-vq"),
    "merge-base": Options("--is-ancestor"),
    "describe": Options("--tags --always --dirty --long --abbrev"),
    "rev-parse": Options(
        "-q --abbrev-ref --short --verify --quiet --show-toplevel --show-prefix --git-dir "
        "--is-inside-work-tree --symbolic-full-name"
    ),
}
# With an operand, these create or change something, unless `--list` makes it a pattern.
_LISTINGS = {
    "branch": Options(
        "-arv --all --remotes --verbose --list --show-current --no-color --contains= --merged= --no-merged= "
        "--sort="
    ),
    "tag": Options("-ln --list --sort= --contains= --points-at="),
    "remote": Options("-v --verbose"),
    "reflog": Options("-n= --oneline"),
    "worktree list": Options("--porcelain"),
}


def git_only_reads(words: Sequence[str], place: Place) -> bool:
    """`words` follow `git`. May raise NotUnderstood."""
    while words and words[0] in ("--no-pager", "-P", "--no-optional-locks", "-C"):
        if words[0] == "-C" and len(words) > 1:
            place, words = place.entered(words[1]), words[1:]
        words = words[1:]
    for length in (1, 2):
        name, rest = " ".join(words[:length]), words[length:]
        if name in _SUBCOMMANDS:
            given = _SUBCOMMANDS[name].read(rest)
            return place.holds(given.operands[1 if name == "grep" and not given.has("-e") else 0 :])
        if name in _LISTINGS:
            given = _LISTINGS[name].read(rest)
            return not given.operands or given.has("-l", "--list")
    return False
