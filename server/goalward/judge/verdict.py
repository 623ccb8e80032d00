"""Reading a verdict. Whatever is doubtful is unreadable, and never done."""

import re
from typing import Any, Literal

from goalward.goal.evidence import Verdict
from goalward.goal.spec import GoalSpec
from goalward.goal.spelling import squeezed
from goalward.goal.text import one_line
from goalward.judge.answers import Found, Unreadable, clean, read_answer
from goalward.judge.files import plain_path
from goalward.ports import Schema

Kind = Literal["done", "continue", "wait", "blocked"]
_KINDS: tuple[Kind, ...] = ("done", "continue", "wait", "blocked")
_VERDICT_KEY = re.compile(r"""["'](?:verdict|done)["']\s*:""", re.I)
_NOTHING = ("", "none", "na", "null", "nothing")
_LONGEST_REASON = 2_000
_MOST_UNMET = 50
MOST_REQUESTED = 5


def answer_schema(may_read: bool) -> Schema:
    """Its lengths keep a small model from rambling until the timeout."""
    names = {"type": "array", "items": {"type": "string", "maxLength": 200}}
    properties = {
        "verdict": {"type": "string", "enum": [*_KINDS, *["read"] * may_read]},
        "reason": {"type": "string", "minLength": 1, "maxLength": 600},
        "unmet": {**names, "maxItems": 20},
        "wait_on_pid": {"type": "integer"},
        "wait_on_session": {"type": "string", "maxLength": 100},
        "wait_for_seconds": {"type": "integer"},
        **({"files": {**names, "maxItems": MOST_REQUESTED}} if may_read else {}),
    }
    return {"type": "object", "properties": properties, "required": ["verdict", "reason", "unmet"]}


def read_request(text: str) -> list[str]:
    """The files that the judge wants to read before it decides, if it does."""
    for found in read_answer(text).objects:
        if str(found.value.get("verdict", "read" * ("read" in found.value))).strip().lower() == "read":
            files = found.value.get("files") or found.value.get("read")
            members = files if isinstance(files, list) else [files]
            paths = [path for each in members if isinstance(each, str) and (path := plain_path(clean(each)))]
            if not paths:
                raise Unreadable('it asks to read, but "files" names none')
            return list(dict.fromkeys(paths))[:MOST_REQUESTED]
    return []


def read_verdict(text: str, spec: GoalSpec, question: str) -> Verdict:
    """`question` is what the judge was shown, so that a verdict copied from the evidence can be told."""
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
    reason, unmet = one_line(clean(reason), _LONGEST_REASON), _unmet(value.get("unmet"), spec, kind)
    if kind != "wait":
        return Verdict(kind, reason, unmet)
    pid, session = _positive(value.get("wait_on_pid")), value.get("wait_on_session")
    return Verdict(
        kind,
        reason,
        unmet,
        wait_on_pid=int(pid) if pid and pid.is_integer() else None,
        wait_on_session=one_line(clean(str(session))) or None if type(session) in (str, int) else None,
        wait_for_seconds=_positive(value.get("wait_for_seconds")),
    )


def _unmet(value: object, spec: GoalSpec, kind: Kind) -> tuple[str, ...]:
    members = value if isinstance(value, list) else [value] if value else []
    if kind == "done" and any(type(member) not in (str, int) for member in members):
        raise Unreadable('"unmet" is not a list of names')
    criteria = spec.criteria()
    names = {squeezed(text): name for name, text in criteria.items()} | {squeezed(n): n for n in criteria}
    unmet = []
    for member in members:
        if type(member) in (str, int) and squeezed(text := clean(str(member))) not in _NOTHING:
            keys = (text, re.split(r"[:\]]", text)[0], f"subgoal {text}")
            unmet.append(
                next((names[squeezed(key)] for key in keys if squeezed(key) in names), one_line(text))
            )
    return tuple(dict.fromkeys(unmet))[:_MOST_UNMET]


def _positive(value: object) -> float | None:
    """Models often put a number in quotes."""
    valid = re.fullmatch(r"[0-9]{1,9}(?:\.[0-9]+)?", str(value).strip())
    return float(valid[0]) or None if valid else None
