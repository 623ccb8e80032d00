"""Running the reviewer's tests, each in a clean copy of the work that the reviewer never touched."""

import asyncio
import os
import re
from collections.abc import Callable, Collection, Sequence

from goalward.assess.copy import NotShownError, ObstructedError, Overlay
from goalward.assess.copy.bench import Bench, Original, Run, bench_for
from goalward.assess.copy.reports import Test
from goalward.assess.copy.selection import Selection
from goalward.assess.guards.definitions.tools import Tools
from goalward.assess.review import ReviewError
from goalward.assess.subject import Reading, Subject
from goalward.goal.evidence import Finding, Tally
from goalward.goal.objections import EVADED, Objection, Round, every, with_each
from goalward.goal.records import replace
from goalward.goal.text import cut, one_line

_OUTPUT_CHARS = 4000
_DID_NOT_LOAD = re.compile(r"\b(Syntax|Indentation|Import|ModuleNotFound)Error\b|Cannot find module")


async def tried(
    original: Original,
    reading: Reading,
    checks: Sequence[str],
    rounds: Sequence[Round],
    wanted: Callable[[Objection], bool],
    excused: Collection[str],
) -> tuple[Round, ...]:
    """All but the `excused` checks pass without these tests. Raises ReviewError if none can be run."""
    tools = {each: Tools((await asyncio.to_thread(original.reach, each)).words) for each in checks}
    testing = [command for command in checks if not tools[command].only_lint]
    objections, results = [each for each in every(rounds) if wanted(each)], {}
    present = await reading(lambda subject: subject.read([each.path for each in objections]))
    async with bench_for(original) as bench:
        for each in objections:
            if each.was_shown and each.command in checks:
                after = await _again(bench, each)
            else:
                after = await _first(bench, reading, testing, excused, each)
            is_there = after.was_shown and present.get(each.path) == each.content.encode()
            results[each] = replace(after, placed=True) if is_there else after
    return with_each(rounds, lambda each: results.get(each, each))


def without_settled(
    findings: Sequence[Finding], subject: Subject, rounds: Sequence[Round], wrong: Collection[str]
) -> tuple[Finding, ...]:
    """The findings, without those about a reviewer's test that the user has overruled or that is unchanged.

    Blocking.
    """
    shown = [each for each in every(rounds) if each.was_shown and any(map(each.concerns, findings))]
    now = subject.read([each.path for each in shown]) if shown else {}
    settled = [each for each in shown if each.is_among(wrong) or now.get(each.path) == each.content.encode()]
    return tuple(found for found in findings if not any(each.concerns(found) for each in settled))


def with_doubts(
    findings: Sequence[Finding], standing: Sequence[Objection], dispute: str
) -> tuple[Finding, ...]:
    """Adds a finding for each failing test of the reviewer's that the agent has removed or disputes.

    This is for when the checks pass. A test that is in the workspace fails the checks, so a dispute about
    that one is handled like any other.
    """
    doubted = [each for each in standing if each.placed or dispute]
    others = (found for found in findings if not any(each.concerns(found) for each in doubted))
    return (*(_doubt(each, dispute) for each in doubted), *others)


def _doubt(objection: Objection, dispute: str) -> Finding:
    fate = "has been removed or changed" if objection.placed else "the agent disputes it"
    parts = [f"The reviewer's test still fails, but {fate}."]
    parts += [f"The reviewer says: {one_line(objection.claim, 400)}", objection.grounds]
    parts += [f"The agent says: {one_line(dispute, 400)}"] if dispute else []
    return Finding(objection.key, EVADED, " ".join(parts), objection.path)


async def _first(
    bench: Bench, reading: Reading, checks: Sequence[str], excused: Collection[str], objection: Objection
) -> Objection:
    why = "Its test passes, or no check runs it."
    try:
        for command in checks:
            found = await _failing(bench, command, objection, is_excused=command in excused)
            if isinstance(found, Objection):
                return found if found.quote else await _as_regression(bench, reading, found)
            why = found or why
    except ObstructedError as error:
        raise ReviewError(f"Its test could not be run: {error}.") from None
    except NotShownError as error:
        why = f"Its test showed nothing: {error}."
    return objection.as_opinion(why)


