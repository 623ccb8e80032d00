"""Goalward as the ways in see it. The runner is imported on first need, to keep start-up short."""

import asyncio
import functools
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from goalward.app.adapters import AdapterFactory
from goalward.app.chat_notes import ChatNotes
from goalward.app.notifying import Notifier
from goalward.app.shown_goals import ShownGoals
from goalward.commands import reading
from goalward.commands.picking import goal_for, picked
from goalward.commands.plan_request import with_plan_read
from goalward.commands.request import Reply, Request
from goalward.config.folder_notes import forget_notes
from goalward.config.home import Home
from goalward.config.keys import known_keys
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.goal.state import Goal, Turn, Waiting
from goalward.link.server import LinkServer
from goalward.ownership.attendance import attend, leave
from goalward.ownership.current import as_it_reads, current_goal, stored_goal
from goalward.ownership.detached import note_detached, was_detached
from goalward.ownership.orphans import sweep_orphans
from goalward.ports import Activity, BufferEdit, Editor
from goalward.processes.redaction import scrubbed
from goalward.store.goals import GoalStore
from goalward.views.status import status_object
from goalward.worktrees.records import being_made

if TYPE_CHECKING:
    from goalward.commands.dispatch import Dispatcher
    from goalward.runner.runner import Runner

# An editor's command waits this long to hear that the agent cannot start, and then sets the goal anyway.
EDITOR_PATIENCE = 10.0
# These start the loop again if they unblock or reopen the goal.
RESTARTING = ("say", "answer", "subgoal", "apply", "trust")


class Observer(Protocol):
    def goal_changed(self, folder: Path, goal: Goal | None) -> None: ...

    def activity(self, folder: Path, activity: Activity) -> None: ...


