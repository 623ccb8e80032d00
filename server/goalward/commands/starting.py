"""A new goal with what the project and the user's earlier answers add to it. Blocking."""

import re
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct

from goalward.commands.planning import Planned, read_planned
from goalward.commands.request import Request
from goalward.commands.specifying import specify
from goalward.commands.team import Team, note_use, team_of, trust, with_team
from goalward.config.folder_notes import read_notes, update_notes
from goalward.config.team import TEAM_FILE
from goalward.goal.events import Specified
from goalward.goal.messages import Message, Remedy
from goalward.goal.part import Part
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_question
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal
from goalward.plans.run import as_goal
from goalward.workspace.git.commits import Committer, head_commit
from goalward.workspace.own_tests import find_own_tests
from goalward.worktrees.implied_setup import ImpliedSetup, implied_setup
from goalward.worktrees.records import workspace_of

NO_CHECK = "This goal has no check, so it can only be judged, and not proven."
ONLY_MEASURED = "This goal has no check, so a better number counts even if the code is broken."
_ABOUT_TESTS = re.compile(r"\btest|тест", re.I)


class Start(Struct, frozen=True):
    """`specified.checks` are still on offer."""

    specified: Specified
    warnings: tuple[Message, ...]
    team: Team
    asks_trust: bool
    other_ways: tuple[Remedy, ...]  # ways to get a check, other than writing one
    lack: Message | None  # the warning for an unattended run that has no check
    planned: Planned | None
    commit: bool
    base_commit: str | None
    setup_offer: ImpliedSetup | None  # a setup for the worktree that the user has not answered yet

    @property
    def has_checks(self) -> bool:
        return bool(self.specified.spec.commands or (self.planned and self.planned.every_task_has_a_check))

    def begun(self, goal: Goal) -> Goal:
        """Completes a new goal with all that is not in its spec."""
        goal = self._asking_trust(replace(goal, commit=self.commit, base_commit=self.base_commit))
        if self.planned is None:
            return goal
        whole = replace(goal, baseline=(), part=Part(apart=self.planned.run.name))
        return as_goal(replace(self.planned.run, whole=whole))

    def _asking_trust(self, goal: Goal) -> Goal:
        return (
            add_question(goal, "trust", self.team.question(), (self.team.content,))
            if self.asks_trust
            else goal
        )


def plan_start(request: Request, state: Path, max_turns: int, *, can_ask: bool) -> Start:
    """It changes nothing. Where nobody can answer, what would be a question is a warning."""
    commit = request.options.commit or request.options.jobs > 1
    if commit:
        Committer(request.folder).require_ready()
    planned = read_planned(request) if request.options.plan else None
    specified, slips = (planned.specified, planned.warnings) if planned else specify(request)
    warnings = tuple(map(Message, slips))
    folder, answers = workspace_of(state, request.folder), dict(request.options.answers)
    agreed = frozenset(subject for subject, choice in answers.items() if choice != "no")
    team = team_of(state, folder, max_turns, just_trusted=agreed)
    asks_trust = team.needs_trust and can_ask and team.content not in answers
    if team.needs_trust and not asks_trust:
        warnings += (team.warning(),)
    warnings += tuple(map(Message, _misplaced_team_file(folder)))
    spec = with_team(specified.spec, team.in_force)
    implied = implied_setup(folder) if _runs_apart(request, folder) and not spec.setup else None
    if implied and (implied.subject in agreed or request.options.yes):
        spec, implied = replace(spec, setup=implied.commands), None
        if planned and request.folder == folder:
            planned = replace(planned, run=replace(planned.run, setup_is_for_tasks=True))
    spec = replace(spec, checks=spec.checks or read_notes(state, folder).checks)
    named = [offer for offer in specified.checks if not any(_same(check, offer) for check in spec.checks)]
    checked = spec.checks or (planned and planned.every_task_has_a_check)
    own = None if checked or (asks_trust and team.written.checks) else _own_tests(folder, request, spec)
    # "Make pytest pass" means the project's pytest, wherever that is installed.
    offers = [own if own and _same(own, offer) else offer for offer in named] or ([own] if own else [])
    taken = [offer for offer in offers if offer in agreed or request.options.yes]
    spec = replace(spec, checks=tuple(dict.fromkeys((*spec.checks, *taken))))
    offers = [offer for offer in offers if offer not in taken and offer not in answers]
    other_ways = tuple(Remedy("take_check", offer) for offer in offers[:1])
    if team.needs_trust and team.written.checks:
        other_ways = (Remedy("trust", detail=f"To use the checks of {TEAM_FILE},"),)
    advice = f"Add --yes to use `{offers[0]}`, or give" if offers else "Give"
    no_check = planned.lack_of_checks() if planned else ONLY_MEASURED if spec.measure else NO_CHECK
    # A plan's warning has no topic, so that adding a check for one task does not withdraw it.
    warning = Message(f"{no_check} {advice} one with --check.", topic=None if planned else "no_check")
    lack = None if checked or taken or can_ask else warning
    # A check that the goal's own words name stays a question even with nobody there, so that the goal does
    # not end without it.
    still_open = tuple(offers) if can_ask or named else ()
    return Start(
        replace(specified, spec=spec, checks=still_open),
        warnings,
        team,
        asks_trust,
        other_ways,
        lack,
        planned,
        commit,
        head_commit(request.folder) if commit else None,
        implied if implied and implied.subject not in answers else None,
    )


def _runs_apart(request: Request, workspace: Path) -> bool:
    """Whether the work is done in a worktree, which lacks the workspace's packages."""
    return request.options.makes_worktrees or request.folder != workspace


def keep_answers(state: Path, folder: Path, team: Team, answers: Mapping[str, str]) -> None:
    folder = workspace_of(state, folder)
    if answers.get(team.content) == "yes":
        trust(state, folder, team.content)
    note_use(state, folder, team)
    remember(state, folder, [command for command, choice in answers.items() if choice == "always"])


def remember(state: Path, folder: Path, checks: list[str]) -> None:
    if checks:
        known = read_notes(state, folder).checks
        update_notes(state, folder, checks=tuple(dict.fromkeys((*known, *checks))))


def _own_tests(folder: Path, request: Request, spec: GoalSpec) -> str | None:
    tests = find_own_tests(folder)
    wanted = request.options.yes or _ABOUT_TESTS.search("\n".join(spec.criteria().values()))
    return tests.command if tests and (wanted or not tests.guessed) else None


def _same(check: str, named: str) -> bool:
    return check == named or check.endswith((f" {named}", f"/{named}"))


def _misplaced_team_file(folder: Path) -> tuple[str, ...]:
    """A warning if the team's file is in a folder above.

    Its commands and paths are relative to that folder, so it does not apply here.
    """
    for above in (folder, *folder.parents):
        if (above / TEAM_FILE).is_file():
            return () if above == folder else (f"{above / TEAM_FILE} applies only to goals set in {above}.",)
        if (above / ".git").exists():
            break
    return ()
