"""What the user types in the Agent Host's chats, where the goal's own agent does not take it.

That is a /goalward command, a turn in the chat of a goal that has stopped, and a message in a chat that
the goal has left.
"""

import asyncio
import contextlib
import hashlib
import logging
import time
from collections.abc import Coroutine, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from goalward.app.app import App
from goalward.commands.chat import Command, read_message
from goalward.commands.request import Reply, Request, RunOptions
from goalward.commands.table import DOCUMENTS
from goalward.goal.capabilities import AGENT_HOST
from goalward.goal.chats import conversations_of, works_in
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message
from goalward.goal.state import Goal
from goalward.plans.run import with_its_jobs

if TYPE_CHECKING:
    from goalward.agents.ahp.watcher import Sighting
    from goalward.agents.fields import Json

# VS Code's own server can show an answer beside the chat, so any other gives it this long to take a command.
DEFERENCE_SECONDS = 1.0
CLAIM_SECONDS = 7 * 86_400

log = logging.getLogger(__name__)


class Answers(Protocol):
    def show_answer(self, request: Request, reply: Reply) -> None: ...

    def show_refusal(self, error: GoalwardError) -> None: ...


class HostChats:
    """With `every_chat`, a goal can be set in any chat of a folder. Without, only a goal's chat is seen."""

    def __init__(self, app: App, answers: Answers, *, every_chat: bool) -> None:
        self._app = app
        self._answers = answers
        self._every_chat = every_chat
        self._goals: dict[Path, Goal | None] = {}
        self._watching: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._in_order = asyncio.Lock()
        self._steered: set[str] = set()  # commands that broke into a turn, which goes on after them

    def follow(self, folder: Path, goal: Goal | None) -> None:
        goal = self._goals[folder] = goal if goal and goal.capabilities.adapter == "ahp" else None
        if self._watching is None and (self._every_chat or (goal and not goal.finished)):
            self._watching = asyncio.create_task(self._watch())

    def forget(self, folder: Path) -> None:
        self._goals.pop(folder, None)

    async def close(self) -> None:
        tasks = [*self._tasks, *filter(None, [self._watching])]
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _watch(self) -> None:
        from goalward.agents.ahp.watcher import ChatWatcher

        await ChatWatcher(self._app.host_finder, self._wanted, self._sighted).run()

    def _wanted(self, summary: "Json") -> bool:
        chats = (chat for goal in self._goals.values() if goal for chat in _chats(goal))
        sessions = {chat.partition(" ")[0] for chat in chats}
        return summary.get("resource") in sessions or self._folder_of(summary) is not None

    def _folder_of(self, summary: "Json") -> Path | None:
        from goalward.agents.ahp.session import folders_of, project_of

        places = [*folders_of(summary), *project_of(summary)] if self._every_chat else []
        return next((place for place in places if place in self._goals), None)

    def _goal_in(self, conversation: str) -> Goal | None:
        goals = filter(None, self._goals.values())
        return next((goal for goal in goals if conversation in _chats(goal)), None)

    def _sighted(self, seen: "Sighting") -> None:
        goal = self._goal_in(seen.conversation)
        folder = Path(goal.folder) if goal else self._folder_of(seen.summary)
        if folder is None:
            return
        working = with_its_jobs(goal) if goal and not goal.finished else ()
        has_left = bool(working) and not any(works_in(each, seen.conversation) for each in working)
        try:
            commands, rest = read_message(seen.command or "", in_goal=bool(goal and goal.running))
        except GoalwardError as slip:
            self._hold_back(seen, stops=False)
            self._start(self._obey(seen, folder, [], slip))
            return
        sets_goal = any(name in ("set", "draft") for name, _ in commands)
        if sets_goal and seen.stage != "turn" and not (seen.stage == "steering" and goal and goal.in_turn):
            return  # it waits for its turn, and is seen again then
        if has_left and seen.by_user and (rest or not commands):
            # An agent that worked on here would be a second one, which nobody supervises.
            said = rest if commands else seen.words
            commands, rest = [*commands, ("say", said) if said.strip() else ("status", "")], ""
        if commands:
            if not rest:
                self._hold_back(seen, stops=has_left or ("stop", "") in commands)
            self._start(self._obey(seen, folder, commands))
        if goal and not has_left and seen.stage == "turn" and (rest or not commands):
            self._start(self._record_turn(seen))

    def _hold_back(self, seen: "Sighting", *, stops: bool) -> None:
        if seen.stage == "steering" and not stops:
            self._steered.add(seen.id)  # the agent has it already
        elif seen.first_id not in self._steered:
            # Commands wait for this, or it would stop the turn that they start.
            self._start(seen.chat.cancel_again(seen.keep_from_the_agent()))

    def _start(self, job: Coroutine[Any, Any, None]) -> None:
        async def in_order() -> None:
            with contextlib.closing(job):
                async with self._in_order:
                    await job

        task = asyncio.create_task(in_order())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _obey(
        self, seen: "Sighting", folder: Path, commands: list[Command], slip: GoalwardError | None = None
    ) -> None:
        try:
            if not await self._claim(seen):
                return
            if slip:
                raise slip
            await seen.chat.round_trip()  # so that the turn which was stopped is over
            for name, text in commands:
                options = RunOptions(agent=AGENT_HOST, typed_in_chat=True)
                request = Request(name, text, folder, seen.conversation, options=options)
                reply = await self._app.execute(request)
                if name in DOCUMENTS or not await self._answered_in_chat(seen, reply.lines):
                    self._answers.show_answer(request, reply)
        except (GoalwardError, OSError) as error:
            refusal = error if isinstance(error, GoalwardError) else GoalwardError(str(error))
            if not await self._answered_in_chat(seen, [refusal.message]):
                self._answers.show_refusal(refusal)

    async def _answered_in_chat(self, seen: "Sighting", lines: Sequence[Message]) -> bool:
        """False if the editor must show the answer too: the chat is busy, or the answer has buttons."""
        from goalward.agents.ahp.notes import write_note
        from goalward.views.chat_notes import answer_note

        with contextlib.suppress(GoalwardError):
            if await write_note(seen.chat, answer_note(lines)):
                return not any(line.remedies for line in lines)
        return False

    async def _record_turn(self, seen: "Sighting") -> None:
        """A running goal's agent sees the turn for itself."""
        goal = self._goal_in(seen.conversation)
        if goal is None or goal.running or goal.finished or not works_in(goal, seen.conversation):
            return
        if seen.began > goal.updated_at:
            self._app.missed_turns[seen.conversation] = seen.id
        elif seen.chat.turn != seen.id:
            return  # the goal's own last turn, seen late
        try:
            async with self._app.attached(Path(goal.folder)):
                pass
        except GoalwardError as error:
            log.info("A turn in the goal's chat is not recorded here: %s", error)
        finally:
            self._app.missed_turns.pop(seen.conversation, None)

    async def _claim(self, seen: "Sighting") -> bool:
        """Several of Goalward's processes may see one command. The first to leave a mark for it runs it."""
        if not self._every_chat:
            await asyncio.sleep(DEFERENCE_SECONDS)
        marks = self._app.store.state / "chat-commands"
        marks.mkdir(parents=True, exist_ok=True)
        for mark in marks.iterdir():
            with contextlib.suppress(OSError):
                if mark.stat().st_mtime < time.time() - CLAIM_SECONDS:
                    mark.unlink()
        try:
            (marks / hashlib.sha256(f"{seen.conversation} {seen.first_id}".encode()).hexdigest()).touch(
                exist_ok=False
            )
        except FileExistsError:
            return False
        return True


def _chats(goal: Goal) -> set[str]:
    return {chat for each in with_its_jobs(goal) for chat in conversations_of(each)}
