"""The paths that a prose boundary names. What it excludes is never offered as allowed."""

import re
from collections.abc import Iterator

from goalward.goal.spec import GoalSpec
from goalward.goal.suggestions.words import mid_line_values, without_punctuation
from goalward.goal.syntax.markdown import BULLET, HEADING, without_code
from goalward.goal.syntax.paths import file_name, may_be_outside, read_path
from goalward.goal.syntax.reader import guarded
from goalward.goal.syntax.reading import Exists

_MOST_PATHS = 20
_NEGATION = re.compile(
    r"not|never|no|nothing|neither|without|except|exclud\w+|outside|avoid|skip|ignore|out|non-goals?|forbid\w*"
    r"|prohibited|protected|away|than|instead|apart|besides|minus|bar(?:ring)?"
    r"|\w+n['’]t|dont|cannot|не|кроме|без|нельзя",
    re.I,
)
# These phrases exclude the paths on either side of them.
_HANDS_OFF = re.compile(
    r"\b(?:alone|untouched|unchanged|intact|frozen|off[- ]limits|read-only|as[- ](?:it )?is|as they are"
    r"|out[- ]of[- ](?:scope|bounds)|hands[- ]off|for reference)\b",
    re.I,
)
# These phrases exclude the paths before them.
_MUST_NOT = re.compile(
    r" ?[(—–:-]? ?(?:(?:must|should|may|shall|is|are|will|can) ?(?:not|never|n['’]t)|can['’]t|won['’]t"
    r"|(?:is |are )?(?:forbidden|excluded|protected)|не (?:трога|меня)\w+"
    r"|(?:do not|don['’]t|never) (?:touch|edit|change|modify)(?: (?:it|them|this|these))?\W{0,3}$)",
    re.I,
)
_CLAUSE = re.compile(r"[.;!](?:\s|$)|,? (?:but|но) ")
_WORD = re.compile(r"`[^`]+`|(?:\{[^{}\s]*\}|[^\s,;()])+")
_NAME = re.compile(r"[\w./-]*[\w/]")
_BARE_LIST = re.compile(r"(?:[\w./-]{1,200}, ){1,50}[\w./-]{1,200}")
_OPENS_LIST = re.compile(r"[:：][*_]{0,2}\s*$|^\s*\*\*[^*/]+\*\*\s*$")


def suggested_paths(spec: GoalSpec, exists: Exists) -> tuple[str, ...]:
    if spec.paths:
        return ()
    typed = (text for line in spec.objective.splitlines() for _, text in mid_line_values(line, "boundaries"))
    prose = spec.contract.boundaries or "\n".join(typed)
    found = list(_in_lines(prose, guarded(exists)))
    if (
        found
        and _BARE_LIST.fullmatch(prose)
        and not any(map(_NEGATION.fullmatch, names := _NAME.findall(prose)))
    ):
        # Offer all of the list or none of it, since part of it would shut the agent out of the rest.
        found = (
            []
            if any(map(may_be_outside, names))
            else [read_path(name, lambda _: True) or name for name in names]
        )
    paths = sorted(dict.fromkeys(found), key=lambda path: path.startswith("!"))
    return () if len(paths) > _MOST_PATHS or _contradicts_itself(paths) else tuple(paths)


def _contradicts_itself(paths: list[str]) -> bool:
    excluded = [path[1:].rstrip("/") for path in paths if path.startswith("!")]
    return any(f"{path}/".startswith(f"{other}/") for path in paths for other in excluded)


def _in_lines(prose: str, exists: Exists) -> Iterator[str]:
    """A line such as "Out of scope:" applies to the lines below it."""
    listing_excluded = False
    prose = re.sub(r"\b((?:any|every)(?:thing|where)|all) but\b", r"\1 except", prose, flags=re.I)
    # Join wrapped lines first, so that a "not" still applies to the rest of its sentence.
    for line in re.sub(r"(?<=[\w,`/])\n[ \t]*(?=[a-z`])", " ", prose).splitlines():
        opens_list = HEADING.match(line) or _OPENS_LIST.search(line[-200:])
        if opens_list and not (listing_excluded and line[:1].isspace()):
            listing_excluded = _excludes(_CLAUSE.split(line)[-1])
        bullet = BULLET.match(line)
        for clause in _CLAUSE.split(line[bullet.end() if bullet else 0 :]):
            yield from _in_clause(clause, exists, listing_excluded and not opens_list)


def _excludes(introduction: str) -> bool:
    excluded = False
    for word in _WORD.findall(introduction):
        excluded = _after(word.strip("*_:"), excluded)
    return excluded or bool(_HANDS_OFF.search(introduction))


def _after(word: str, excluded: bool) -> bool:
    if word.lower() in ("outside", "except", "кроме"):  # "Nothing outside src" allows src.
        return not excluded
    return word.lower() not in ("only", "только") and (excluded or bool(_NEGATION.fullmatch(word)))


def _in_clause(clause: str, exists: Exists, excluded: bool) -> list[str]:
    hands_off = bool(_HANDS_OFF.search(without_code(clause)))
    paths: list[str] = []
    run = 0  # where the latest "a, b and c" starts in `paths`
    previous = ""
    for match in _WORD.finditer(clause):
        word = without_punctuation(match[0])
        if word in ("tests", "тесты") and previous in ("its", "their", "его", "их", "её") and paths:
            beside = f"tests/{paths[-1].rstrip('/').rpartition('/')[2].removeprefix('!')}"
            pattern = next(filter(exists, (beside, "tests")), None)
        else:
            pattern = None if _NEGATION.fullmatch(word) else _evident_path(word, exists)
        if pattern:
            paths.append(_excluding(pattern) if excluded or hands_off else pattern)
            if must_not := _MUST_NOT.match(clause, match.end()):
                run = len(paths) - 1 if "(" in must_not[0] else run
                paths[run:] = map(_excluding, paths[run:])
        else:
            excluded = _after(word.strip("*_:"), excluded)
            run = run if word in ("and", "or", "и", "its", "their") else len(paths)
        previous = word.lower()
    return paths


def _excluding(pattern: str) -> str:
    return "!" + pattern.removeprefix("!")


def _evident_path(word: str, exists: Exists) -> str | None:
    word = re.sub(r":[0-9]+(?:[-,][0-9]+)*(?=`?$)", "", word)  # drop line numbers, as in `app.py:10-20`
    if not (pattern := read_path(word, exists) or file_name(word)):
        return None
    path = pattern.removeprefix("!")
    is_glob = "*" in path and ("/" in path or "**" not in path)  # and not half of some bold text
    is_new = path.endswith("/") or exists(path.split("/")[0]) or file_name(path.rpartition("/")[2])
    return (
        pattern
        if (exists(path) or is_glob or is_new) and path.strip("*.") and not may_be_outside(path)
        else None
    )
