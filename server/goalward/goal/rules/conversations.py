"""When the goal goes on in a new conversation, or with another agent or model."""

from goalward.goal import events
from goalward.goal.capabilities import DEFAULT_MODEL, capabilities_of
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import Attempt
from goalward.goal.messages import Message, Remedy
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_warning, set_pending, with_streaks
from goalward.goal.rules.fallbacks import given_up, with_best_agent
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.goal.transitions import can_move

MAX_REFUSALS = 2

REFUSED = "The model refused a turn, so the goal went on in a new conversation."


def model_for(agent: str, named: str | None) -> str | None:
    if named and not capabilities_of(agent).opens_conversations:
        raise GoalwardError(f"{_stays(agent)}. Choose the model in the chat.")
    return None if named == DEFAULT_MODEL else named


def opened(goal: Goal, event: events.ConversationOpened) -> Goal:
    return _unbriefed(replace(goal, conversation=event.conversation, conversation_cost=0.0))


def switched(goal: Goal, event: events.Resume) -> Goal:
    """The conversation is left as it is: the runner opens the new one before this is stored."""
    if not event.switches:
        return goal
    agent = event.agent or goal.agent
    able = capabilities_of(agent)
    # A plugin's conversation takes a goal in when the command is typed there.
    if (event.fresh or (agent != goal.agent and able.adapter != "plugin")) and not able.opens_conversations:
        raise GoalwardError(f"{_stays(agent)}. Resume in the same chat.", Remedy("resume_with_agent"))
    model = event.model or (goal.model if agent == goal.agent else None)
    after = replace(goal, agent=agent, model=model_for(agent, model))
    return _unbriefed(after) if leaves_conversation(goal, event) else after


def leaves_conversation(goal: Goal, event: events.Resume) -> bool:
    """Going back to the default model needs a new conversation, since the old one would keep its model."""
    return event.fresh or event.agent not in (None, goal.agent) or event.model == DEFAULT_MODEL


def before_prompt(goal: Goal) -> tuple[Goal, bool]:
    """Chooses the agent and the conversation for the next prompt. Also returns whether that is a new one."""
    goal = with_best_agent(goal)
    if not goal.pending.fresh:  # The same conversation goes on, so it needs no account of its last attempt.
        goal = replace(goal, handover=replace(goal.handover, cut_off=""))
    every = goal.spec.limits.fresh_every
    if not (goal.pending.fresh or (every and goal.conversation_turns >= every)):
        return goal, False
    if goal.capabilities.adapter == "plugin" and not every:  # a plan's tasks are meant to share it
        return set_pending(goal, fresh=False), False
    if not goal.capabilities.opens_conversations:
        return add_warning(goal, f"{_stays(goal.agent)}, so the goal stays in this conversation."), False
    return _unbriefed(goal), True


def after_attempt(goal: Goal, attempt: Attempt) -> Goal:
    if attempt.dead_end:
        goal = set_pending(goal, fresh=True)
    if attempt.dead_end != "refusal":
        return with_streaks(goal, refusals=0) if attempt.outcome == "ended" else goal
    goal = with_streaks(goal, refusals=goal.streaks.refusals + 1)
    if goal.streaks.refusals < MAX_REFUSALS:
        return add_warning(goal, REFUSED)
    if not can_move(goal, "halt"):  # the goal stopped while the turn ran
        return goal
    reason = f"{one_line(attempt.error, 1000)} It did so in a new conversation too. Reword the goal."
    remedies = (Remedy("resume_with_model", detail="another"), Remedy("resume_with_agent"))
    return given_up(goal, Message(reason, remedies))


def _stays(agent: str) -> str:
    chat = (
        "a Local chat" if capabilities_of(agent).adapter == "local_chat" else "a conversation in this client"
    )
    return f"Goalward cannot open {chat} or choose its model"


def _unbriefed(goal: Goal) -> Goal:
    return set_pending(replace(goal, conversation_turns=0), briefing=True, fresh=False)