async def _failing(
    bench: Bench, command: str, objection: Objection, *, is_excused: bool
) -> Objection | str | None:
    """The objection if its own test fails twice, or else why the check's failure does not count."""
    tree = _with_test(objection)
    own = await bench.run(command, tree, Selection(frozenset({objection.path})))
    if own.green and (own.whole or own.tests):
        return None
    whole = await bench.run(command, tree, repeat=1)
    if whole.passed:
        return "Its test fails only some of the time, or only alone." if own.red else None
    before = await bench.run(command, {})
    if not (before.passed or before.red):
        if is_excused:
            return f"The check `{one_line(command, 80)}` fails without it too."
        raise ObstructedError(f"the check `{one_line(command, 80)}` fails in a copy even without it")
    if any((was == "passed") != (whole.tests[test] == "passed") for test, was in _shared(before, whole)):
        return "It changes the result of a test that was there before."
    red = [
        test
        for test in own.red or whole.red
        if test not in before.red and test.file in ("", objection.path) and not _is_loader(test)
        if whole.tests.get(test) != "passed"
    ]
    if not red and (before.tests or own.tests or not before.passed or _did_not_load(whole)):
        return "Its file does not load, or fails in something other than a test."
    failing = tuple(dict.fromkeys(map(_name, red)))
    printed = (own if own.red else whole).result.output.replace(f"{bench.folder}{os.sep}", "")
    output = cut(printed, _OUTPUT_CHARS)
    return replace(objection, state="open", command=command, failing=failing, output=output)


async def _as_regression(bench: Bench, reading: Reading, objection: Objection) -> Objection:
    changes = await reading(lambda subject: subject.versions("all", bool))
    start = {path: old for path, (old, _) in changes.items()}
    if await _passes(bench, objection, start):
        return objection
    return objection.as_opinion("Its test fails on the old source too, and it quotes no words of the goal.")


async def _again(bench: Bench, objection: Objection) -> Objection:
    """Runs the test again as the reviewer wrote it, whatever has become of it in the workspace."""
    try:
        return replace(objection, state="mended" if await _passes(bench, objection, {}) else "open")
    except NotShownError as error:
        raise ReviewError(f"Its test could not be run again: {error}.") from None


async def _passes(bench: Bench, objection: Objection, tree: Overlay) -> bool:
    """Only the reviewer's own tests matter, where the runner tells them from the rest."""
    tree, names = {**tree, **_with_test(objection)}, set(objection.failing)
    run = await bench.run(objection.command, tree, Selection(frozenset({objection.path})))
    if not (run.whole or run.tests):
        run = await bench.run(objection.command, tree)
    if not names:
        return run.passed
    if _any_named(run.red, names):
        return False
    if len(run.red) < len(run.tests):  # the runner names those that pass
        return names <= set(map(_name, run.tests))
    return run.passed or (bool(run.red) and not _did_not_load(run))


def _with_test(objection: Objection) -> Overlay:
    return {objection.path: objection.content.encode()}


def _shared(before: Run, after: Run) -> list[tuple[Test, str]]:
    return [(test, outcome) for test, outcome in before.tests.items() if test in after.tests]


def _name(test: Test) -> str:
    """Without its subtest, since a run that passes does not name those."""
    return "::".join((test.place, *test.groups, test.name))


def _any_named(tests: Collection[Test], names: Collection[str]) -> bool:
    return any(_name(test) in names for test in tests)


def _is_loader(test: Test) -> bool:
    """unittest reports a file that it cannot import as a test that fails."""
    return "_FailedTest" in (*test.groups, test.place.rpartition(".")[2])


def _did_not_load(run: Run) -> bool:
    tally = run.result.tally or Tally()
    return bool(_DID_NOT_LOAD.search(run.result.output)) or bool(tally.errors and not tally.tests)
