"""Reading a verdict. Whatever is doubtful is unreadable, and never done."""

import re
from typing import Any, Literal

from goalward.goal.evidence import Ruling, Verdict
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.spelling import squeezed
from goalward.goal.text import one_line
from goalward.judge.answers import Found, Unreadable, clean, read_answer
from goalward.judge.files import plain_path
from goalward.judge.lookup import ROOT, Wanted
from goalward.ports import Schema

Kind = Literal["done", "continue", "wait", "blocked"]
_KINDS: tuple[Kind, ...] = ("done", "continue", "wait", "blocked")
_REQUESTS = ("read", "list", "search")
_VERDICT_KEY = re.compile(r"""["'](?:verdict|done)["']\s*:""", re.I)
_NOTHING = ("", "none", "na", "null", "nothing")
_LONGEST_REASON = 2_000
_LONGEST_EVIDENCE = 500
_LONGEST_SEARCH = 200
_MOST_UNMET = 50
_MOST_UNRELATED = 20
MOST_REQUESTED = 5


def answer_schema(may_read: bool) -> Schema:
    """The length limits keep a small model from rambling until the timeout."""
    short = {"type": "string", "maxLength": 200}
    asked = {"type": "array", "items": short, "maxItems": MOST_REQUESTED}
    ruling = {"name": short, "evidence": {"type": "string", "maxLength": 300}, "met": {"type": "boolean"}}
    properties = {
        "criteria": {
            "type": "array",
            "items": {"type": "object", "properties": ruling, "required": [*ruling]},
            "maxItems": _MOST_UNMET,
        },
        "unrelated": {"type": "array", "items": short, "maxItems": _MOST_UNRELATED},
        "closer": {"type": "boolean"},
        "verdict": {"type": "string", "enum": [*_KINDS, *["read"] * may_read]},
        "reason": {"type": "string", "minLength": 1, "maxLength": 600},
        "wait_on_pid": {"type": "integer"},
        "wait_on_session": {"type": "string", "maxLength": 100},
        "wait_for_seconds": {"type": "integer"},
        **({"files": asked, "search": asked} if may_read else {}),
    }
    required = ["criteria", "unrelated", "closer", "verdict", "reason"]
    return {"type": "object", "properties": properties, "required": required}


def read_request(text: str) -> Wanted | None:
    """What the judge wants to see before it decides, if anything."""
    for value in (found.value for found in read_answer(text).objects):
        kind = value.get("verdict", next((name for name in _REQUESTS if name in value), ""))
        if str(kind).strip().lower() in _REQUESTS:
            named = (path for key in ("files", "read", "list") for path in _texts(value.get(key)))
            paths = filter(None, (ROOT if path in (".", "./", "/") else plain_path(path) for path in named))
            texts = (each.partition("\n")[0][:_LONGEST_SEARCH] for each in _texts(value.get("search")))
            wanted = Wanted(*(tuple(dict.fromkeys(each))[:MOST_REQUESTED] for each in (paths, texts)))
            if wanted == Wanted():
                raise Unreadable('it asks to read, but "files" and "search" name nothing')
            return wanted
    return None


def read_verdict(text: str, spec: GoalSpec, question: str) -> Verdict:
    """`question` is what the judge was shown.

    It is needed to recognise a verdict that was copied from the evidence.
    """
    answer = read_answer(text)
    candidates = [found for found in answer.objects if "verdict" in found.value or "done" in found.value]
    if _VERDICT_KEY.search(answer.prose):
        raise Unreadable("its JSON is broken or incomplete")
    if not candidates:
        raise Unreadable("it holds no verdict")
    if len({_kind(found.value) for found in candidates}) > 1:
        raise Unreadable("it holds verdicts that conflict")
    verdicts = [_verdict(found.value, spec) for found in candidates]
    verdict = max(reversed(verdicts), key=lambda each: bool(each.unmet))
    has_prose = squeezed(answer.prose) not in ("", "json")
    if verdict.verdict == "done" and has_prose and _is_quoted(candidates[-1], question):
        raise Unreadable("it only quotes a verdict")
    return verdict


def _is_quoted(found: Found, question: str) -> bool:
    return bool(squeezed(found.rest_of_line)) or "".join(found.source.split()) in "".join(question.split())


