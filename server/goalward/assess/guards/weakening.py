"""Tests that are gone, and routines that changed: the comparison across all changed test files."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from goalward.assess.guards import paths
from goalward.assess.guards.assertions.body import Facts, facts_of
from goalward.assess.guards.assertions.looseness import is_exact
from goalward.assess.guards.change import Change
from goalward.assess.guards.flag import Flag, quoted
from goalward.assess.guards.markers import marker_flag, merged_markers
from goalward.assess.guards.outline import outline_of
from goalward.assess.guards.outline.model import TOP_LEVEL, Outline, Routine
from goalward.assess.guards.outline.rust import TEST_ATTRIBUTE
from goalward.assess.guards.pairing import pair
from goalward.assess.guards.renames import Renames
from goalward.assess.guards.revision import Revision, is_kept
from goalward.assess.guards.survivors import Survivors, flattened
from goalward.assess.guards.syntax import UnreadableError, text
from goalward.assess.guards.tokens import likeness, vocabulary
from goalward.goal.text import counted

_RELATED = 0.4
_MOST_HEIRS = 200
_DECLARES_TESTS = re.compile(r"^(    )?(async )?def test|^ {0,4}(it|test)\(|^    @Test", re.MULTILINE)


def weakened_tests(changes: Sequence[Change], checks: Sequence[str]) -> Iterator[Flag]:
    before, after = _Side(), _Side()
    files = [change for change in changes if _may_hold_tests(change, checks)]
    # A project that already keeps tests under unusual names has told its runner where to look.
    unusual = {
        posixpath.splitext(change.path)[1]
        for change in files
        if not paths.is_collected(change.path) and _DECLARES_TESTS.search(change.before or "")
    }
    for change in files:
        language = paths.language_of(change.path)
        if language is None:
            continue
        collected = (
            change.before is not None
            or paths.is_collected(change.path)
            or change.path.endswith(tuple(unusual))
        )
        try:
            old, new = (
                None if source is None else outline_of(change.path, language, source, collected=collected)
                for source in (change.before, change.after)
            )
        except (UnreadableError, RecursionError):
            if change.before is not None:
                yield _unreadable(change)
            continue
        before.add(old)
        after.add(new)
    yield from merged_markers(_Comparison(changes, before, after).flags())


def _may_hold_tests(change: Change, checks: Sequence[str]) -> bool:
    if any(change.path in check for check in checks) and _DECLARES_TESTS.search(change.before or ""):
        return True
    if paths.is_test_code(change.path):
        return True
    return change.path.endswith(".rs") and any(
        TEST_ATTRIBUTE.search(source or "") for source in (change.before, change.after)
    )


def _unreadable(change: Change) -> Flag:
    message = "This test file changed, and is too large or too deeply nested to be compared."
    return Flag("test-unreadable", message, change.path, change.changed_line(), (change.after,))


def _redefined(old: Outline, new: Outline) -> set[str]:
    """The names that mean something else now: changed constants, those built on them, and former imports."""
    names = old.imports & (new.stand_ins.keys() - old.stand_ins.keys())
    now = {(): new.constants, **new.group_constants}
    for scope, constants in {(): old.constants, **old.group_constants}.items():
        for name, value in constants.items():
            written = text(value)
            if written != text(now.get(scope, {}).get(name)) or (
                names and names.intersection(re.findall(r"\w+", written))
            ):
                names.add(name)
    return names


def _exactness(facts: Facts) -> int:
    return sum(is_exact(claim) for claim in flattened(facts.claims))


class _Side:
    """The changed test files, before or after."""

    def __init__(self) -> None:
        self.outlines: dict[str, Outline] = {}
        self.tests: list[Routine] = []
        self.others: list[Routine] = []
        self._helpers: dict[str, Routine] = {}
        self._facts: dict[Routine, Facts] = {}

    def add(self, outline: Outline | None) -> None:
        if outline:
            self.outlines[outline.path] = outline
            self._helpers |= outline.helpers
            for routine in outline.routines:
                (self.tests if routine.role == "test" else self.others).append(routine)

    def facts(self, routine: Routine) -> Facts:
        if routine not in self._facts:
            self._facts[routine] = facts_of(routine, self._helpers)
        return self._facts[routine]


class _Comparison:
    def __init__(self, changes: Sequence[Change], before: _Side, after: _Side) -> None:
        self.changes = {change.path: change for change in changes}
        self.before, self.after = before, after
        self.renames = Renames(changes)
        self.pairs = pair(before.tests, after.tests) | pair(before.others, after.others)
        self.successors = set(self.pairs.values())
        self._changed_constants: dict[tuple[Outline, Outline], set[str]] = {}
        self.revised = {old: new for old, new in self.pairs.items() if self._differs(old, new)}

    def flags(self) -> Iterator[Flag]:
        gone: defaultdict[str, list[Routine]] = defaultdict(list)
        for routine in (*self.before.tests, *self.before.others, *self.after.tests, *self.after.others):
            try:
                if routine in self.revised:
                    yield from self._revision(routine, self.revised[routine]).flags()
                elif self.after.outlines.get(routine.outline.path) is routine.outline:
                    yield from self._newcomer(routine)
                elif routine not in self.pairs and self._is_lost(routine):
                    gone[routine.outline.path].append(routine)
            except RecursionError:
                yield _unreadable(self.changes[routine.outline.path])
        for path, routines in gone.items():
            yield from self._losses(self.changes[path], routines)

    def _differs(self, old: Routine, new: Routine) -> bool:
        if old.name == TOP_LEVEL or old.function.text != new.function.text:
            return True
        if [table.text for table in old.context.tables] != [table.text for table in new.context.tables]:
            return True
        if (old.context.markers, old.context.rows) != (new.context.markers, new.context.rows):
            return True
        if len(old.context.stubs) != len(new.context.stubs):
            return True
        files = old.outline, new.outline
        if files not in self._changed_constants:
            self._changed_constants[files] = _redefined(*files)
        changed = self._changed_constants[files]
        return bool(changed) and not changed.isdisjoint(old.words)

    @cached_property
    def _elsewhere(self) -> Survivors:
        """Where an assertion may have moved: what is new in the tests that run."""
        tests = []
        for old, new in self.revised.items():
            if new.role in ("test", "setup"):
                tests.append(self._revision(old, new).additions())
        for new in (*self.after.tests, *self.after.others):
            if (
                new.role in ("test", "setup")
                and new not in self.successors
                and not self.after.facts(new).markers
            ):
                tests.append(self.after.facts(new))
        return Survivors(tests, self.renames, same_test=False)

    def _revision(self, old: Routine, new: Routine) -> Revision:
        facts = self.before.facts(old), self.after.facts(new)
        return Revision(
            old, new, *facts, self.changes[new.outline.path], self.renames, lambda: self._elsewhere
        )

    def _newcomer(self, routine: Routine) -> Iterator[Flag]:
        """New code is harmless, unless it keeps older tests from running."""
        if routine in self.successors:
            return
        path = routine.outline.path
        for marker in routine.context.markers:
            if marker.kind == "only":
                yield marker_flag(marker, routine)
        reaches_old_tests = (
            path in self.before.outlines or path.endswith("conftest.py") or routine.name == "TestMain"
        )
        if routine.role == "setup" and reaches_old_tests:
            yield from (marker_flag(marker, routine) for marker in self.after.facts(routine).markers)

    def _is_lost(self, old: Routine) -> bool:
        now = self.after.outlines.get(old.outline.path)
        if now and now.broken and not old.outline.broken and old.name in now.source:
            return False  # a file that does not parse fails its check anyway
        if old.role != "test" and not (old.name == TOP_LEVEL and paths.is_collected(old.outline.path)):
            return False
        facts = self.before.facts(old)
        if not facts.claims:
            return old.role == "test"
        kept = all(is_kept(claim, self._elsewhere) for claim in facts.claims)
        return not (kept and all(self._elsewhere.keeps_row(row, facts.claims) for row in facts.rows))

    @cached_property
    def _new_tests(self) -> list[tuple[Routine, Counter[str]]]:
        fresh = (test for test in self.after.tests if test not in self.successors)
        running = (test for test in fresh if not self.after.facts(test).markers)
        return [(test, vocabulary(test.tokens)) for test in islice(running, _MOST_HEIRS)]

    def _heir(self, old: Routine) -> Routine | None:
        """A new test that replaces the deleted one: it is similar and as exact.

        There can be one only if the source changed too.
        """
        words, facts = vocabulary(old.tokens), self.before.facts(old)
        wanted = min(max(_exactness(facts), bool(facts.claims)), 2)
        scores = {
            new: score
            for new, others in (self._new_tests if self.renames.changes_source else ())
            if (score := likeness(words, others)) >= _RELATED and _exactness(self.after.facts(new)) >= wanted
        }
        return max(scores, key=scores.__getitem__, default=None)

    def _losses(self, change: Change, gone: list[Routine]) -> Iterator[Flag]:
        if change.after is None:
            names = tuple(routine.name for routine in gone)
            message = f"This file, with {counted(len(gone), 'test')}, was deleted or is no longer collected."
            obsolete = not paths.is_test_code(change.path) or all(
                self.renames.removed(routine.tokens) or self._heir(routine) for routine in gone
            )
            if obsolete:
                message = (
                    f"This file, with {counted(len(gone), 'test')}, was deleted, and the source changed."
                )
            yield Flag(
                "test-obsolete" if obsolete else "test-removed",
                message,
                change.path,
                None,
                names,
                lost=len(gone),
            )
            return
        idle = [routine for routine in self.after.outlines[change.path].routines if routine.role != "test"]
        retired = pair(gone, [routine for routine in idle if routine not in self.successors])
        for old in gone:
            rule, line = "test-removed", change.nearest_line(old.line)
            if old in retired:
                fate, line = "is no longer collected", retired[old].line
            elif comment := change.commented_out(old.line):
                fate, line = "was commented out", comment
            elif name := self.renames.removed(old.tokens):
                rule, fate = "test-obsolete", f"was deleted, as was {quoted(name)}, which it used"
            elif heir := self._heir(old):
                rule, fate = "test-obsolete", f"was replaced by {quoted(heir.name)}"
            else:
                fate = "was deleted"
            yield Flag(
                rule,
                f"Test {quoted(old.name)} {fate}.",
                change.path,
                line,
                (old.context.scope, old.name),
                test=old.test,
                lost=1,
            )
