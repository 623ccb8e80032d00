"""The extension's side of chat, reached through requests that are private to the two of them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from pygls.exceptions import JsonRpcException

from goalward.agents.hooks.local_chat.events import wake_up_call
from goalward.agents.hooks.local_chat.window import Terminal
from goalward.agents.hooks.request import RequestState
from goalward.commands.request import Reply, Request
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message, Remedy
from goalward.goal.text import one_line
from goalward.lsp.client import Client
from goalward.lsp.confirming import Confirmation
from goalward.lsp.folders import Folders
from goalward.lsp.wording import worded
from goalward.views.escape import code_span

PREFIX = "goalward/vscode/"


class VsCodeWindow:
    """A `ChatWindow` for the agents, and where answers to commands that are typed in a chat are shown."""

    def __init__(self, client: Client, folders: Folders, objective_of: Callable[[str], str]) -> None:
        self.request_limit = 0
        self._client = client
        self._folders = folders
        self._objective_of = objective_of

    async def obstacle(self) -> Message | None:
        found = await self._ask("obstacle", {}, None)
        return Message.of(found["text"], *map(Remedy, found["remedies"])) if found else None

    async def may_take_focus(self, *, ask: bool) -> bool:
        return bool(await self._ask("mayTakeFocus", {"ask": ask}, True))

    async def send(self, conversation: str | None, goal_id: str, ref: str) -> RequestState:
        objective = code_span(one_line(self._objective_of(goal_id)))
        params = {"conversation": conversation, "text": wake_up_call(objective, ref)}
        try:
            return RequestState(**await self._client.request(PREFIX + "send", params))
        except JsonRpcException as error:
            return RequestState("unavailable", f"VS Code's chat took no message: {error.message}")

    async def look(self, conversation: str, message: str) -> RequestState:
        params = {"conversation": conversation, "text": message}
        return RequestState(**await self._ask("look", params, {"kind": "unknown"}))

    async def cancel(self, conversation: str, message: str) -> None:
        await self._ask("cancel", {"conversation": conversation, "text": message}, None)

    async def terminals(self) -> list[Terminal]:
        return [Terminal(**terminal) for terminal in await self._ask("terminals", {}, [])]

    async def complete(self, prompt: dict[str, Any]) -> dict[str, Any]:
        try:
            answer: dict[str, Any] = await self._client.request(PREFIX + "complete", prompt)
        except JsonRpcException as error:
            return {"error": error.message, "permanent": False}
        return answer

    def folders(self) -> list[Path]:
        return list(self._folders)

    async def choose_folder(self) -> Path:
        folders = self.folders()
        if len(folders) == 1:
            return folders[0]
        if not folders:
            raise GoalwardError("A goal works on a folder. Open one first.")
        if uri := await self._ask("folder", {}, None):
            return self._folders.named(uri)
        raise GoalwardError("No folder was chosen.")

    async def confirm(self, asking: Confirmation) -> bool:
        return bool(await self._ask("confirm", asking._asdict(), False))

    def show_answer(self, request: Request, reply: Reply) -> None:
        folder = self._folders.uri(request.folder)
        answer = {"name": request.name, "text": request.text, "folder": folder, **worded(*reply.lines)}
        self._client.notify(PREFIX + "answer", answer)

    def show_refusal(self, error: GoalwardError) -> None:
        self._client.notify(PREFIX + "refusal", worded(error.message))

    async def _ask(self, method: str, params: dict[str, Any], otherwise: Any) -> Any:
        """Chat's commands are not stable API, so the loop must outlive their failure."""
        try:
            return await self._client.request(PREFIX + method, params)
        except JsonRpcException:
            return otherwise
