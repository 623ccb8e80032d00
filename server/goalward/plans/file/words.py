"""The words that plans use for a task's state, and those that break a tie between two shapes of a file."""

import re
from typing import Literal

State = Literal["open", "done", "dropped"]

_STATES: dict[State, str] = {
    "open": r"pending|to.?do|open|new|not.(?:yet.)?(?:started|done|implemented)|planned|ready|backlog|queued"
    r"|in.?progress|doing|wip|active|started|partial|(?:in.)?review|blocked|draft"
    r"|fail(?:ing|ed|s)?|incomplete",
    "done": r"done|completed?|closed|finished|resolved|fixed|implemented|verified|merged|shipped"
    r"|pass(?:ing|ed|es)?|已?完成|已实现|已修复|完了|완료|готово|выполнено"
    r"|conclu[ií]d[oa]|completad[oa]|erledigt|terminé",
    "dropped": r"cancell?ed|deferred|skipped|dropped|rejected|obsolete|superseded|tombstone"
    r"|won.?t.?(?:do|fix)",
}
DONE_SIGNS, OPEN_SIGNS = "✅✔✓☑", "⬜☐🔲⏳🚧🔄🟡"
STATE_WORD = "|".join(_STATES.values())
DONE_WORD = _STATES["done"]
_STATE = re.compile("|".join(f"(?P<{state}>{words})" for state, words in _STATES.items()), re.I)
# What a tool that writes the one calls the other.
_DONE_FOR = {"open": "closed", "failing": "passing", "failed": "passed", "fail": "pass"}

