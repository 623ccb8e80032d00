"""How much of a project's `.goalward.yaml` counts, and the commands that decide it. Blocking."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict

from goalward.config.folder_notes import read_notes, update_notes
from goalward.config.team import TEAM_FILE, TeamDefaults, parse_team, read_team_file, template
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec, Limits
from goalward.goal.syntax import write_limits
from goalward.goal.text import listed, one_line
from goalward.workspace.own_tests import find_own_tests
from goalward.workspace.paths.boundary import check_boundary


class Team(Struct, frozen=True):
    content: str  # empty with no file
    written: TeamDefaults
    in_force: TeamDefaults
    dropped: tuple[str, ...] = ()  # commands that were trusted, if the file no longer has any

    @property
    def needs_trust(self) -> bool:
        return self.in_force != self.written or bool(self.dropped)

    def question(self) -> str:
        if not self.content:
            what = f"{_quoted(self.dropped)}, and any" if self.dropped else "its"
            return f"{TEAM_FILE} is gone. Drop {what} protected paths and limits?"
        loss = f" It no longer has {_quoted(self.dropped)}." if self.dropped else ""
        return f"Trust {TEAM_FILE}? {describe(self.written)}{loss}"

    def warning(self) -> Message:
        if self.dropped:
            return Message.of(
                f"{TEAM_FILE} {'has changed' if self.content else 'is gone'}, so goals run without "
                f"{_quoted(self.dropped)}. Any protected paths and limits still hold.",
                Remedy("trust", detail="To accept the change,"),
            )
        if not self.content:
            return Message.of(
                f"{TEAM_FILE} is gone, but its protected paths and limits hold.",
                Remedy("trust", detail="To accept the change,"),
            )
        effect = "its commands do not run" if self.written.commands else "it loosens nothing"
        return Message.of(
            f"{TEAM_FILE} is not trusted as it stands, so {effect}.", Remedy("trust", detail="Read it, then")
        )


def team_of(state: Path, folder: Path, max_turns: int, *, just_trusted: frozenset[str] = frozenset()) -> Team:
    """The team's file, and the part of it that is in force.

    Until it is trusted, a file or an edit to it can only restrict, because the agent may have written it.
    """
    content, notes = read_team_file(folder) or "", read_notes(state, folder)
    written = parse_team(content)
    check_boundary(folder, written.protected)
    if content in just_trusted or (notes.trusted and notes.team_file == content):
        return Team(content, written, written)
    try:
        earlier = parse_team(notes.team_file or "")
    # An older version may have stored a file that no longer reads. That must not block its correction.
    except GoalwardError:
        earlier = TeamDefaults()
    limits = {
        name: min(filter(None, (value, getattr(earlier.limits, name))), default=None)
        for name, value in asdict(written.limits).items()
    }
    if (limits["max_turns"] or 0) > max_turns:
        limits["max_turns"] = None
    protected = tuple(dict.fromkeys((*written.protected, *earlier.protected)))
    dropped = earlier.commands if notes.trusted and not written.commands else ()
    return Team(content, written, TeamDefaults(protected=protected, limits=Limits(**limits)), dropped)


def note_use(state: Path, folder: Path, team: Team) -> None:
    """Keeps the content that a goal started with, so that a later edit cannot take a restriction away."""
    noted = read_notes(state, folder).team_file
    if team.content and team.content != noted and (noted is None or not team.needs_trust):
        update_notes(state, folder, team_file=team.content, trusted=False)


def with_team(spec: GoalSpec, team: TeamDefaults) -> GoalSpec:
    return replace(
        spec,
        checks=tuple(dict.fromkeys((*spec.checks, *team.checks))),
        limits=team.limits.overridden_by(spec.limits),
        protected=team.protected,
        setup=team.setup or spec.setup,
    )


def describe(team: TeamDefaults) -> str:
    """Commands are given whole, because the user answers for them."""
    limits = write_limits(team.limits)
    parts = {
        "It sets up with": [f"`{command}`" for command in team.setup],
        "It checks with": [f"`{command}`" for command in team.checks],
        "It protects": team.protected,
        "Its limits are": [limits] if limits else [],
    }
    return (
        " ".join(f"{lead} {', '.join(items)}." for lead, items in parts.items() if items)
        or "It sets nothing."
    )


def _quoted(commands: tuple[str, ...]) -> str:
    return listed([f"`{one_line(command, 80)}`" for command in commands])


def trust(state: Path, folder: Path, content: str) -> None:
    update_notes(state, folder, team_file=content or None, trusted=bool(content))


def trust_as_it_stands(state: Path, folder: Path) -> tuple[str, str]:
    """The content that is now trusted, and what to tell the user."""
    team = team_of(state, folder, max_turns=0)
    if not team.content and read_notes(state, folder).team_file is None:
        raise GoalwardError(
            f"There is no {TEAM_FILE} in {folder}, or it is empty.", Remedy("write_team_file")
        )
    trust(state, folder, team.content)
    if not team.content:
        return "", f"{TEAM_FILE} is gone, and no longer applies to new goals."
    return team.content, f"{TEAM_FILE} is trusted until it changes. {describe(team.written)}"


def revoke(state: Path, folder: Path) -> str:
    update_notes(state, folder, trusted=False, checks=())
    return f"New goals here run no command from {TEAM_FILE}, and no remembered check."


def write_team_file(state: Path, folder: Path) -> Message:
    """Writes the team's file and trusts it, since the user asked for it."""
    tests = find_own_tests(folder)
    check = next(iter(read_notes(state, folder).checks), tests.command if tests else None)
    read_team_file(folder)  # raises if there is such a file with the wrong extension
    try:
        with (folder / TEAM_FILE).open("x", encoding="utf-8") as file:
            file.write(content := template(check))
    except FileExistsError:
        raise GoalwardError(
            f"{TEAM_FILE} is already here.", Remedy("trust", detail="Edit it, then")
        ) from None
    trust(state, folder, content)
    found = f"with the check `{check}`" if check else "but found no test command to put in it"
    return Message.of(f"Wrote {TEAM_FILE}, {found}. Commit it.", Remedy("trust", detail="After an edit,"))
