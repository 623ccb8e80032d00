"""The next step that a message names, in the language of the surface that shows it.

Messages are written, and stored, with bare commands: "Use `stop` first." A shell gets `goalward stop`, and
an editor with buttons gets one. Only the phrases below count, so what an agent or a judge has written can
call up nothing but these.
"""

import re
from dataclasses import dataclass, replace
from typing import NamedTuple


@dataclass(frozen=True)
class Button:
    """`title`, `text` and `goal` may name the phrase's groups. `then_retry` repeats the refused command."""

    title: str
    command: str
    text: str | None = None
    then_retry: bool = False
    goal: str | None = None


class Remedy(NamedTuple):
    phrase: str  # compiled on first use, which `status` seldom comes to
    beside_buttons: str
    buttons: tuple[Button, ...]


def _remedy(phrase: str, beside_buttons: str, *buttons: Button) -> Remedy:
    return Remedy(phrase, beside_buttons, buttons)


def _in_palette(name: str, command: str) -> Remedy:
    return _remedy(re.escape(f'"{name}"'), r"\g<0>", Button(name.partition(": ")[2], command))


_ANOTHER_AGENT = Button("Resume with Another Agent", "goalward.chooseAgent", "resume")
_TRUST = Button("Trust Team Defaults", "goalward.trust")
_LIST = Button("List Goals", "goalward.list")
_HISTORY = Button("Show History", "goalward.history")
_ID = "([0-9a-f]{12})"
_MERGE_ANYWAY = Button("Merge Anyway", "goalward.merge", "--anyway", goal=r"\1")
_REMOVAL = rf"`goalward clear --remove-worktree --goal {_ID}` removes"
_REMOVE_WORKTREE = Button("Remove Worktree", "goalward.clear", "--remove-worktree", goal=r"\1")

_REMEDIES = (
    _remedy(
        r" ?Raise it with `resume (--(?:tokens|max-time|max-cost) ([0-9.]{1,20}[km]?))`\.",
        "",
        Button(r"Raise It to \2 and Resume", "goalward.resume", r"\1"),
    ),
    _remedy(r": go back to it with `rollback [0-9]{1,9}`\.", "."),  # `best_turn` gives its button
    _remedy(r" ?`rollback undo` takes that back\.", "", Button("Undo", "goalward.rollback", "undo")),
    _remedy(r" ?The command `back` returns to it\.", "", Button("Go Back", "goalward.back")),
    _remedy(r" ?Use `stop` first\.", "", Button("Stop It and Go On", "goalward.stop", then_retry=True)),
    _remedy(
        r"First `answer revert`, `answer allow` or `answer mine`\.",
        "Decide about them first.",
        Button("Answer", "goalward.answer"),
    ),
    _remedy(
        r"and answer again, or `answer allow` or `answer mine`\.",
        "and answer again.",
        Button("Answer", "goalward.answer"),
    ),
    _remedy(r"go on with `resume --agent NAME`", "go on with another agent", _ANOTHER_AGENT),
    _remedy(r"another agent: `resume --agent NAME`", "another agent", _ANOTHER_AGENT),
    _remedy(r"use `resume --model` or `resume --agent`", "use another agent", _ANOTHER_AGENT),
    _remedy(r"a larger model with `resume --model NAME`", "an agent with a larger model", _ANOTHER_AGENT),
    _remedy(
        r"Resume with --allow COMMAND or --approve all, or where you can be asked\.", "Resume to be asked."
    ),
    _remedy(r" ?In a shell, --yes takes (`[^`]+`)\.", r" This project has \1."),
    _remedy(r"`run --worktree` makes one", 'The background button of "Set Goal" makes one'),
    _remedy(rf" ?`goalward attach {_ID}` follows it to its end\.", ""),
    _remedy(rf" with `goalward merge {_ID} --anyway`", "", _MERGE_ANYWAY),
    _remedy(rf" ?`goalward merge {_ID} --anyway` brings that in\.", "", _MERGE_ANYWAY),
    _remedy(rf"\s?{_REMOVAL} (?:it|its worktree)\.", "", _REMOVE_WORKTREE),
    _remedy(rf"{_REMOVAL} it, and keeps", "Removing it keeps", _REMOVE_WORKTREE),
    _remedy(
        rf" ?`goalward resume --goal {_ID}` returns to it\.",
        "",
        Button("Return to It", "goalward.resume", r"--goal \1"),
    ),
    _remedy(r" ?`goalward list` and `goalward history` show ids\.", "", _LIST, _HISTORY),
    _remedy(r" ?See `goalward list`\.", "", _LIST),
    _remedy(rf"(?m)(?<= )goalward merge {_ID}$", "ready to merge", _LIST),
    _remedy(rf"(?m): goalward attach {_ID}$", "", _LIST),
    _remedy(r" ?`goalward clear --remove-worktree --goal ID` removes one\.", "", _LIST),
    _remedy(r"run `goalward trust`", "trust it", _TRUST),
    _remedy(r"until `goalward trust`", "until you trust that", _TRUST),
    _remedy(r"`goalward trust` lets", "Trusting it lets", _TRUST),
    _remedy(r" ?`goalward init` writes one\.", "", Button("Write Team Defaults", "goalward.init")),
    _remedy(
        r", or give an ACP agent's command as --agent or as agent\.command in the settings\.",
        ".",
        Button("Choose Agent", "goalward.chooseAgent"),
    ),
    _remedy(r"Name a known agent \(|Copilot CLI", r"\g<0>", Button("Choose Agent", "goalward.chooseAgent")),
    _in_palette("Chat: Manage Language Models", "workbench.action.chat.manage"),
    _in_palette("Goal: Choose Agent", "goalward.chooseAgent"),
    _in_palette("Goal: Choose Judge", "goalward.chooseJudge"),
    _in_palette("Goal: Set the Judge's API Key", "goalward.setJudgeKey"),
)
_BARE_COMMAND = re.compile(r"`(resume|rollback|back|stop|answer)\b")


def for_a_shell(text: str, naming: str = "") -> str:
    """`naming` is the flag that picks the goal, where the shell is not in its folder."""
    for remedy in _REMEDIES if "`" in text else ():
        text = re.sub(
            remedy.phrase, lambda found: _BARE_COMMAND.sub(rf"`goalward \1{naming}", found[0]), text
        )
    return text


def with_buttons(text: str) -> tuple[str, list[Button]]:
    buttons: dict[str, Button] = {}
    for phrase, words, offered in _REMEDIES:
        if found := re.search(phrase, text):
            text = re.sub(phrase, words, text)
            for button in offered:
                title = found.expand(button.title)
                argument, goal = (each and found.expand(each) for each in (button.text, button.goal))
                buttons[title] = replace(button, title=title, text=argument, goal=goal)
    return text.strip(), list(buttons.values())