_LEAD = r"\W{0,8}(?:[0-9.)]{1,6}\s)?"
# Boxes under these are no tasks, wherever they stand.
NO_WORK = re.compile(
    rf"{_LEAD}(?:(?:(?:acceptance|success|exit|done) criteria|definition of done)(?: \(.*\))?"
    r"|success metrics|acceptance|post-?completion|[验驗]收[标標][准準]"
    r"|out of scope|non-?goals|won.?t (?:do|fix)|(?:what )?not to do|(?:do not|don.?t) do(?: now| yet)?"
    r"|not (?:doing|planned)|validation commands"
    r"|(?:validation|review) checklist|overview|(?:\w+ )?legend)\W*$",
    re.I,
)
# It says how to tell that the work is done.
CRITERIA = re.compile(
    r"[ck]rit[eéè]r|acceptance|verif|validat|of done|done when|checkpoint|test(?:s|ing)?\b|deliverable"
    r"|[验驗][收证證]",
    re.I,
)
# An item that states a result, where work would be asked for: "All tests pass" or "Docs updated".
CONDITION = re.compile(
    r"^\W*(?:all|no|every|can)\b|\w\W* (?:is|are|can|pass(?:es)?|works?|succeeds?)\b(?!:)"
    r"|\w \w+(?:[^e]ed|ly)\W*$|[<>≤≥]=? ?[0-9]",
    re.I,
)
# How a sentence that asks for work begins.
ORDERING_VERB = re.compile(
    r"\W{0,8}(?:add|build|configure|connect|convert|create|define|delete|deploy|document|extend|extract|finish|fix"
    r"|implement|improve|initiali[sz]e|install|integrate|make|migrate|move|polish|refactor|remove|rename|replace"
    r"|rewrite|scaffold|set ?up|split|support|update|upgrade|wire|write) ",
    re.I,
)
# It explains the work.
BACKGROUND = re.compile(
    r"^(?:what|who|why|how)\b"
    r"|\b(?:overview|summary|context|background|introduction|goals?|objectives?|purpose|scope|problems?|causes?"
    r"|current(?! (?:tasks|work|sprint|priorities))|analysis|architectu\w+|design|principles|requirements?"
    r"|assumptions|decisions?|options?|approach"
    r"|alternatives?|risks?|questions?|considerations|notes?|references|appendix|examples?|scenarios?|flows?"
    r"|prerequisites|findings?|metrics|stack|structure|rollback|future|format|conventions|rules|guidelines"
    r"|troubleshooting|faq|change ?log)\b|概述|背景|目标|现状|风险|参考",
    re.I,
)
# The whole heading says that the tasks follow.
TASKS = re.compile(
    r"\W{0,8}(?:[0-9.)]{1,6}\s)?(?:\w+ ){0,2}(?:tasks|task ?(?:list|breakdown)|to[ -]?dos?(?: list)?|backlog"
    r"|steps|(?:work|action) items|задачи)(?: \(.*\))?\W*$",
    re.I,
)
# The whole file is a list of work, by its title or its name.
WORK_LIST = re.compile(r"(?<![a-z])(?:to-?dos?|backlog|road.?map)(?![a-z])", re.I)
# The heading has to do with the work.
WORK = re.compile(
    r"\b(?:tasks?|to-?dos?|steps|plan|impl[eé]ment\w+|execution|changes|phases|milestones?|roadmap|progress"
    r"|work|build order)\b|任务|实施|步骤|顺序|순서|задачи|план",
    re.I,
)
# The chapter of a longer document that has its work.
CHAPTER = re.compile(r"(?:implementation |delivery )?(?:milestones|phases|roadmap|tasks)\W*", re.I)
ORDER = re.compile(
    r"phase|step|stage|milestone|sprint|fase|faz|paso|schritt|adım|étape|этап|фаза|шаг|阶段|第", re.I
)
# After numbered work, it says how to tell that all of that is done.
CLOSING = re.compile(r"(?:final|launch|release|completion) checklist|^\W*completion\W*$", re.I)
NEXT = re.compile(r"\bnext steps\b", re.I)  # with which a plan may end, whatever came before
_PUT_OFF = (
    r"(?:future|optional|later|stretch|deferred|cancell?ed|skipped|opcional|optionnel|opsiyonel|опционально)\b"
    r"|可选|可選|跳过|任意"
)
_WHEN_ABLE = r"(?:optional|later|stretch|opcional|可[选選])"
LATER = re.compile(rf"[(\[（](?:{_PUT_OFF})|^⏸", re.I)
# In an item it comes first or last, since "(optional)" amid the words may describe a field to add.
TAGGED_LATER = re.compile(
    rf"[(（](?:{_PUT_OFF})(?:\W[^()（）]{{0,80}})?[)）]\W{{0,4}}$"
    rf"|^[^\w`]{{0,4}}(?:\(P[0-9]\) \W{{0,2}})?"
    rf"(?:{_WHEN_ABLE}[*_]{{0,2}}(?::[*_]{{0,2}} |：)|[(\[（]{_WHEN_ABLE}\w{{0,4}}[)\]）])"
    r"| [-–—] \W{0,2}(?-i:SKIP(?:PED)?|CUT|DROPPED|DEFERRED)(?:\W*$| \()|→ superseded(?:\W*$| by )",
    re.I,
)
FUTURE = re.compile(
    rf"{_LEAD}(?:future|post.?mvp|nice.to.haves?|stretch goals?"
    r"|ideas|someday|icebox|parking lot|wish.?list"
    r"|(?:deferred|postponed|parked|on hold|(?:maybe|possibly) later)(?! \w)|futur[oa]s?)\b"
    rf"|{_LEAD}(?:향후|未来|未來|将来|今後)",
    re.I,
)
FOR_LATER = re.compile(r"(?:future \w+|later|deferred)(?: \(.*\))?\W*", re.I)  # all that a step is called
FINISHED = re.compile(
    rf"{_LEAD}(?:(?:recently|already) |what(?:'s| is| was| has)(?: been)? )?(?!pass|complete )"
    # "Completed" can only speak of work, where "Closed captions" and "Fixed prices" are features.
    rf"(?:(?:completed|finished|implemented) \w+s|(?:{DONE_WORD}|delivered|released)"
    r"(?: (?:tasks|items|work|features|phases|issues|bugs|to-?do'?s|so far"
    r"|(?:in|for|on|this) .*|v?[0-9].*))?)"
    r"(?: \(.*\)| [-–—] .*)?\W*",
    re.I,
)
# It ranks the work under it, and is none itself.
PRIORITY = re.compile(r"\W{0,8}(?:P[0-9](?![\w.-])|(?:\w+[ -])?priority(?: [0-9]|\W*$|:| [-–—(]))", re.I)
# What a template leaves to be filled in.
BLANK = re.compile(r"(?<![\w`])(?:<[a-z][\w ()/-]+>|\{\{?[\w ]+\}\}?|\[[A-Za-z][A-Za-z /]+\](?![(\[]))(?!`)")
_NO_TASKS = r"no (?:[\w-]+ ){0,3}(?:tasks?|work|items|issues|bugs|blockers)"
_NEEDED = r"(?: are| is)?(?: (?:needed|required|yet|remain\w*|left|(?:for|in|at) this \w+)){1,2}"
PLACEHOLDER = re.compile(
    r"[\W_]{0,9}(?:(?:none|nothing)(?: (?:yet|currently|so far|at \w+ \w+"
    r"|for now|identified))?|n/a|tbd)?[\W_]{0,9}"
    # "No tasks" may say why, unless it could be a case to handle, as in "No items: show a hint".
    rf"|\W{{0,9}}(?:T[0-9]{{1,5}} \W{{0,3}})?(?:{_NO_TASKS}[\W_]{{0,9}}"
    rf"|(?:(?:{_NO_TASKS}|none){_NEEDED}|n/a)(?:[\W_]{{0,9}}|[*_]{{0,2}}(?:[.;:]| [-–—(]).*))",
    re.I,
)


def state_of(text: str) -> State | None:
    """Of a status such as `in_progress`, `✅ Done` or `[x]`. None if it says nothing that is known."""
    if word := _STATE.fullmatch(re.sub(r"^\W+|\W+$", "", text)):
        return next(state for state in _STATES if word[state])
    if text.lower() == "[x]" or any(sign in text[:1] for sign in DONE_SIGNS):
        return "done"
    return "open" if text == "[ ]" or any(sign in text[:1] for sign in OPEN_SIGNS) else None


def spellings(statuses: list[str], done: str = "done") -> tuple[str, str]:
    """How a file with these statuses writes an open task and a done one."""
    opened = [status for status in statuses if state_of(status) == "open"]
    under_way = re.compile(r"progress|doing|wip|active|review|blocked|partial|[🚧🔄🟡]", re.I)
    todo = next((status for status in opened if not under_way.search(status)), "")
    own = next((status for status in statuses if state_of(status) == "done"), "")
    model = todo or own or next(iter(opened), "")
    if model.startswith("["):
        return "[ ]", "[x]"
    if model and not any(map(str.isalpha, model)):
        return todo or "⬜", own or "✅"
    fresh = next((word for word, closed in _DONE_FOR.items() if closed == own.lower()), "pending")
    return todo or _like(model, fresh), own or _like(model, _DONE_FOR.get(todo.lower(), done))


def _like(model: str, word: str) -> str:
    return word.upper() if model.isupper() else word.capitalize() if model != model.lower() else word
