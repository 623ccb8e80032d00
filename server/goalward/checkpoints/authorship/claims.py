"""Asking the agent which of the changes that were made while its commands ran are its own."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from goalward.checkpoints.authorship.own_work import folders_of
from goalward.checkpoints.contents.lines import LineReader
from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.records.labels import Reason, Step
from goalward.goal.text import counted, one_line
from goalward.workspace.paths.names import shown

# The labels that the agent can claim, and the label that each then becomes.
CLAIMABLE: dict[Reason, Reason] = {
    "in_turn": "vouched",
    "background": "vouched",
    "cut_short": "vouched",
    "only_copy": "own_only_copy",
}

_QUESTION = """\
Which of these changes did you make?

They appeared while your commands were running, but someone else may have been working in this folder too. \
Only your own work is committed or set aside. Start no new work, and change no file.

{}

Reply with the paths that you or your commands changed, one to a line, or with "all of them" or "none". \
Leave out any that you are unsure of."""
_MOST_LISTED = 300
_MOST_QUOTED = 3

_PATH = "\0"  # stands for a path in a sentence
_SENTENCE_END = re.compile(r"[.!;](?:\s|$)|\n")
_CLAUSE_START = re.compile(
    r"(?=\b(?:but|except|excluding|besides|apart from|other than|whereas|however)\b)"
    rf"|,(?=\s*(?:and )?not\b)|(?<=[a-z])(?:,| and)(?=\W*(?:and )?(?:{_PATH}|i |the rest))"
)
_EXCEPTION = re.compile(rf"\s*(?:except|excluding|besides|apart from|other than|but\W*{_PATH}[\W{_PATH}]*$)")
_DENIAL = re.compile(
    r"\b(?:no|not|none|nothing|never|neither|cannot|unsure|unknown|unrelated|someone|somebody|yours|theirs|"
    r"user|you|maybe|pre-?existing|already there)\b|n['\u2019]t\b"
)
_ABOUT_THE_REST = re.compile(r"\b(?:else|others?|rest|directly|by hand|manually)\b")
_THE_WHOLE = r"(?:all|both|everything|the rest|the others|them|they|these|those)\b"
_CLAIMS_ALL = re.compile(
    r"^\W*(?:yes\W*)?(?:yes|mine|all|both|everything|(?:all|both) of (?:them|these|those|the above)|"
    r"all (?:of )?(?:the |these |those )?(?:\w+ )?(?:files|changes))\W*$"
    rf"|\b(?:{_THE_WHOLE}|it|that|this)[^,]*\b(?:mine|my|by me)\b"
    rf"|\bi (?:made|wrote|changed|created|generated|claim) (?:{_THE_WHOLE}|it\b)"
    r"|^\W*(?:yes\W*)?all of them\b"
)


@dataclass
class Answer:
    own: set[str] = field(default_factory=set)
    disowned: set[str] = field(default_factory=set)


def question_about(
    objects: Objects, open_steps: Mapping[str, Sequence[Step]], edited: Collection[str]
) -> str:
    """The question for the agent. In a file that it has also `edited`, the lines in doubt are quoted."""
    quoted = [step for path in open_steps.keys() & edited for step in open_steps[path]]
    lines = LineReader(objects, (entry for step in quoted for entry in (step.before, step.after)))
    rows = []
    for name, paths in _grouped(sorted(open_steps)).items():
        steps = [step for path in paths for step in open_steps[path]]
        kind = "added" if not steps[0].before else "changed" if steps[-1].after else "deleted"
        ran = list(dict.fromkeys(one_line(each, 120) for step in steps for each in step.commands))
        row = f"- `{shown(name)}`: {kind if [name] == paths else counted(len(paths), 'file')}"
        rows.append(f"{row} during: {'; '.join(ran[-_MOST_QUOTED:])}" if ran else row)
        if name in edited:
            gained = [line for step in steps for line in lines(step.after) - lines(step.before)]
            rows.append(
                "  This is about a change apart from your edits to it, so name it only if that is yours."
            )
            rows += [f"  + {one_line(line.decode(errors='replace'), 120)}" for line in gained[:_MOST_QUOTED]]
    return _QUESTION.format("\n".join(rows))


def read_answer(reply: str, paths: Collection[str]) -> Answer:
    """An unclear reply claims and disowns nothing. A path that is both claimed and denied is denied."""
    text, mentions = _masked(reply, paths)
    answer, claims_all, denies_all, heading_denies = Answer(), False, False, False
    for sentence in filter(str.strip, _SENTENCE_END.split(text.lower())):
        clauses = _CLAUSE_START.split(sentence)
        plain = [clause for clause in clauses if _PATH not in clause and _DENIAL.search(clause)]
        takes_back = any(not _ABOUT_THE_REST.search(clause) for clause in plain)
        for clause in clauses:
            denies = bool(_DENIAL.search(clause))
            if _EXCEPTION.match(clause):
                denies = denies or not _DENIAL.search(clauses[0])
            elif _PATH in clause:
                denies = denies or takes_back or (heading_denies and "mine" not in clause)
            elif not denies:
                claims_all = claims_all or bool(_CLAIMS_ALL.search(clause))
            for _ in range(clause.count(_PATH)):
                (answer.disowned if denies else answer.own).update(next(mentions))
        if _PATH not in sentence and sentence.rstrip("*_ ").endswith(":"):
            heading_denies = bool(plain) or bool(_EXCEPTION.match(clauses[-1]))
        elif takes_back and _PATH not in sentence:
            denies_all = denies_all or bool(
                re.search(r"^\W*no\W*$|\b(none|nothing|neither|mine|any)\b", sentence)
            )
    if claims_all and not denies_all and not answer.own:
        answer.own = set(paths)
    answer.own -= answer.disowned
    if answer.own or denies_all:
        answer.disowned = set(paths) - answer.own
    return answer


def _masked(reply: str, paths: Collection[str]) -> tuple[str, Iterator[list[str]]]:
    """The reply with a mark for each file, folder or glob that it names, and the paths behind each."""
    meant: dict[str, list[str]] = {}
    for path in paths:
        meant.setdefault(posixpath.basename(shown(path)), []).append(path)
    meant = {name: found for name, found in meant.items() if len(found) == 1 and "." in name}
    for path in paths:
        for folder in folders_of([shown(path)]) - {"."}:
            meant.setdefault(f"{folder}/", []).append(path)
    for glob in re.findall(r"[\w./-]*\*[\w*/-]*\.\w+|[\w./-]+/\*+", reply):
        if found := [path for path in paths if fnmatchcase(shown(path), glob)]:
            meant[glob] = found
    meant |= {shown(path): [path] for path in paths}
    reply = reply.replace(_PATH, "")
    names = "|".join(map(re.escape, sorted((name for name in meant if name in reply), key=len, reverse=True)))
    pattern = re.compile(rf"(?<![\w./-])(?:\./|/\S*?/)?({names or _PATH})(?![\w/-]|\.\w)")
    return pattern.sub(_PATH, reply), (meant[found[1]] for found in pattern.finditer(reply))


def _grouped(paths: Sequence[str]) -> dict[str, list[str]]:
    """If there are too many files to list, groups them by folder, using the deepest folders that fit."""
    groups = {path: [path] for path in paths}
    depth = max(path.count("/") for path in paths)
    while len(groups) > _MOST_LISTED and depth:
        groups = {}
        for path in paths:
            parts = path.split("/")
            groups.setdefault("/".join(parts[:depth]) + "/" * (len(parts) > depth), []).append(path)
        depth -= 1
    return groups
