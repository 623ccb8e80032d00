"""What the extension's diff editor shows: the paths that changed, and both sides of each."""

import asyncio
from typing import TYPE_CHECKING, Any

from goalward.app import App
from goalward.commands.task_work import work_of
from goalward.lsp.folders import Folders

if TYPE_CHECKING:
    from goalward.checkpoints.view import LedgerView


class Changes:
    """A request names a `folder`, and may narrow its goal's work to a `turn` or a `task`."""

    def __init__(self, app: App, folders: Folders) -> None:
        self._app = app
        self._folders = folders

    async def paths(self, params: dict[str, Any]) -> list[str]:
        view, turns = self._asked_for(params)
        return [file.path for file in await asyncio.to_thread(view.files, turns)] if view else []

    async def versions(self, params: dict[str, Any]) -> list[str | None]:
        (view, turns), path = self._asked_for(params), params["path"]
        found = await asyncio.to_thread(view.versions, lambda each: each == path, turns) if view else {}
        sides = found.get(path, (None, None))
        return [None if content is None else content.decode(errors="replace") for content in sides]

    def _asked_for(self, params: dict[str, Any]) -> tuple["LedgerView | None", tuple[int, ...] | None]:
        from goalward.checkpoints.view import LedgerView

        folder = self._folders.named(params["folder"])
        if (goal := self._app.current(folder)) is None or (goal.baseline is None and not goal.turn_count):
            return None, None
        work = work_of(goal, params.get("turn"), params.get("task"))
        return LedgerView(self._app.store.state, folder, work.goal_id), work.turns
