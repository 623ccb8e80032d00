"""Getting a worktree ready. What it needs is asked and tried at once, while the user is still there."""

import asyncio
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from goalward.assess.checks import run_check
from goalward.assess.redirect import redirecting
from goalward.commands.request import Request
from goalward.commands.starting import Start, plan_start
from goalward.config.settings import GoalSettings
from goalward.config.team import TEAM_FILE
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import CheckResult
from goalward.goal.messages import Remedy
from goalward.goal.records import replace
from goalward.goal.text import cut, listed, one_line
from goalward.ports import Editor
from goalward.workspace.paths.caches import CACHE_FOLDERS
from goalward.worktrees.records import Worktree
from goalward.worktrees.setup import note_set_up, run_setup
from goalward.worktrees.work import uncommitted

START_SECONDS = 5  # a check that is still running after this long has started well
_MOST_PROBES = 5
_NOT_STARTED = "Nothing was started."
_MISSING_PROGRAM = re.compile(
    r"(?:^|\s)[^\s/]+: (?:command )?not found|command not found: [^\s/]+$|is not recognized", re.M
)


async def with_all_asked(
    request: Request, state: Path, max_turns: int, editor: Editor | None
) -> tuple[Request, Start]:
    """An editor asks here, and a terminal has asked already. Raises GoalwardError if an answer is lacking."""
    must_be_sure = request.options.detach or request.options.jobs > 1
    while True:
        start = await asyncio.to_thread(plan_start, request, state, max_turns, can_ask=True)
        written, offer = start.team.written, start.setup_offer
        if start.asks_trust and (written.setup or (request.options.detach and written.checks)):
            subject, question, yes = start.team.content, start.team.question(), "Trust It"
            lack = GoalwardError(
                f"{_NOT_STARTED} The worktree needs the commands of {TEAM_FILE}, which is not trusted.",
                Remedy("trust", detail="Read it, then"),
            )
        elif offer and (editor or (must_be_sure and _needs_packages(start, request.folder))):
            subject, question, yes = offer.subject, offer.question(), "Set It Up"
            lack = GoalwardError(
                f"{_NOT_STARTED} A new worktree has no {listed(offer.lacking)}. Add --yes to set it up with "
                f"{offer.quoted}, or give your own `setup` in {TEAM_FILE}."
            )
        else:
            return request, start
        if editor is None:
            raise lack
        # An editor that cannot ask takes the first choice, so that must be the safe one.
        if (choice := await editor.choose(question, ("Go On Without", yes))) is None:
            raise GoalwardError(_NOT_STARTED)
        answers = (*request.options.answers, (subject, "yes" if choice == yes else "no"))
        request = replace(request, options=replace(request.options, answers=answers))


async def make_ready(
    worktree: Worktree,
    start: Start,
    state: Path,
    settings: GoalSettings,
    secrets: Sequence[str],
    on_step: Callable[[str], None],
) -> None:
    """Runs the setup, and sees the checks start. Raises GoalwardError, with the fix."""
    setup, env = start.specified.spec.setup, redirecting({}, Path(worktree.repository), worktree.top)

    async def run(command: str, seconds: float) -> CheckResult:
        return await run_check(command, worktree.folder, timeout=seconds, env=env, secrets=secrets)

    async def set_up(command: str) -> CheckResult:
        on_step(f"setting up the worktree with `{one_line(command, 80)}`")
        return await run(command, settings.check_timeout)

    await run_setup(setup, set_up, then="start again")
    for command in _one_for_each_program(start):
        result = await run(command, START_SECONDS)
        if await asyncio.to_thread(_lacks_something, worktree, result):
            offer = start.setup_offer
            fix = (
                f"Add --yes to set it up with {offer.quoted}, or give"
                if offer
                else "Commit what it needs, or give"
            )
            raise GoalwardError(
                f"{_NOT_STARTED} The check `{one_line(command, 80)}` cannot start in a new worktree. "
                f"{fix} a `setup` in {TEAM_FILE} that installs it.\n{cut(result.output.strip(), 600)}"
            )
    await asyncio.to_thread(_note_ready, worktree, state, setup)


def _needs_packages(start: Start, workspace: Path) -> bool:
    """Whether the checks need packages that a new worktree lacks, which would look like failing tests.

    Checks that name the user's own by their path need none.
    """
    checks = start.specified.spec.checks
    borrows = bool(checks) and all(str(workspace) in check for check in checks)
    return bool(start.setup_offer and start.setup_offer.lacking) and not borrows


def _note_ready(worktree: Worktree, state: Path, setup: Sequence[str]) -> None:
    """Records what the setup wrote. No checkpoint has seen that, so it would otherwise look like work."""
    worktree.update(prepared=tuple(path for path in uncommitted(worktree.top) if path != worktree.copied))
    note_set_up(state, worktree.folder, setup)


def _one_for_each_program(start: Start) -> Iterator[str]:
    """The checks to try, one for each program.

    A plan may have a hundred that differ only in their last word.
    """
    yield from start.specified.spec.checks
    of_tasks = (check for brief in (start.planned.briefs if start.planned else ()) for check in brief.checks)
    others = [check for check in of_tasks if check not in start.specified.spec.checks]
    programs = {check.rpartition(" ")[0] or check: check for check in reversed(others)}
    yield from list(reversed(programs.values()))[:_MOST_PROBES]


def _lacks_something(worktree: Worktree, result: CheckResult) -> bool:
    """Whether a check failed because the worktree lacks something.

    A script that the user lacks too does not count, since the work may be to write it.
    """
    if result.outcome == "failed":
        modules = re.findall(r"python[\d.]* -m (\w+)", result.command)
        missing = [name for name in modules if f"No module named {name}" in result.output]
        return any(name in ("pytest", "mypy", "ruff", "tox", "coverage") for name in missing)
    if result.outcome != "not_started":
        return False
    paths = [Path(word) for word in re.findall(r"[^\s:'\"`]+", result.output[:2000]) if len(word) < 200]
    return bool(_MISSING_PROGRAM.search(result.output)) or any(
        not (worktree.folder / path).exists()
        and ((worktree.workspace / path).exists() or not CACHE_FOLDERS.isdisjoint(path.parts))
        for path in paths
    )