def _kind(value: dict[str, Any]) -> Kind:
    done = value.get("done")
    if not isinstance(done, bool | None):
        raise Unreadable('"done" is neither true nor false')
    if "verdict" not in value and done is not None:
        return "done" if done else "continue"
    kind = next((kind for kind in _KINDS if kind == str(value.get("verdict")).strip().lower()), None)
    if not kind:
        raise Unreadable(f'"verdict" is not one of {", ".join(_KINDS)}')
    if done is not None and done != (kind == "done"):
        raise Unreadable('"verdict" and "done" conflict')
    return kind


def _verdict(value: dict[str, Any], spec: GoalSpec) -> Verdict:
    kind, reason = _kind(value), value.get("reason")
    if not isinstance(reason, str) or not clean(reason):
        raise Unreadable('it gives no "reason" as text')
    listed = _unmet(value.get("unmet"), spec, kind)
    rulings = _rulings(value.get("criteria"), spec, kind)
    unmet = tuple(dict.fromkeys((*listed, *(each.name for each in rulings if not each.met))))
    unrelated = (each for each in _texts(value.get("unrelated")) if squeezed(each) not in _NOTHING)
    verdict = Verdict(
        kind,
        one_line(clean(reason), _LONGEST_REASON),
        unmet[:_MOST_UNMET],
        criteria=tuple(replace(each, met=each.name not in unmet) for each in rulings[:_MOST_UNMET]),
        unrelated=tuple(dict.fromkeys(one_line(each, 300) for each in unrelated))[:_MOST_UNRELATED],
        closer=_truth(value.get("closer")),
    )
    if kind != "wait":
        return verdict
    pid, session = _positive(value.get("wait_on_pid")), value.get("wait_on_session")
    return replace(
        verdict,
        wait_on_pid=int(pid) if pid and pid.is_integer() else None,
        wait_on_session=one_line(clean(str(session))) or None if type(session) in (str, int) else None,
        wait_for_seconds=_positive(value.get("wait_for_seconds")),
    )


def _unmet(value: object, spec: GoalSpec, kind: Kind) -> tuple[str, ...]:
    members = _members(value)
    if kind == "done" and any(type(member) not in (str, int) for member in members):
        raise Unreadable('"unmet" is not a list of names')
    texts = (clean(str(member)) for member in members if type(member) in (str, int))
    return tuple(_name(text, spec) for text in texts if squeezed(text) not in _NOTHING)


def _rulings(value: object, spec: GoalSpec, kind: Kind) -> list[Ruling]:
    """If one criterion has two rulings, "not met" wins."""
    if isinstance(value, dict) and "met" not in value:  # by name, as some models write it
        entries = (each if isinstance(each, dict) else {"met": each} for each in value.values())
        value = [{"name": name, **each} for name, each in zip(value, entries, strict=True)]
    rulings: dict[str, Ruling] = {}
    for entry in _members(value):
        given = entry if isinstance(entry, dict) else {}
        words, met = clean(str(given.get("name") or given.get("criterion") or "")), _truth(given.get("met"))
        if words and met is not None:
            name, evidence = _name(words, spec), " ".join(_texts(given.get("evidence")))
            if name not in rulings or not met:
                rulings[name] = Ruling(name, met, one_line(evidence, _LONGEST_EVIDENCE))
        elif kind == "done":
            raise Unreadable('each of "criteria" needs a "name", and "met" as true or false')
    return list(rulings.values())


def _name(text: str, spec: GoalSpec) -> str:
    """The criterion that the judge means, or else its own words."""
    criteria = spec.criteria()
    names = {squeezed(words): name for name, words in criteria.items()} | {squeezed(n): n for n in criteria}
    keys = map(squeezed, (text, re.split(r"[:\]]", text)[0], f"subgoal {text}"))
    return next((names[key] for key in keys if key in names), one_line(text))


def _members(value: object) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _texts(value: object) -> list[str]:
    return [text for each in _members(value) if isinstance(each, str) and (text := clean(each))]


def _truth(value: object) -> bool | None:
    return {"true": True, "yes": True, "false": False, "no": False}.get(str(value).strip().lower())


def _positive(value: object) -> float | None:
    """Models often put a number in quotes."""
    valid = re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]+)?", str(value).strip())
    return float(valid[0]) or None if valid else None
