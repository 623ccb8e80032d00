"""A message's remedies in the language of a shell, or as an editor's buttons."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from goalward.goal.messages import SENTENCES, Message, Remedy, RemedyKind
from goalward.goal.records import replace


class Button(Struct, frozen=True):
    """`text` is the command's argument. `then_retry` repeats the refused command."""

    title: str
    command: str
    text: str | None = None
    then_retry: bool = False
    goal: str | None = None


class _InEditor(NamedTuple):
    """Templates, like `SENTENCES`. `words` is what is left to say beside the buttons."""

    words: str
    buttons: tuple[Button, ...] = ()


def _only(*buttons: Button) -> _InEditor:
    return _InEditor("", buttons)


_ANSWER = Button("Answer", "goalward.answer")
_ANOTHER_AGENT = Button("Resume with Another Agent", "goalward.chooseAgent", "resume")
_CHOOSE_AGENT = Button("Choose Agent", "goalward.chooseAgent")
_SET_KEY = Button("Set the Judge's API Key", "goalward.setJudgeKey")
_LIST = Button("List Goals", "goalward.list")

_IN_EDITOR: dict[RemedyKind, _InEditor] = {
    "raise_limit": _only(Button("Raise It to {amount} and Resume", "goalward.resume", "{argument}")),
    "go_to_best_turn": _InEditor("{detail}."),  # the status object's `best_turn` gives its button
    "undo_rollback": _only(Button("Undo", "goalward.rollback", "undo")),
    "go_back": _only(Button("Go Back", "goalward.back")),
    "replace_goal": _only(Button("Replace It", "goalward.replace")),
    "return_to_goal": _only(Button("Return to It", "goalward.resume", "--goal {goal}")),
    "stop_first": _only(Button("Stop It and Go On", "goalward.stop", then_retry=True)),
    "answer_first": _InEditor("Decide about them first.", (_ANSWER,)),
    "answer_otherwise": _only(_ANSWER),
    "answer_taken": _InEditor("Decide about it first.", (_ANSWER,)),
    "leave_taken": _only(_ANSWER),
    "allow_requests": _InEditor("Resume to be asked."),
    "take_check": _InEditor("This project has `{argument}`."),
    "trust": _InEditor("{detail} trust it.", (Button("Trust Team Defaults", "goalward.trust"),)),
    "write_team_file": _only(Button("Write Team Defaults", "goalward.init")),
    "resume_with_agent": _InEditor("Or go on with another agent.", (_ANOTHER_AGENT,)),
    "resume_with_model": _InEditor("Or choose an agent with {detail} model.", (_ANOTHER_AGENT,)),
    "without_reviewer": _InEditor(
        "Resume to try again.", (Button("Go On Without a Review", "goalward.resume", "--reviewer none"),)
    ),
    "use_agent": _only(Button("Use {argument}", "goalward.chooseAgent", "use {argument}", then_retry=True)),
    "use_any_agent": _only(replace(_CHOOSE_AGENT, then_retry=True)),
    "give_agent_command": _only(_CHOOSE_AGENT),
    "show_ids": _only(_LIST, Button("Show History", "goalward.history")),
    "list_goals": _only(_LIST),
    "make_worktree": _InEditor('The background button of "Set Goal" makes one.'),
    "attach": _only(),
    "attach_to_answer": _InEditor("has a question", (_LIST,)),
    "merge": _InEditor("ready to merge", (_LIST,)),
    "merge_anyway": _only(Button("Merge Anyway", "goalward.merge", "--anyway", goal="{goal}")),
    "merge_by_agent": _only(Button("Have the Agent Fix It", "goalward.subgoal", "{argument}", goal="{goal}")),
    "merge_by_hand": _only(Button("Open in a New Window", "goalward.openFolder", goal="{goal}")),
    "remove_worktree": _only(Button("Remove Worktree", "goalward.clear", "--remove-worktree", goal="{goal}")),
    "remove_any_worktree": _only(_LIST),
}
# The usual sentences for these remedies suit an editor too, so they are kept beside the buttons.
_BESIDE_THE_SENTENCE: dict[RemedyKind, tuple[Button, ...]] = {
    "choose_agent": (_CHOOSE_AGENT,),
    "try_copilot": (_CHOOSE_AGENT,),
    "name_agent": (_CHOOSE_AGENT,),
    "sign_in": (Button("Manage Language Models", "workbench.action.chat.manage"),),
    "choose_judge": (Button("Choose Judge", "goalward.chooseJudge"),),
    "give_key": (_SET_KEY,),
    "replace_key": (_SET_KEY,),
    "name_key_variable": (),
}
_IN_EDITOR |= {kind: _InEditor(SENTENCES[kind], buttons) for kind, buttons in _BESIDE_THE_SENTENCE.items()}


def for_a_shell(lines: Iterable[Message], naming: str = "") -> str:
    """`naming` is the flag that picks the goal, where the shell is not in its folder."""
    return "\n".join(
        line.with_sentences([remedy.sentence("goalward ", naming) for remedy in line.remedies])
        for line in lines
    )


def with_buttons(lines: Iterable[Message]) -> tuple[str, list[Button]]:
    texts, buttons = [], []
    for line in lines:
        texts.append(
            line.with_sentences([each.filled(_IN_EDITOR[each.kind].words) for each in line.remedies])
        )
        buttons += [
            _filled(button, each) for each in line.remedies for button in _IN_EDITOR[each.kind].buttons
        ]
    return "\n".join(texts).strip(), list(dict.fromkeys(buttons))


def _filled(button: Button, remedy: Remedy) -> Button:
    text, goal = (template and remedy.filled(template) for template in (button.text, button.goal))
    title = remedy.filled(button.title, amount=remedy.argument.rpartition(" ")[2])
    return replace(button, title=title, text=text, goal=goal)
