"""The chats that a goal has worked in. They stay on screen, and the user may write in any of them."""

from goalward.goal.records import replace
from goalward.goal.state import Chat, Goal

MAX_CHATS = 200


def with_chat_noted(goal: Goal) -> Goal:
    """Records the current chat when a turn ends. Only the Agent Host keeps chats that a goal has left."""
    if not goal.conversation or goal.capabilities.adapter != "ahp":
        return goal
    chat = Chat(goal.conversation, goal.part.key)
    others = (each for each in goal.chats if each.conversation != chat.conversation)
    return replace(goal, chats=(*others, chat)[-MAX_CHATS:])


def conversations_of(goal: Goal) -> set[str]:
    return {*(chat.conversation for chat in goal.chats), *filter(None, [goal.conversation])}


def task_of(goal: Goal, conversation: str | None) -> int | None:
    """The key of the plan's task that was worked on in that conversation."""
    return next((chat.task for chat in goal.chats if chat.conversation == conversation), None)


def works_in(goal: Goal, conversation: str | None) -> bool:
    """Whether a turn in that conversation counts for the goal.

    A plan keeps the last task's chat until the next one opens, and a turn there belongs to no task.
    """
    return conversation == goal.conversation and task_of(goal, conversation) in (None, goal.part.key)
