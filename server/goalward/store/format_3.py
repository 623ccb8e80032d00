"""From stored format 2 to 3. Format 2 kept remedies only as sentences, which are read here one last time."""

import re
import sqlite3

from goalward.store.format_2 import Record, rewrite
from goalward.store.format_3_plans import part_plan

# Each row has a sentence as it was written, the text that replaces it, and the remedy that it names.
_REMEDIES = (
    (r" Raise it with `resume (?P<argument>--(?:tokens|max-time|max-cost) [\d.km]+)`\.", "", "raise_limit"),
    (
        r" (?P<detail>(?:Turn \d+|The start) was the best, [^:]+): "
        r"go back to it with `rollback (?P<argument>\d+)`\.",
        "",
        "go_to_best_turn",
    ),
    (r" Resume with --allow COMMAND or --approve all, or where you can be asked\.", "", "allow_requests"),
    (r", or (?:go on with|use `resume --model` or) `resume --agent(?: NAME)?`\.", ".", "resume_with_agent"),
    (r", or choose (?P<detail>a larger) model with `resume --model NAME`\.", ".", "resume_with_model"),
    (r" Sign in to chat(?: in VS Code)?, or [^.]+ Language Models\"(?:, then try again)?\.", "", "sign_in"),
    (r" Or use another agent: run \"Goal: Choose Agent\"\.", "", "choose_agent"),
    (r" Or use another agent, such as Copilot CLI: `copilot`\.", "", "try_copilot"),
    (r" Name a known agent \((?P<detail>[^()]+)\), or give [^.]+ ACP agent\.", "", "name_agent"),
    (r" Run \"Goal: Choose Judge\"\.", "", "choose_judge"),
    (r" It has none\. Give one with \"Goal: Set the Judge's API Key\"\.", "", "give_key"),
    (r" It is the one that VS Code keeps\. Replace it with \"Goal: [^\"]+\"\.", "", "replace_key"),
    (r" (?P<detail>To accept that,|Read it, then) run `goalward trust`\.", "", "trust"),
)
_TOPICS = {
    "no_check": r"This goal has no check",
    "not_enforced": r"The boundaries are not a list of paths",
    "nobody_to_ask": r"Nobody is here to answer permission requests",
    "baseline": r"The check `(.*)` (?:already passes|fails now|cannot start|takes over)",
    "delivery": r".*(?:Left uncommitted|could not be set aside)",
}


def to_format_3(db: sqlite3.Connection) -> None:
    rewrite(db, "goals", _goal)


def _goal(goal: Record) -> None:
    goal["unanswered"] = goal.pop("set_aside", [])
    checks = [check["command"] for check in goal["baseline"] or ()]
    goal["warnings"] = [_warning(text, checks) for text in goal["warnings"]]
    if goal["status"] == {"reason": "Replaced by a new goal.", "kind": "cleared"}:
        goal["status"]["replaced"] = True
    for state in filter(None, (goal, goal.get("before_rollback"))):
        stopped = [state["status"]] if state["status"]["kind"] in ("paused", "blocked") else []
        if plan := state.get("plan"):
            stopped += [*plan["tasks"], plan["current"] and plan["current"]["ending"]]
        for record in filter(None, stopped):
            record["reason"], record["remedies"] = _parted(record.get("reason", ""))
    if goal.get("plan"):
        part_plan(goal)


def _warning(text: str, checks: list[str]) -> Record:
    text, remedies = _parted(text)
    warning: Record = {"text": text, "remedies": remedies}
    for topic, start in _TOPICS.items():
        if found := re.match(start, text):
            # the warning has the check on one line, and perhaps cut
            named = found[1].removesuffix("…") if topic == "baseline" else None
            fitting = (check for check in checks if named and " ".join(check.split()).startswith(named))
            return warning | {"topic": topic, "check": min(fitting, key=len, default=named)}
    return warning


def _parted(text: str) -> tuple[str, list[Record]]:
    remedies = []
    for sentence, rest, kind in _REMEDIES:
        if found := re.search(sentence, text):
            text = text.replace(found[0], rest, 1)
            remedies.append({"kind": kind, **found.groupdict()})
    return text, remedies
