"""Every command, declared once. The chat, the shell and the language server offer what is here."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from goalward.commands import arguments
from goalward.goal.errors import GoalwardError

UNFINISHED = frozenset({"active", "waiting", "paused", "blocked", "review"})
RUNNING = frozenset({"active", "waiting"})
OPEN = UNFINISHED | {"done"}
WITH_GOAL = OPEN | {"cleared"}
ALWAYS = WITH_GOAL | {"none"}

DOCUMENTS = ("show", "diff", "report", "log")  # their answers are too large for a chat or a message


class Command(Struct, frozen=True):
    name: str
    title: str
    usage: str  # the words after the name
    summary: str
    applies: frozenset[str]  # the statuses in which menus offer it
    reader: Callable[[str], Any] = arguments.nothing

    def split(self, text: str) -> tuple[str | None, str]:
        """The goal that the words name, and the rest of them."""
        free_text = self.reader in (arguments.any_text, arguments.subgoal, arguments.wait)
        return arguments.named_goal(text, anywhere=not free_text)

    def read(self, text: str) -> Any:
        try:
            return self.reader(self.split(text)[1])
        except arguments.UsageError:
            raise GoalwardError(f"Usage: {self.name} {self.usage}".strip()) from None


def _commands(*commands: Command) -> dict[str, Command]:
    return {command.name: command for command in commands}


COMMANDS = _commands(
    Command("set", "Set Goal", "TEXT", "Replace the goal and start turn 1.", ALWAYS, arguments.any_text),
    Command(
        "draft",
        "Draft Contract",
        "TEXT",
        "Set a goal, with a contract drafted by the judge's model.",
        ALWAYS,
        arguments.any_text,
    ),
    Command(
        "plan",
        "Run Plan",
        "FILE [--task ID] [--commit] [--jobs N] [--propose]",
        "Run a plan's open tasks, each as a goal of its own.",
        ALWAYS,
        arguments.plan,
    ),
    Command(
        "replace",
        "Replace the Goal",
        "",
        "Say yes: the goal that you typed in a chat replaces the unfinished one.",
        frozenset(),
    ),
    Command(
        "back",
        "Back to the Replaced Goal",
        "",
        "Stop this goal, and return to the one that it replaced.",
        WITH_GOAL,
    ),
    Command("status", "Status", "", "Show the goal in one line.", ALWAYS),
    Command("show", "Show Goal Page", "", "Show the goal page: contract, turns, proof and spend.", WITH_GOAL),
    Command(
        "report", "Report", "", "Write Markdown for a pull request: changes, proof and spend.", WITH_GOAL
    ),
    Command(
        "log",
        "Show Transcript",
        "[TURN | TASK | --task ID]",
        "Show every prompt, reply, tool call and verdict, whole.",
        WITH_GOAL,
        arguments.turn_or_task,
    ),
    Command("history", "History", "", "List this folder's goals.", ALWAYS),
    Command(
        "list", "List All Goals", "", "List the unfinished goals of every folder, and those to merge.", ALWAYS
    ),
    Command("help", "Help", "", "List the commands.", ALWAYS),
    Command("pause", "Pause", "", "End the loop after the running turn.", RUNNING),
    Command(
        "resume",
        "Resume",
        "[--fresh] [--agent NAME] [--model NAME] [--reviewer NAME] [LIMITS]",
        "Start a turn now, with fresh turn counters and any new limits.",
        OPEN - {"active"},
        arguments.resume,
    ),
    Command("stop", "Stop", "", "Cancel the running turn and its checks, and pause.", RUNNING),
    Command(
        "clear",
        "Clear",
        "[--purge] [--remove-worktree]",
        "End the goal. --purge also deletes the folder's goals and checkpoints.",
        OPEN,
        arguments.clear,
    ),
    Command(
        "merge",
        "Merge",
        "[ID] [--anyway]",
        "Bring in a worktree's work, if the checks pass on the merged result.",
        ALWAYS,
        arguments.merge,
    ),
    Command(
        "wait",
        "Wait",
        "PID [REASON] | --for TIME | --until COMMAND",
        "Sleep until a process exits, a time passes or a command succeeds.",
        RUNNING,
        arguments.wait,
    ),
    Command("unwait", "Stop Waiting", "", "End the wait and go on.", frozenset({"waiting"})),
    Command(
        "subgoal",
        "Add Subgoal",
        "[TEXT | remove N | clear]",
        "Add, list or remove extra criteria.",
        OPEN,
        arguments.subgoal,
    ),
    Command(
        "say",
        "Message the Agent",
        "TEXT",
        "Send the agent a message. This resumes a blocked goal.",
        UNFINISHED,
        arguments.any_text,
    ),
    Command(
        "answer",
        "Answer",
        "CHOICE [ID | PATH | all]",
        "Answer an open question.",
        UNFINISHED,
        arguments.answer,
    ),
    Command(
        "diff",
        "Show Diff",
        "[TURN | TASK | --task ID] [--all] [--stat]",
        "Show the changes in one turn or task, or since the start. --all adds yours and pulled ones.",
        WITH_GOAL,
        arguments.diff,
    ),
    Command(
        "rollback",
        "Roll Back",
        "[TURN | --before TURN | undo] [--dry-run] [--keep PATH] [--yes]",
        "Undo the agent's changes after a turn. Turn 0, the default, is the start.",
        WITH_GOAL,
        arguments.rollback,
    ),
    Command("apply", "Apply Edits", "", "Apply the goal file's edits to the goal.", OPEN),
    Command("init", "Write Team Defaults", "", "Write a .goalward.yaml for this project.", ALWAYS),
    Command(
        "trust",
        "Trust Team Defaults",
        "[--revoke]",
        "Let the commands in .goalward.yaml run, until it changes.",
        ALWAYS,
        arguments.revoke,
    ),
    Command("doctor", "Doctor", "", "Test the configuration, the agent and the judge.", ALWAYS),
)
