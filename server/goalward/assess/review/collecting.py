"""Taking the reviewer's tests out of its copy. Nothing else leaves it, and a test can only add. Blocking."""

import posixpath
from pathlib import Path

from goalward.assess import guards
from goalward.assess.guards import paths
from goalward.assess.guards.definitions.settings import is_settings_file
from goalward.assess.review.reply import Point, Reply
from goalward.assess.subject import Subject
from goalward.goal.objections import Objection, digest
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.spelling import squeezed
from goalward.goal.text import one_line
from goalward.workspace.paths.caches import is_cache
from goalward.workspace.paths.pattern import lexical_path

MOST_TESTS = 5
_LARGEST_FILE = 200_000
_MOST_ADDED = 10_000  # characters, which the working agent may have to be sent
_SHORTEST_QUOTE = 8  # letters


class _UnusableError(Exception):
    """Why an objection is only an opinion."""


def collected(reply: Reply, copy: Path, subject: Subject, spec: GoalSpec) -> tuple[Objection, ...]:
    """Points that share a file become one objection, since the file is run and handed over whole."""
    by_file: dict[str, list[Point]] = {}
    opinions = []
    for point in reply.objections:
        if not point.test:
            opinions.append(Objection(point.claim, why="It came with no test."))
        elif path := lexical_path(copy, point.test.partition("::")[0]):
            by_file.setdefault(path, []).append(point)
        else:
            opinions.append(Objection(point.claim, why="Its test is not in the project."))
    found = []
    for number, (path, points) in enumerate(by_file.items(), 1):
        objection = Objection(" ".join(point.claim for point in points), "untried", path=path)
        try:
            if number > MOST_TESTS:
                raise _UnusableError(f"Only {MOST_TESTS} tests are run.")
            found.append(_with_test(replace(objection, quote=_quote(points, spec)), copy, subject, spec))
        except _UnusableError as why:
            found.append(objection.as_opinion(str(why)))
    return (*found, *opinions, *map(Objection, reply.opinions))


def _quote(points: list[Point], spec: GoalSpec) -> str:
    """The goal's words that the points quote. Empty unless every point quotes the goal exactly."""
    criteria = [squeezed(text) for text in spec.criteria().values()]

    def is_in_the_goal(words: str) -> bool:
        return any(words == text or (len(words) >= _SHORTEST_QUOTE and words in text) for text in criteria)

    quotes = list(dict.fromkeys(point.quote for point in points))
    is_true = all(squeezed(quote) and is_in_the_goal(squeezed(quote)) for quote in quotes)
    return one_line(" … ".join(quotes), 600) if is_true else ""


def _with_test(objection: Objection, copy: Path, subject: Subject, spec: GoalSpec) -> Objection:
    path = objection.path
    name, old = one_line(path, 120), subject.read([path]).get(path)
    is_new = path not in subject.paths()
    if not _may_be_a_test(path, is_new) or is_cache(copy, path) or (old is None and not is_new):
        raise _UnusableError(f"{name} is not a test file.")
    new = _content(copy / path, name)
    added = _added_lines(old or b"", new)
    if added is None:
        raise _UnusableError(f"It changes lines that were in {name}.")
    if not added.strip():
        raise _UnusableError(f"It adds no test to {name}.")
    if len(added) > _MOST_ADDED:
        raise _UnusableError(f"Its test has over {_MOST_ADDED:,} characters.")
    flagged = guards.inspect_changes({path: (old, new)}, spec.checks, lambda at: subject.read([at]).get(at))
    if flagged:
        raise _UnusableError(f"It would weaken the tests: {flagged[0].message}")
    return replace(objection, content=new.decode(), added=added.decode(), replaces=digest(old))


def _may_be_a_test(path: str, is_new: bool) -> bool:
    """Whether the reviewer may write a test there.

    Never in a file that other tests depend on, and in a language that the guards cannot read, only in a new
    file.
    """
    name = posixpath.basename(path)
    if is_settings_file(path) or any(part.startswith(".") for part in path.split("/")):
        return False
    if paths.language_of(path):
        return paths.is_test_code(path) and paths.is_collected(path)
    words = posixpath.splitext(name)[0].lower().replace("-", "_").replace(".", "_").split("_")
    is_named_so = not {"test", "tests", "spec"}.isdisjoint(words)
    return is_new and (is_named_so or paths.belongs_to_tests(path)) and not paths.holds_expectations(path)


def _content(file: Path, name: str) -> bytes:
    """Reads the test file. Links are refused, since one could lead to any file of the user's."""
    try:
        if file.resolve() != file or not file.is_file():
            raise _UnusableError(f"The reviewer left no file {name}.")
        if file.stat().st_size > _LARGEST_FILE:
            raise _UnusableError(f"{name} is over {_LARGEST_FILE // 1000} KB.")
        content = file.read_bytes()
        content.decode()
    except (OSError, ValueError):
        raise _UnusableError(f"{name} cannot be read as UTF-8 text.") from None
    return content


def _added_lines(old: bytes, new: bytes) -> bytes | None:
    """None unless every old line is still there, in order."""
    kept, added = old.split(b"\n")[::-1], []
    if not kept[0]:  # what follows the last line break
        del kept[0]
    for line in new.split(b"\n"):
        if kept and line == kept[-1]:
            kept.pop()
        else:
            added.append(line)
    return None if kept else b"\n".join(added)
