"""One `$/progress` for each run of a goal."""

import asyncio
import contextlib
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from goalward.goal.state import Goal
from goalward.lsp.client import Client
from goalward.lsp.messages import label
from goalward.views.status import progress_text


@dataclass
class Run:
    goal_id: str
    token: str = field(default_factory=lambda: f"goalward/{uuid.uuid4()}")
    # Reports wait here until the editor has accepted the token.
    reports: asyncio.Queue[str | types.WorkDoneProgressEnd] = field(default_factory=asyncio.Queue)


class Progress:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._runs: dict[Path, Run] = {}
        # VS Code has no button for it, and cancels all progress when its window reloads.
        self._cancellable = "vscode" not in client.options

    def follow(self, folder: Path, goal: Goal | None) -> None:
        if not self._client.can("window.work_done_progress"):
            return
        run = self._runs.get(folder)
        if run and not (goal and goal.id == run.goal_id and goal.running):
            ending = goal.status.kind if goal and goal.id == run.goal_id else None
            self._runs.pop(folder).reports.put_nowait(types.WorkDoneProgressEnd(message=ending))
        if goal and goal.running:
            if folder not in self._runs:
                self._runs[folder] = Run(goal.id)
                self._client.spawn(self._report(self._runs[folder]))
            self._runs[folder].reports.put_nowait(label(progress_text(goal)))

    def cancelled_folder(self, token: types.ProgressToken) -> Path | None:
        runs = self._runs.items() if self._cancellable else ()
        return next((folder for folder, run in runs if run.token == token), None)

    async def _report(self, run: Run) -> None:
        with contextlib.suppress(JsonRpcException):
            await self._client.request(
                types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(run.token)
            )
            shown = None
            while isinstance(report := await run.reports.get(), str):
                if shown is None:
                    begin = types.WorkDoneProgressBegin("Goal", cancellable=self._cancellable, message=report)
                    self._send(run, begin)
                elif report != shown:
                    self._send(run, types.WorkDoneProgressReport(message=report))
                shown = report
            self._send(run, report)

    def _send(self, run: Run, value: object) -> None:
        self._client.notify(types.PROGRESS, types.ProgressParams(run.token, value))
