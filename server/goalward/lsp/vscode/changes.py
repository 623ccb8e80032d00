"""What the extension's diff editor shows: the paths that changed, and both sides of each."""

import asyncio
from pathlib import Path
from typing import TYPE_CHECKING, Any

from goalward.app import App
from goalward.lsp.folders import Folders

if TYPE_CHECKING:
    from goalward.commands.goal_changes import Recorded
    from goalward.worktrees.preview import MergePreview


class Changes:
    """A request names a `goal` or a `folder`, and may narrow its work to a `turn` or a `task`."""

    def __init__(self, app: App, folders: Folders) -> None:
        self._app = app
        self._folders = folders

    async def paths(self, params: dict[str, Any]) -> list[str]:
        changes = await self._asked_for(params)
        return await asyncio.to_thread(changes.paths) if changes else []

    async def versions(self, params: dict[str, Any]) -> list[str | None]:
        changes = await self._asked_for(params)
        sides = await asyncio.to_thread(changes.versions, params["path"]) if changes else (None, None)
        return [None if content is None else content.decode(errors="replace") for content in sides]

    async def _asked_for(self, params: dict[str, Any]) -> "Recorded | MergePreview | None":
        from goalward.commands.goal_changes import changes_of

        app, named = self._app, params.get("goal")
        goal = app.goal(named) if named else app.current(self._folders.named(params["folder"]))
        if goal is None:
            return None
        history, part = app.store.history(Path(goal.folder)), (params.get("turn"), params.get("task"))
        return await asyncio.to_thread(changes_of, app.store.state, goal, history, *part)
