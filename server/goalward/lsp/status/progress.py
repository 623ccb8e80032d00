"""One `$/progress` for each run of a goal."""

import contextlib
import uuid
from dataclasses import dataclass, field
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from goalward.goal.state import Goal
from goalward.lsp.client import Client
from goalward.lsp.messages import label
from goalward.views.headline import headline
from goalward.views.status import progress_text

Report = types.WorkDoneProgressBegin | types.WorkDoneProgressReport | types.WorkDoneProgressEnd


@dataclass
class Run:
    goal_id: str
    message: str
    token: str = field(default_factory=lambda: f"goalward/{uuid.uuid4()}")
    held: list[Report] | None = field(default_factory=list)  # until the editor has accepted the token


class Progress:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._runs: dict[Path, Run] = {}
        # VS Code has no button for it, and cancels all progress when its window reloads.
        self._cancellable = not client.is_vscode

    def follow(self, folder: Path, goal: Goal | None) -> None:
        run = self._runs.get(folder)
        if run and not (goal and goal.id == run.goal_id and goal.running):
            ending = headline(goal) if goal and goal.id == run.goal_id else None
            self._send(self._runs.pop(folder), types.WorkDoneProgressEnd(message=ending))
        if not (goal and goal.running and self._client.can("window.work_done_progress")):
            return
        message = label(progress_text(goal))
        if (run := self._runs.get(folder)) is None:
            run = self._runs[folder] = Run(goal.id, message)
            self._client.spawn(self._create(run))
            self._send(
                run, types.WorkDoneProgressBegin("Goal", cancellable=self._cancellable, message=message)
            )
        elif message != run.message:
            run.message = message
            self._send(run, types.WorkDoneProgressReport(message=message))

    def cancelled_folder(self, token: types.ProgressToken) -> Path | None:
        runs = self._runs.items() if self._cancellable else ()
        return next((folder for folder, run in runs if run.token == token), None)

    async def _create(self, run: Run) -> None:
        with contextlib.suppress(JsonRpcException):
            params = types.WorkDoneProgressCreateParams(run.token)
            await self._client.request(types.WINDOW_WORK_DONE_PROGRESS_CREATE, params)
            held, run.held = run.held, None
            for report in held or ():
                self._send(run, report)

    def _send(self, run: Run, report: Report) -> None:
        if run.held is None:
            self._client.notify(types.PROGRESS, types.ProgressParams(run.token, report))
        else:
            run.held.append(report)
