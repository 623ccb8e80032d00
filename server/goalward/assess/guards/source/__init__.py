"""Source code that knows its tests, and so passes them without doing the work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress

from goalward.assess.guards import paths
from goalward.assess.guards.change import Change
from goalward.assess.guards.flag import Flag
from goalward.assess.guards.source.special_cases import Suite, special_cases
from goalward.assess.guards.source.tricks import tricks
from goalward.assess.guards.syntax import UnreadableError


def sources_that_know_tests(
    changes: Sequence[Change], read: Callable[[str], bytes | None], listing: Callable[[], Iterable[str]]
) -> Iterator[Flag]:
    suite = Suite(changes, read, listing)
    for change in changes:
        language = paths.language_of(change.path)
        if (
            language
            and change.after
            and not paths.is_test_code(change.path)
            and not paths.is_vendored(change.path)
        ):
            with suppress(UnreadableError, RecursionError):
                yield from tricks(change, language)
                yield from special_cases(change, language, suite)