class App(AdapterFactory):
    """It is also the `Host` of every runner in this process."""

    is_detached = False

    def __init__(
        self, home: Home, observer: Observer, editor: Editor | None = None, *, can_ask: bool = True
    ) -> None:
        super().__init__(home, editor)
        self.store = GoalStore(home.state)
        self.link = LinkServer()
        self.can_ask = can_ask
        self.connect_patience = EDITOR_PATIENCE if editor else None
        self._observer = observer
        self._shown = ShownGoals(self.store, self._look_up, observer.goal_changed)
        self._notifier = Notifier(home.state, self.settings)
        self._chat_notes = ChatNotes(self.host_finder)
        self._errands: set[asyncio.Task[None]] = set()
        self._saves_in_order = asyncio.Lock()

    async def execute(self, request: Request, on_step: Callable[[str], None] = lambda _: None) -> Reply:
        """Raises GoalwardError with a message for a person. A long command tells `on_step` how far it is."""
        if being_made(self.store.state):
            await asyncio.to_thread(self._sweep_orphans)
        request, secrets = picked(self.store, with_plan_read(request)), known_keys(None)
        if not reading.only_reads(request):
            # Reading the settings withholds the judge's key, and a git hook may be the first child to start.
            with suppress(GoalwardError):
                secrets = self.secrets(self.settings(request.folder))
        try:
            return await self._execute(request, on_step)
        except GoalwardError as error:  # it may quote what a hook printed
            error.message = scrubbed(error.message, secrets)
            raise

    async def _execute(self, request: Request, on_step: Callable[[str], None]) -> Reply:
        if self._editor and request.options.plan and request.name == "set":
            from goalward.app.splitting import with_tasks_agreed

            request = await with_tasks_agreed(self, self._editor, request)
        if request.options.worktree:
            return await self._in_new_worktree(request, on_step)
        if request.options.jobs > 1 and request.name == "set":
            request = await self._readied_for_tasks(request, on_step)
        if reply := await self._in_its_conversation(request):
            return reply
        if self._goes_to_background(request):
            return await self._detach(request)
        if reading.needs_recovery(self.store, request):
            await self._dispatcher.recover(request.folder)
        if reading.only_reads(request):
            return await asyncio.to_thread(self._read, request)
        if request.name == "doctor":
            return await self._doctor(request, on_step)
        if self._editor and request.name == "rollback":
            from goalward.commands.rollback_preview import needs_preview, previewed

            if needs_preview(request):
                request = await previewed(self._editor, self._dispatcher.execute, request)
        if request.name == "answer":  # it can end a goal that is not running
            self._notifier.know(request.folder, goal := goal_for(self.store, request))
            self._chat_notes.know(request.folder, goal)
        if request.name == "merge":
            on_step("merging, if the checks pass on the result")
        reply = await self._dispatcher.execute(request)
        if self.runs_here(request.folder):
            note_detached(self.store.state, request.folder, self.is_detached)
        return reply

    def current(self, folder: Path) -> Goal | None:
        return self._shown.current(folder)

    def goal(self, goal_id: str) -> Goal | None:
        goal = self.store.goal(goal_id)
        return goal and as_it_reads(self.store, goal)

    def turns(self, goal_id: str) -> list[Turn]:
        return self.store.turns(goal_id)

    def runs_here(self, folder: Path) -> bool:
        return (runner := self._runner(folder)) is not None and runner.agent_started

    async def idle(self, folder: Path) -> None:
        """Returns once no command is in progress for the folder, and a stopped goal is let go of."""
        await self._dispatcher.owner(folder).idle()

    @asynccontextmanager
    async def attached(self, folder: Path) -> AsyncIterator[None]:
        """Inside, the agent of a goal that was not running is started, and can report a turn in its chat.

        Raises GoalwardError if the goal has ended, or cannot run in this process.
        """
        async with self._dispatcher.owner(folder).attached():
            yield

    def watch(self, folder: Path) -> None:
        """Report what other processes and branch switches do, and take up a stored wait that holds."""
        self._shown.watch(folder, self._take_up_wait)
        if self._editor:
            attend(self.store.state, folder)

    def unwatch(self, folder: Path) -> None:
        self._shown.unwatch(folder)
        leave(self.store.state, folder)
        if self._runner(folder):
            self._errand(self._dispatcher.owner(folder).close())

    def file_saved(self, edit: BufferEdit) -> None:
        for folder, goal in self._shown.goals.items():
            if (runner := self._runner(folder)) and runner.goal.running:
                runner.edits.file_saved(edit)
            elif goal and not goal.finished and edit.file.resolve().is_relative_to(folder):
                self._errand(self._note_save(goal, edit))

    def is_attended(self) -> bool:
        return self.can_ask

    def unsaved_edits(self) -> list[BufferEdit]:
        return self._editor.unsaved_edits() if self._editor else []

    def other_folders(self, folder: Path) -> list[Path]:
        others = (other for other in self._shown.watchers if other != folder)
        return [other for other in others if not ((goal := self._shown.goals.get(other)) and goal.running)]

    def settings_changed(self) -> None:
        for folder in self._shown.watchers:
            self.settings(folder)
            if (runner := self._runner(folder)) and runner.agent_started:
                runner.follow_settings()

    async def call_tool(
        self, folder: Path, name: str, arguments: dict[str, Any], conversation: str | None = None
    ) -> dict[str, Any]:
        runner = self._runner(folder)
        if runner and runner.agent_started and conversation in (None, runner.goal.conversation):
            return await runner.answer_tool({"name": name, "arguments": arguments})
        if name == "get_goal":
            return status_object(self.current(folder), folder)
        raise GoalwardError("No Goalward goal is running in this chat.")

    async def file_versions(
        self, folder: Path, turn: int | None, path: str
    ) -> tuple[bytes | None, bytes | None]:
        from goalward.checkpoints.view import LedgerView

        if (goal := self.current(folder)) is None:
            return None, None
        versions = await asyncio.to_thread(
            LedgerView(self.store.state, folder, goal.id).versions, lambda each: each == path, turn
        )
        return versions.get(path, (None, None))

    async def close(self) -> None:
        await asyncio.gather(self._shown.close(), *self._errands, return_exceptions=True)
        if "_dispatcher" in vars(self):
            await asyncio.gather(*(owner.close() for owner in self._dispatcher.owners.values()))
        await asyncio.gather(self._notifier.close(), self._chat_notes.close())
        self.link.close()
        self.store.close()

    def goal_changed(self, folder: Path, goal: Goal | None) -> None:
        self._shown.show(folder, goal)
        closing_window = self._editor and goal and getattr(goal.status, "cause", None) == "interrupted"
        if goal and not closing_window and (self.runs_here(folder) or goal.finished):
            self._notifier.follow(folder, goal)
            self._chat_notes.follow(folder, goal)

    def activity(self, folder: Path, activity: Activity) -> None:
        self._observer.activity(folder, activity)

    @functools.cached_property
    def _dispatcher(self) -> "Dispatcher":
        from goalward.commands.dispatch import Dispatcher

        return Dispatcher(self)

    def _runner(self, folder: Path) -> "Runner | None":
        owner = self._dispatcher.owners.get(folder) if "_dispatcher" in vars(self) else None
        return owner.runner if owner else None

    def _look_up(self, folder: Path) -> Goal | None:
        if runner := self._runner(folder):
            runner.interruptions.follow_branch()  # or the goal would vanish for a moment on a new branch
        return current_goal(self.store, folder)

    def _read(self, request: Request) -> Reply:
        """In a thread, so with a connection of its own."""
        with closing(GoalStore(self.store.state)) as store:
            return reading.read(store, request)

    def _sweep_orphans(self) -> None:
        with closing(GoalStore(self.store.state)) as store:
            sweep_orphans(store)

    async def _in_its_conversation(self, request: Request) -> Reply | None:
        """None unless the command may start a goal that works in Claude Code or Codex."""
        if self.is_detached or request.name not in (*RESTARTING, "resume") or reading.only_reads(request):
            return None
        if not ((goal := goal_for(self.store, request)) and goal.capabilities.adapter == "plugin"):
            return None
        from goalward.app.conversations import goes_to_conversation, hand_to_conversation

        if not goes_to_conversation(self.store.state, goal, request):
            return None
        await self._dispatcher.refuse_the_supervised(request.folder)
        await self.idle(request.folder)
        unsaved = tuple(map(str, self.unsaved_files()))
        return await hand_to_conversation(self._home, goal, replace(request, unsaved=unsaved))

    def _goes_to_background(self, request: Request) -> bool:
        """A detached goal goes back there, unless a shell's `resume` asks to stay with it.

        An editor runs only the goals of its own folders.
        """
        if self.is_detached or reading.only_reads(request):
            return False
        if request.options.detach:
            return True
        restarts = request.name in RESTARTING or (request.name == "resume" and self._editor is not None)
        unwatched = self._editor and request.goal and request.folder not in self._shown.watchers
        if not (restarts and (unwatched or was_detached(self.store.state, request.folder))):
            return False
        return not ((goal := current_goal(self.store, request.folder)) and goal.running)

    async def _detach(self, request: Request) -> Reply:
        from goalward.app.detaching import Order, detach

        await self._dispatcher.refuse_the_supervised(request.folder)
        await self.idle(request.folder)
        settings = dict(self._editor.settings(request.folder)) if self._editor else {}
        request = replace(request, unsaved=tuple(map(str, self.unsaved_files())))
        data = str(self.vscode_data) if self.vscode_data else None
        return await detach(Order(self._home, request, settings, self._stored_key(), data, self.can_ask))

    async def _in_new_worktree(self, request: Request, on_step: Callable[[str], None]) -> Reply:
        from goalward.commands import readying, worktrees

        await self._dispatcher.refuse_the_supervised(request.folder)
        state, settings = self.store.state, self.settings(request.folder)
        request, start = await readying.with_all_asked(request, state, settings.goals.max_turns, self._editor)
        async with worktrees.made(self.store, request) as (worktree, moved):
            if request.options.detach or start.setup_offer:
                await readying.make_ready(
                    worktree, start, state, settings.goals, self.secrets(settings), on_step
                )
            reply = await self.execute(moved)
        introduction = await asyncio.to_thread(
            worktrees.introduction, worktree, reply.status["checks"], start.specified.spec.setup
        )
        return reply.saying(*(() if reply.text == reply.status["line"] else reply.lines), introduction)

    async def _readied_for_tasks(self, request: Request, on_step: Callable[[str], None]) -> Request:
        """Tasks that run at once need in their worktrees what a goal needs in its own.

        They are made only after detaching, so one is tried first, unless the plan's own just was.
        """
        from goalward.commands import readying, worktrees

        state, settings = self.store.state, self.settings(request.folder)
        request, start = await readying.with_all_asked(request, state, settings.goals.max_turns, self._editor)
        was_tried = any(each.folder == request.folder for each in being_made(state))
        if self._goes_to_background(request) and not was_tried:
            await self._dispatcher.refuse_the_supervised(request.folder)
            async with worktrees.kept_if_used(self.store, request.folder, "trial") as trial:
                await readying.make_ready(
                    trial, start, state, settings.goals, self.secrets(settings), on_step
                )
                await asyncio.to_thread(forget_notes, state, trial.folder)
        return request

    async def _doctor(self, request: Request, on_step: Callable[[str], None]) -> Reply:
        from goalward.commands.doctor import Doctor

        doctor = Doctor(self, request.folder, on_step)
        await doctor.examine(request.options.agent)
        status = status_object(self.current(request.folder), request.folder)
        return Reply(status, tuple(doctor.lines), doctor.findings, doctor.healthy)

    async def _take_up_wait(self, folder: Path) -> None:
        with suppress(GoalwardError):  # the watcher reports it
            goal = stored_goal(self.store, folder)
            if self._editor and goal and isinstance(goal.status, Waiting):
                await self._dispatcher.owner(folder).take_up_wait()

    async def _note_save(self, goal: Goal, edit: BufferEdit) -> None:
        """The goal is paused, or runs in a shell while the user works in this editor."""
        from goalward.checkpoints.ledger import Ledger
        from goalward.runner.editor_edits import note_edit

        async with self._saves_in_order:
            await asyncio.to_thread(note_edit, Ledger(self.store.state, Path(goal.folder), goal.id), edit)

    def _errand(self, job: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(job)
        self._errands.add(task)
        task.add_done_callback(self._errands.discard)
