"""Finding the test that an agent says contradicts the goal, so that the user can read it."""

import posixpath
import re
import textwrap
from collections.abc import Sequence

from goalward.assess.guards import paths
from goalward.assess.guards.outline import outline_of
from goalward.assess.subject import Subject
from goalward.goal.dispute import Dispute
from goalward.goal.evidence import CheckResult
from goalward.goal.text import cut

_MOST_FILES = 2000
_SOURCE_CHARS = 2000
_TEST_NAME = re.compile(r"\b[Tt]est[_A-Z]\w*")


def disputed_test(words: str, subject: Subject, failing: Sequence[CheckResult]) -> Dispute:
    """Blocks. It looks in the files that `words` name, or else in those of the failures, and then in all."""
    files = [path for path in subject.paths() if paths.may_hold_tests(path)]
    spelled = words.replace("\\", "/")
    named = [path for path in files if _names(spelled, path)]
    named = named or [path for path in files if _names(spelled, posixpath.basename(path))]
    lines = {(each.path, each.line) for check in failing for each in check.problems}
    failed = {path for path, _ in lines}
    likely = sorted(named or files, key=failed.__contains__, reverse=True)[:_MOST_FILES]
    contents, names = subject.read(likely), _TEST_NAME.findall(words)
    sources = {path: contents[path].decode("utf-8-sig", "replace") for path in likely if path in contents}
    tests = [
        each
        for path, source in sources.items()
        if named or path in failed or any(name in source for name in names)
        for each in _tests_in(path, source, words)
    ]
    # A name that is an ordinary word may be in the sentence by chance.
    distinct = (test for test, _ in tests if named or not re.fullmatch("[a-z]+", test.name))
    if by_name := [test for test in distinct if _names(words, test.name)]:
        return max(by_name, key=lambda test: len(test.name))
    failures = [test for test, span in tests if any((test.path, line) in lines for line in span)]
    if len(failures) == 1:
        return failures[0]
    if len(named) == 1 and sources:
        return Dispute(words, cut(sources[named[0]].strip(), _SOURCE_CHARS), named[0])
    return Dispute(words, cut(failing[0].output.strip(), _SOURCE_CHARS))


def _tests_in(path: str, source: str, words: str) -> list[tuple[Dispute, range]]:
    """The tests in a file, each with the range of its lines."""
    language, lines, found = paths.language_of(path), source.split("\n"), []
    for test in outline_of(path, language, source, collected=True).routines if language else ():
        if test.test:
            first, last = max(1, min(test.first_line, test.line)), test.function.end_point[0] + 1
            shown = cut(textwrap.dedent("\n".join(lines[first - 1 : last])), _SOURCE_CHARS)
            found.append((Dispute(words, shown, path, test.name, test.line), range(first, last + 1)))
    return found


def _names(words: str, name: str) -> bool:
    return bool(name) and name in words and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", words))
