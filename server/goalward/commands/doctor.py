"""Is the configuration valid, does the agent take a turn, does the judge answer, and can it be trusted?"""

import asyncio
import secrets
from collections.abc import Callable
from pathlib import Path

from goalward.agents.hooks.plugin.clients import CLIENTS
from goalward.agents.hooks.plugin.install import hooks_fire, plugin_folder
from goalward.commands.lineup import NO_AGENT
from goalward.config.settings import Settings
from goalward.goal.capabilities import PLUGIN, capabilities_of
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message
from goalward.judge.trial import run_trial
from goalward.models.agent import Refuser
from goalward.ports import AgentSetup
from goalward.processes.reaper import Reaper
from goalward.processes.tree import MARKER, sweep
from goalward.runner.host import Host
from goalward.workspace.limits import check_workspace

GREETING = "This only tests the connection. Call no tools, and reply with the word OK."
TURN_SECONDS = 120


class Doctor:
    def __init__(self, host: Host, folder: Path, on_step: Callable[[str], None]) -> None:
        self._on_step = on_step
        self._host = host
        self._folder = folder
        self._id = f"doctor-{secrets.token_hex(4)}"
        self._env = {MARKER: self._id}
        self.findings: list[dict[str, object]] = []
        self.lines: list[Message] = []

    @property
    def healthy(self) -> bool:
        return all(finding["ok"] for finding in self.findings)

    async def examine(self, agent_choice: str | None) -> None:
        try:
            settings = self._host.settings(self._folder)
        except GoalwardError as error:
            self._note("Configuration", error.message, ok=False)
            return
        self._note("Configuration", "valid.")
        try:
            await asyncio.to_thread(check_workspace, self._folder)
            self._note("Workspace", f"{self._folder} can be snapshotted.")
        except GoalwardError as error:
            self._note("Workspace", error.message, ok=False)
        reaper = Reaper(self._id, self._host.store.state / "owners" / "doctor.ended")
        await reaper.start()
        try:
            choice, plugged_in = agent_choice or settings.agent.command, await self._try_plugins()
            agent = self._only_a_plugin(choice, plugged_in) or await self._try_agent(choice)
            for fallback in settings.agent.fallback:
                await self._try_agent(fallback, "Fallback")
            if (reviewer := settings.agent.reviewer) and reviewer.lower() != NO_AGENT:
                await self._try_agent(reviewer, "Reviewer")
            await self._try_judge(agent, settings)
        finally:
            await asyncio.to_thread(sweep, self._id)
            await reaper.close()

    async def _try_plugins(self) -> list[str]:
        """Gives the agents whose plugin is installed."""
        state = self._host.store.state
        installed = [client for client in CLIENTS.values() if plugin_folder(state, client).exists()]
        for client in installed:
            self._on_step(f"Trying the hooks in {client.title}")
            if await hooks_fire(client):
                self._note(client.title, "the plugin's hooks fire.")
            else:
                advice = f"{client.after_install} If that is done, run `goalward install {client.name}`."
                self._note(client.title, f"the plugin's hooks do not fire. {advice}", ok=False)
        return [f"{PLUGIN}:{client.name}" for client in installed]

    def _only_a_plugin(self, choice: str | None, plugged_in: list[str]) -> str | None:
        """Someone who works in Claude Code or Codex needs no other agent."""
        if choice:
            return choice if capabilities_of(choice).adapter == "plugin" else None
        try:
            self._host.choose_agent(None)
        except GoalwardError:
            return next(iter(plugged_in), None)
        return None

    async def _try_agent(self, choice: str | None, subject: str = "Agent") -> str | None:
        self._on_step(f"Trying the {subject.lower()}")
        try:
            name = self._host.choose_agent(choice)
            await self._greet(name)
        except GoalwardError as error:
            self._note(subject, error.message, ok=False)
            return None
        in_chat = "the editor's chat is available. Its model was not tried."
        greeted = capabilities_of(name).opens_conversations
        self._note(subject, f"`{name}` starts, and its model answers." if greeted else in_chat)
        return name

    async def _greet(self, name: str) -> None:
        """Takes one turn, since a wrong key shows only then.

        The Local agent is skipped: its turns are visible.
        """
        listener = Refuser()
        agent = self._host.make_agent(name, AgentSetup(self._folder, self._id, env=self._env), listener)
        try:
            await agent.connect()
            if not capabilities_of(name).opens_conversations:
                return
            async with asyncio.timeout(TURN_SECONDS):
                await agent.prompt(GREETING)
                attempt = await listener.attempts.get()
        except TimeoutError:
            raise GoalwardError(f"`{name}` starts, but gave no answer in {TURN_SECONDS} seconds.") from None
        finally:
            await agent.close()
        if attempt.outcome != "ended":
            raise GoalwardError(f"`{name}` starts, but its turn failed. {attempt.error}", *attempt.remedies)

    async def _try_judge(self, agent: str | None, settings: Settings) -> None:
        if agent is None and settings.judge.provider in (None, "agent"):
            self._note("Judge", "not tried: put the agent right first, or configure a judge.", ok=False)
            return
        try:
            model = self._host.make_judge(agent or "", settings, self._id, self._env)
            if model is None:
                self._note("Judge", "none. Checks and guards decide, so every goal needs a check.")
                return
            try:
                trial = await run_trial(model, retry_delay=settings.goals.retry_delay, on_step=self._on_step)
            finally:
                await model.close()
        except GoalwardError as error:
            self._note("Judge", error.message, ok=False)
        else:
            scores = {"score": trial.score, "cases": len(trial.rulings), "false_dones": trial.false_dones}
            self._note("Judge", trial.text(), ok=trial.trusted, **scores)

    def _note(self, subject: str, said: str | Message, *, ok: bool = True, **figures: int) -> None:
        self.findings.append({"type": "doctor", "subject": subject, "ok": ok, "text": str(said), **figures})
        self.lines.append(Message.of(said).after(f"{'✓' if ok else '✗'} {subject}: "))
