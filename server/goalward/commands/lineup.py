"""Choosing a goal's agents, and checking that they start while the user is still there to fix one."""

import asyncio
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol

from goalward.agents.acp.known import resolve_agent, short_name
from goalward.agents.failures import AgentFailure
from goalward.config.settings import Settings
from goalward.goal import events
from goalward.goal.capabilities import DEFAULT_MODEL, capabilities_of
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.roster import Member, Roster
from goalward.goal.rules.conversations import model_for
from goalward.goal.rules.edits import add_warning
from goalward.goal.state import Goal
from goalward.goal.text import one_line
from goalward.ports import Agent, AgentListener, AgentSetup, SilentListener
from goalward.processes.tree import MARKER, sweep
from goalward.runner.host import Host

NO_AGENT = "none"
NOT_FROM_LOCAL_CHAT = (
    "Goalward cannot open a Local chat or a plugin's conversation, so a goal cannot leave one and come back."
)


class AgentMaker(Protocol):
    def make_agent(self, agent: str, setup: AgentSetup, listener: AgentListener) -> Agent: ...


async def reviewer_for(host: AgentMaker, folder: Path, flag: str | None, settings: Settings) -> str | None:
    """The goal's reviewer.

    If it cannot start, that is an error even when it comes from the settings, because the user relies on it.
    """
    if flag is not None:
        return await ready_reviewer(host, folder, flag)
    try:
        return await ready_reviewer(host, folder, settings.agent.reviewer or NO_AGENT)
    except GoalwardError as error:
        raise GoalwardError(f"{error} It is set as agent.reviewer: --reviewer none goes without.") from None


async def ready_reviewer(host: AgentMaker, folder: Path, name: str) -> str | None:
    """The reviewer's command, once it has been seen to start. None for `none`."""
    if name.strip().lower() == NO_AGENT:
        return None
    try:
        if not name.strip() or capabilities_of(name.strip().lower()).adapter != "acp":
            raise GoalwardError("Give the name or the command of an ACP agent, which can run in a copy.")
        await _start(host, folder, agent := resolve_agent(name), None)
    except GoalwardError as error:
        raise GoalwardError(
            f'The reviewer "{one_line(name, 200)}" cannot be used. {error.message.text}'
        ) from None
    return agent


async def with_fallbacks(host: Host, goal: Goal, flags: Sequence[str], setting: Sequence[str]) -> Goal:
    """Adds the fallbacks.

    One that cannot start is an error if it came from a flag, and only a warning if it came from the settings.
    """
    folder = Path(goal.folder)
    agents, problems = await _tried(host, folder, goal.agent, flags or setting)
    if flags and problems:
        raise GoalwardError(problems[0])
    for problem in problems:
        goal = add_warning(goal, problem.after("This goal runs without one of agent.fallback. "))
    members = _members((goal.agent, goal.model), agents)
    return replace(goal, roster=Roster(members)) if len(members) > 1 else goal


async def with_lineup(host: Host, goal: Goal, event: events.Resume, flags: Sequence[str]) -> events.Resume:
    """Applies a resume's flags to the roster.

    `--agent` and `--model` change the first agent, even while a fallback works.
    """
    members = goal.roster.members
    if not (flags or (members and (event.agent or event.model))):
        return event
    first, model = members[0].key if members else (goal.agent, goal.model)
    if event.agent or event.model:
        agent = event.agent or first
        first, model = agent, model_for(agent, event.model or (model if agent == first else None))
        # With no model named, the resume would keep that of the working agent.
        unsets = model is None and first == goal.agent and goal.model
        event = replace(event, agent=first, model=DEFAULT_MODEL if unsets else model or event.model)
    agents = [member.agent for member in members[1:]]
    if flags:
        agents, problems = await _tried(host, Path(goal.folder), first, flags)
        if problems:
            raise GoalwardError(problems[0])
    opens = capabilities_of(first).opens_conversations
    return replace(event, members=_members((first, model), agents) if opens else ())


async def require_models(host: Host, goal: Goal, models: Iterable[str | None]) -> None:
    """Checks the models that a plan's tasks name. Each costs a start of the agent."""
    for named in dict.fromkeys(filter(None, models)):
        try:
            if (model := model_for(goal.agent, named)) not in (None, goal.model):
                await _start(host, Path(goal.folder), goal.agent, model)
        except GoalwardError as error:
            raise GoalwardError(error.message.after(f"A task has --model {one_line(named, 80)}. ")) from None


async def _tried(
    host: Host, folder: Path, first: str, names: Sequence[str]
) -> tuple[list[str], list[Message]]:
    """The commands of those that start, and what is wrong with the others."""
    if [name.strip().lower() for name in names] == [NO_AGENT]:
        return [], []

    async def tried(name: str) -> str | Message:
        try:
            if not name.strip():
                raise GoalwardError("Give an agent's name or its command.")
            agent = host.choose_agent(name)
            if not all(capabilities_of(each).opens_conversations for each in (first, agent)):
                raise GoalwardError(NOT_FROM_LOCAL_CHAT)
            if agent != first:  # that one is about to be started anyway
                await _start(host, folder, agent, None)
        except GoalwardError as error:
            # Drop its remedies, which would suggest replacing the first agent.
            return Message(f'The fallback "{one_line(name, 200)}" cannot be used. {error.message.text}')
        return agent

    found = await asyncio.gather(*map(tried, dict.fromkeys(names)))
    return [each for each in found if isinstance(each, str)], [
        each for each in found if isinstance(each, Message)
    ]


async def _start(host: AgentMaker, folder: Path, agent: str, model: str | None) -> None:
    """It opens a conversation and takes no turn, so nothing is spent."""
    marker = f"trial-{secrets.token_hex(4)}"
    setup = AgentSetup(folder, marker, env={MARKER: marker}, model=model)
    started = host.make_agent(agent, setup, SilentListener())
    try:
        await started.connect()
    except AgentFailure as failure:
        if failure.outcome != "rate_limited":  # a rate limit may have passed by the time the agent is needed
            raise
    finally:
        await started.close()
        await asyncio.to_thread(sweep, marker)


def _members(first: tuple[str, str | None], fallbacks: Sequence[str]) -> tuple[Member, ...]:
    """A fallback runs on its own default model, so the first agent can be its own fallback."""
    members: list[Member] = []
    for agent, model in dict.fromkeys((first, *((each, None) for each in fallbacks))):
        name = short_name(agent) + (f" ({one_line(model, 40)})" if model else "")
        taken = any(member.name == name for member in members)
        members.append(Member(agent, model, f"{name} {len(members) + 1}" if taken else name))
    return tuple(members)
