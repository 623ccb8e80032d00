"""Statuses and messages as the extension shows them: with buttons, where a shell would name commands."""

from typing import Any

from msgspec import to_builtins

from goalward.commands.table import COMMANDS
from goalward.goal.messages import Message
from goalward.goal.rules.findings import place_of
from goalward.goal.state import Goal
from goalward.plans.run import plan_of, tasks_of
from goalward.views.findings import question_text
from goalward.views.headline import WRITE_A_TEST, lacks_a_test, result
from goalward.views.measure import measure_trend
from goalward.views.notes import current_notes
from goalward.views.remedies import Button, with_buttons
from goalward.views.status import reason
from goalward.views.tasks import position, task_object, task_standing
from goalward.views.trend import trend_text

_ASK_FOR_A_TEST = Button("Ask for a Test", "goalward.subgoal", WRITE_A_TEST)
_REOPEN = Button("Reopen and Check Again", "goalward.resume")
_OPEN_THE_CHAT = Button("Open the Chat", "goalward.showChat")


def worded(*lines: Message) -> dict[str, Any]:
    message, buttons = with_buttons(lines)
    return {"message": message, "buttons": [_button_object(button) for button in buttons]}


def worded_status(status: dict[str, Any], goal: Goal | None) -> dict[str, Any]:
    said = worded(reason(goal)) if goal else worded()
    return status | {
        "reason": said["message"],
        "buttons": [_button_object(own)] if goal and (own := _own_button(goal)) else said["buttons"],
        "warnings": [with_buttons([note])[0] for note in current_notes(goal)] if goal else [],
        "questions": [
            described
            | {
                "text": question_text(asked),
                "brief": asked.text.removeprefix(place_of(asked.path, asked.line)),
            }
            for described, asked in zip(status["questions"], goal.questions if goal else (), strict=True)
        ],
        "trend": trend_text(goal) if goal else "",
        "measure_trend": measure_trend(goal) if goal else "",
        "position": position(plan) if (plan := plan_of(goal)) else "",
        "tasks": _tasks(goal) if goal else [],
        "applies": [name for name, command in COMMANDS.items() if status["status"] in command.applies],
    }


def _own_button(goal: Goal) -> Button | None:
    if goal.work and goal.work.needs_user and goal.capabilities.adapter == "ahp":
        return _OPEN_THE_CHAT
    if result(goal) == "out of date":
        return _REOPEN
    return _ASK_FOR_A_TEST if lacks_a_test(goal) else None


def _tasks(goal: Goal) -> list[dict[str, Any]]:
    plan = plan_of(goal)
    return [
        {
            **task_object(goal, task),
            "note": task_standing(goal, task).partition(" ")[2],
            "proof": task.proof,
            "begun": bool(task.turns or (plan and plan.job(task.key))),
        }
        for task in tasks_of(goal)
    ]


def _button_object(button: Button) -> dict[str, Any]:
    return {key: value for key, value in to_builtins(button).items() if value}
