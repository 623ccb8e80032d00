"""How a heading or a list's item that has no box says that it is done."""

import re

from goalward.plans.file.model import Box
from goalward.plans.file.outline import Node
from goalward.plans.file.words import DONE_SIGNS, DONE_WORD, OPEN_SIGNS, STATE_WORD, spellings, state_of

_SIGN = rf"[{DONE_SIGNS}{OPEN_SIGNS}]\ufe0f?"
_DONE = rf"(?i:{DONE_WORD})"
_BEFORE_TITLE = rf"(?!{_DONE}\W*(?:$|[(0-9]))[\w*`\[]"
_DASH = r"(?: [-–—](?= ))?"
_SAYS_DONE = rf"[{DONE_SIGNS}]\ufe0f? ?\*{{0,2}}{_DONE}\b"
_IN_TITLE = re.compile(
    # "✅ Cart", "[DONE] Cart" and "DONE: Cart"
    rf"(?<![^\s#])(?:(?P<first>{_SIGN} )(?={_BEFORE_TITLE})|\[(?:DONE|COMPLETED?)\] (?=\w)"
    r"|(?P<label>DONE:|Done -) (?=\w))"
    # "Cart: ✅ Done in May" and "Cart ✅ Done: with a total", but not "Show ✅ Done when it is saved"
    rf"|(?<=[*:.)`–—-]) {_SAYS_DONE}(?= \w)"
    rf"|(?<=\w) {_SAYS_DONE}(?=[:,;.] \w| [-–—] \w| (?:in|on|via) [\w#`]*[0-9])"
    # "Cart ✅ TAMAMLANDI", in a word of another language, but not "✅ READY" or "✅ APPROVED"
    rf"|(?<=\S) [{DONE_SIGNS}]\ufe0f? (?!(?i:{STATE_WORD})\b|[A-Z]+ED\b)"
    r"[A-ZÀ-ÞА-Я]{5,20}(?=\W{0,4}$| [(—–-])"
    # "Cart ✅" and "Cart (✅ Complete)"
    rf"|(?! {_SIGN} {_BEFORE_TITLE}){_DASH} ?(?:[(\[]|\*\*)?{_SIGN}"
    rf"(?: ?\*{{0,2}}(?i:{STATE_WORD})\b)?(?:[)\]]|(?<=\w)\*\*(?!\S))?"
    # "Cart (done, 3 May)"
    rf"|{_DASH} \*{{0,2}}[(\[](?:{_DONE}|[xX])"
    rf"(?:!{{1,3}}|(?:[,:]| [-–—])[^()\[\]]{{0,40}}| [0-9][0-9/.-]{{0,10}})?[)\]]\*{{0,2}}(?!\S)"
    # The same in full-width brackets, which need no space around them
    rf"| ?（(?:\w{{1,9}}・)?{_DONE}(?:[，・][^（）]{{0,40}})?）"
    # "Cart - Done" and "Cart DONE"
    rf"|(?: [-–—] (?i:done|completed?)|{_DASH} (?:DONE|COMPLETED?))(?=\W{{0,9}}$| \(| [0-9]{{4}}-)"
)
STATUS_LINE = re.compile(
    # Before a box, the word may be of any language.
    # Other fields may come first on its line.
    r"\s*(?:[-*+>|]\s+)?(?:[*_]{0,2}\w[\w ]{1,20}[*_]{0,2}:[^|·•]{1,60}[|·•] ){0,5}"
    r"[*_]{0,2}(?:(?:(?i:(?:\w{1,10} ?[(（])?status[)）]?|状态|狀態|상태|статус)"
    r"|[^\W\d_]{2,10}(?=[*_:： ]{1,6}\[[ xX]\](?![(\[])))"
    r"[*_]{0,2}(?:[:：]| \|)[*_`\s]{0,6}(?:\[(?=\w\w))?"
    # A sign and its word need no label, where they are all that the line says.
    rf"|(?={_SAYS_DONE}\W{{0,4}}(?:$|\(|(?:on )?[0-9]{{4}}-)))"
    rf"(?P<value>(?:[^\w\s*`\[]{{1,2}} ?)?(?i:{STATE_WORD})\b|{_SIGN}|\[[ xX]\])"
    # A list of values describes a field, and no task.
    r"(?![*_`]{0,2}\s?(?:[|/](?![^|:]{1,24}:|\s*$)|,? or |, \w+,))"
)
_LEAD = re.compile(r"\W{0,12}(?:(?:\w{1,20} )?\w{0,6}[0-9][\w.]{0,9}\W{1,6})?")
_UNDER_WAY = re.compile(r" ?\((?:in progress|partial\w*|current)\)", re.I)  # it overrules a tick before it
TICK = " ✅"
_LONGEST_TITLE = 2000


def without_mark(title: str) -> str:
    bare = title
    for found in reversed(_marks_in(title)):
        bare = bare[: found.start()] + bare[found.end() :]
    return bare.strip() or title


def _marks_in(title: str) -> list[re.Match[str]]:
    """A sign amid the words, as in "Show ✅ when it is saved", is part of what the task asks."""
    found = _IN_TITLE.finditer(title) if len(title) <= _LONGEST_TITLE else ()
    found = (each for each in found if not _UNDER_WAY.match(title, each.end()))
    return [
        each
        for each in found
        if not (each["first"] or each["label"]) or _LEAD.fullmatch(title, 0, each.start())
    ]


def status_of(node: Node) -> tuple[int, int, re.Match[str]] | None:
    """The number, the column and the match of its own `Status:` line."""
    for part in node.content:
        if not isinstance(part, Node) and (found := STATUS_LINE.match(part.text)):
            return part.span.line, part.span.column, found
    return None


def says_done(heading: Node) -> bool:
    """By a mark after its title, or else by its `Status:` line. A sign in front is an icon."""
    marks = [each[0] for each in _marks_in(heading.title) if each.start()]
    if marks:
        return not any(sign in marks[0] for sign in OPEN_SIGNS)
    return bool((status := status_of(heading)) and state_of(status[2]["value"]) == "done")


def written_mark(node: Node, starts: list[int], statuses: tuple[str, str]) -> Box | None:
    """A sign or a word in its title, or else its `Status:` line. `statuses` are the file's words for that."""
    line = node.line
    at = starts[line.number] + line.column
    found = next(iter(_marks_in(line.text)), None)
    is_open = found and any(sign in found[0] for sign in OPEN_SIGNS)
    if found and not is_open:
        return Box(at + found.start(), at + found.end(), True, ("", found[0]))
    if status := status_of(node):
        number, column, match = status
        start, end = (starts[number] + column + edge for edge in match.span("value"))
        return Box(start, end, state_of(match["value"]) == "done", statuses)
    if found:
        return Box(at + found.start(), at + found.end(), False, (found[0], "✅ " if found["first"] else TICK))
    return None


def room_for_mark(node: Node, starts: list[int]) -> Box:
    """The end of its first line, which is where people put the tick."""
    line = node.line.without_comment()
    end = starts[line.number] + line.column + len(line.text.rstrip().removesuffix(" " + "#" * node.level))
    return Box(end, end, False, ("", TICK))


def status_words(root: Node) -> tuple[str, str]:
    found = [status[2]["value"] for node in root.below() if (status := status_of(node))]
    return spellings(found, "complete")
