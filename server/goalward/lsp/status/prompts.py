"""Tells the user what has just happened to a goal, and asks its new questions."""

import asyncio
import contextlib
from collections.abc import Callable
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from goalward.commands.request import Request
from goalward.goal.state import Goal, Paused, Question, Review, why
from goalward.goal.text import one_line
from goalward.lsp.client import Client
from goalward.lsp.messages import plain, show_message
from goalward.views.findings import question_text
from goalward.views.headline import headline, result


class Prompts:
    def __init__(self, client: Client, submit: Callable[[Request], None]) -> None:
        self._client = client
        self._submit = submit
        self._asking: dict[tuple[Path, str, str], asyncio.Task[None]] = {}
        self._one_at_a_time = asyncio.Lock()

    def follow(self, folder: Path, before: Goal | None, goal: Goal | None) -> None:
        if self._client.options.get("ownPrompts"):
            return
        still_open = {(folder, goal.id, question.id) for question in goal.questions} if goal else set()
        for key in [key for key in self._asking if key[0] == folder and key not in still_open]:
            self._asking.pop(key).cancel()
        if goal is None:
            return
        if before and before.id != goal.id:
            before = None
        for warning in goal.warnings:
            if goal.running and not (before and warning in before.warnings):
                show_message(self._client, str(warning), types.MessageType.Warning)
        if before and before.running and not goal.running:
            self._announce(goal)
        asked = {question.id for question in before.questions} if before else set()
        for question in goal.questions:
            if question.id not in asked:
                self._ask(folder, goal, question)

    def _announce(self, goal: Goal) -> None:
        """Good news is short: a message that wraps makes Neovim wait for a key."""
        status = goal.status
        if found := result(goal):
            kind = types.MessageType.Info if found == "proven" else types.MessageType.Warning
            show_message(self._client, f"Goal {headline(goal)}: {one_line(goal.title, 40)}", kind)
        elif not goal.finished and not (isinstance(status, Paused) and status.cause == "user"):
            state = "in review" if isinstance(status, Review) else status.kind
            message = f"Goal {state}: {why(status).in_brief(300)}"
            show_message(self._client, message, types.MessageType.Warning)

    def _ask(self, folder: Path, goal: Goal, question: Question) -> None:
        if self._client.can("window.show_message") is not None:
            self._asking[folder, goal.id, question.id] = self._client.spawn(self._offer(folder, question))
            return
        how = f"Answer with a code action, or goalward.answer {'|'.join(question.choices)} {question.id}"
        show_message(self._client, f"{question_text(question)} {how}", types.MessageType.Warning)

    async def _offer(self, folder: Path, question: Question) -> None:
        choices = {title: choice for choice, title in question.choices.items()}
        params = types.ShowMessageRequestParams(
            types.MessageType.Warning,
            plain(question_text(question)),
            [types.MessageActionItem(title) for title in choices],
        )
        with contextlib.suppress(JsonRpcException):
            async with self._one_at_a_time:
                picked = await self._client.request(types.WINDOW_SHOW_MESSAGE_REQUEST, params)
            if picked and picked.title in choices:
                self._submit(Request("answer", f"{choices[picked.title]} {question.id}", folder))
