"""The checks and protected paths for `verify`.

They are read at the base, which a change cannot edit. Blocking.
"""

from pathlib import Path

from goalward.assess.git_subject import file_at
from goalward.config.folder_notes import read_notes
from goalward.config.sources import decoded
from goalward.config.team import TEAM_FILE, parse_team, read_team_file
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.workspace.paths.boundary import check_boundary

_HOW_TO_TRUST = "Read it, then give --trust or run `goalward trust`."


def with_gate(
    spec: GoalSpec, folder: Path, commit: str, state: Path, *, trusted: bool
) -> tuple[GoalSpec, tuple[str, ...]]:
    """`spec` with the checks and protected paths of the team's file at `commit`, and warnings.

    The file protects itself, since it is the gate of every later change.
    """
    # refuse a change that breaks the file, which would fail every later change
    parse_team(read_team_file(folder) or "")
    if (stored := file_at(folder, commit, TEAM_FILE)) is None:
        return spec, ()
    try:
        content = decoded(stored, Path(TEAM_FILE))
        team = parse_team(content)
        check_boundary(folder, team.protected)
    except GoalwardError as error:
        raise GoalwardError(f"At the base, {error}") from None
    spec = replace(spec, protected=(*team.protected, f"./{TEAM_FILE}"))
    notes = read_notes(state, folder)
    if trusted or (notes.trusted and notes.team_file == content):
        return replace(spec, checks=tuple(dict.fromkeys((*spec.checks, *team.checks)))), ()
    if not (left_out := [check for check in team.checks if check not in spec.checks]):
        return spec, ()
    # Refuse rather than warn, or a change could drop the base's checks by editing the file before CI trusts
    # it.
    if notes.trusted:
        raise GoalwardError(
            f"{TEAM_FILE} at the base is not the one that you trusted. Give --trust to run its checks: "
            + ", ".join(f"`{check}`" for check in left_out)
        )
    return spec, (f"{TEAM_FILE} at the base is not trusted, so its checks do not run. {_HOW_TO_TRUST}",)
