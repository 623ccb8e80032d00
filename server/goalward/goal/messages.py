"""What Goalward tells the user: a fact, and the possible next steps (remedies) as values.

A remedy becomes words only where it is shown: a sentence here, or a button in `views/remedies.py`. So nothing
that an agent or a judge has written can turn into a command.
"""

import shlex
from typing import Any, Literal

from msgspec import Struct
from msgspec.structs import asdict

from goalward.goal.records import replace
from goalward.goal.text import one_line

# These names are stored with goals, so never rename or remove one that has been released.
RemedyKind = Literal[
    "raise_limit",
    "go_to_best_turn",
    "undo_rollback",
    "go_back",
    "replace_goal",
    "return_to_goal",
    "stop_first",
    "answer_first",
    "answer_otherwise",
    "answer_taken",
    "leave_taken",
    "allow_requests",
    "take_check",
    "trust",
    "write_team_file",
    "resume_with_agent",
    "resume_with_model",
    "without_reviewer",
    "choose_agent",
    "use_agent",
    "use_any_agent",
    "try_copilot",
    "name_agent",
    "give_agent_command",
    "sign_in",
    "choose_judge",
    "give_key",
    "replace_key",
    "name_key_variable",
    "show_ids",
    "list_goals",
    "make_worktree",
    "attach",
    "attach_to_answer",
    "merge",
    "merge_anyway",
    "merge_by_agent",
    "merge_by_hand",
    "remove_worktree",
    "remove_any_worktree",
]
# What a warning is about, where something has to withdraw it or pick it out.
Topic = Literal[
    "no_check", "no_judge", "not_enforced", "nobody_to_ask", "baseline", "delivery", "measure", "set_aside"
]

# `{program}` and `{naming}` are empty except in a shell. See `Remedy.sentence`.
SENTENCES: dict[RemedyKind, str] = {
    "raise_limit": "Raise it with `{program}resume{naming} {argument}`.",
    "go_to_best_turn": "{detail}: go back to it with `{program}rollback{naming} {argument}`.",
    "undo_rollback": "`{program}rollback{naming} undo` takes that back.",
    "go_back": "The command `{program}back{naming}` returns to it.",
    "replace_goal": "If so, use `{program}replace{naming}`.",
    "return_to_goal": "`goalward resume --goal {goal}` returns to it.",
    "stop_first": "Use `{program}stop{naming}` first.",
    "answer_first": (
        "First `{program}answer{naming} revert`, `{program}answer{naming} allow` "
        "or `{program}answer{naming} mine`."
    ),
    "answer_otherwise": "Or `{program}answer{naming} allow` or `{program}answer{naming} mine`.",
    "answer_taken": "First `{program}answer{naming} restore` or `{program}answer{naming} leave`.",
    "leave_taken": "To go on as things are, use `{program}answer{naming} leave`.",
    "allow_requests": "Resume with --allow COMMAND or --approve all, or where you can be asked.",
    "take_check": "In a shell, --yes takes `{argument}`.",
    "trust": "{detail} run `goalward trust`.",
    "write_team_file": "`goalward init` writes one.",
    "resume_with_agent": "Or go on with another agent: `{program}resume{naming} --agent NAME`.",
    "resume_with_model": "Or go on with {detail} model: `{program}resume{naming} --model NAME`.",
    "without_reviewer": "Resume to try again, or go without it: `{program}resume{naming} --reviewer none`.",
    "choose_agent": 'To use another agent, run "Goal: Choose Agent".',
    "use_agent": "To use {argument}, set agent.command to that.",
    "use_any_agent": "For any other ACP agent, set agent.command to the command that starts it.",
    "try_copilot": "Or use another agent, such as Copilot CLI: `copilot`.",
    "name_agent": "Name a known agent ({detail}), or give the command that starts an ACP agent.",
    "give_agent_command": "Or give an ACP agent's command as --agent or as agent.command in the settings.",
    "sign_in": (
        'Sign in to chat in VS Code, or correct the model\'s key with "Chat: Manage Language Models", '
        "then try again."
    ),
    "choose_judge": 'Run "Goal: Choose Judge".',
    "give_key": 'It has none. Give one with "Goal: Set the Judge\'s API Key".',
    "replace_key": 'It is the one that VS Code keeps. Replace it with "Goal: Set the Judge\'s API Key".',
    "name_key_variable": "auxiliary.goal_judge.api_key_env names its variable.",
    "show_ids": "`goalward list` and `goalward history` show ids.",
    "list_goals": "See `goalward list`.",
    "make_worktree": "`{program}run --worktree` makes one.",
    "attach": "`goalward attach {goal}` follows it to its end.",
    # These two end a row of `list`.
    "attach_to_answer": "has a question: goalward attach {goal}",
    "merge": "goalward merge {goal}",
    "merge_anyway": "`goalward merge {goal} --anyway` {detail}.",
    # These two hold commands to paste, so each has a line of its own.
    "merge_by_agent": "\nTo have the agent do it: goalward subgoal --goal {goal} {quoted}",
    "merge_by_hand": "\nTo do it yourself: {detail}\nThen merge again.",
    "remove_worktree": "`goalward clear --remove-worktree --goal {goal}` removes the worktree.",
    "remove_any_worktree": "`goalward clear --remove-worktree --goal ID` removes one.",
}


class Remedy(Struct, frozen=True):
    """One next step that the user can take."""

    kind: RemedyKind
    argument: str = ""  # the argument of its command
    goal: str = ""  # an id, where it is not for the goal at hand
    detail: str = ""  # words that its sentence needs

    def sentence(self, program: str = "", naming: str = "") -> str:
        """`program` comes before a command's name, and `naming`, a flag that picks the goal, after it."""
        return self.filled(SENTENCES[self.kind], program=program, naming=naming)

    def filled(self, template: str, **more: str) -> str:
        return template.format(**asdict(self), quoted=shlex.quote(self.argument), **more)


class Message(Struct, frozen=True):
    """`str()` names commands without the `goalward` prefix, as the chat and the goal's page show them."""

    text: str
    remedies: tuple[Remedy, ...] = ()
    topic: Topic | None = None
    check: str | None = None  # the check that a baseline warning is about

    @staticmethod
    def of(said: "str | Message", *remedies: Remedy) -> "Message":
        if isinstance(said, str):
            return Message(said, remedies)
        return replace(said, remedies=said.remedies + remedies)

    @staticmethod
    def from_json(fields: dict[str, Any]) -> "Message":
        return replace(Message(**fields), remedies=tuple(Remedy(**each) for each in fields["remedies"]))

    def after(self, lead: str) -> "Message":
        return replace(self, text=lead + self.text)

    def in_brief(self, limit: int) -> "Message":
        """The remedies are never cut."""
        return replace(self, text=one_line(self.text, limit))

    def with_sentences(self, sentences: list[str]) -> str:
        return self.text + "".join(
            each if each.startswith("\n") else f" {each}" for each in sentences if each
        )

    def __str__(self) -> str:
        return self.with_sentences([remedy.sentence() for remedy in self.remedies])
