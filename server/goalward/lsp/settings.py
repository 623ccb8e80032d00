"""The editor's `goalward.*` settings."""

import contextlib
from collections.abc import Callable, Mapping

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from goalward.goal.errors import GoalwardError
from goalward.lsp.client import Client
from goalward.lsp.messages import show_message


class EditorSettings:
    def __init__(self, client: Client, on_change: Callable[[], None]) -> None:
        self.values = _mapping(client.options.get("settings"))
        self._client = client
        self._on_change = on_change
        client.on(types.WORKSPACE_DID_CHANGE_CONFIGURATION, self._changed)

    def _changed(self, params: types.DidChangeConfigurationParams) -> None:
        if "goalward" in (pushed := _mapping(params.settings)):
            self._use(pushed["goalward"])
        elif self._client.can("workspace.configuration"):
            self._client.spawn(self._ask())

    async def _ask(self) -> None:
        """Asks without a scope, so that the settings are the user's own and not a folder's."""
        params = types.ConfigurationParams([types.ConfigurationItem(section="goalward")])
        with contextlib.suppress(JsonRpcException):
            answer = await self._client.request(types.WORKSPACE_CONFIGURATION, params)
            if answer and answer[0] is not None:
                self._use(answer[0])

    def _use(self, values: object) -> None:
        self.values = _mapping(values)
        try:
            self._on_change()
        except GoalwardError as error:
            show_message(self._client, str(error), types.MessageType.Error)


def _mapping(value: object) -> Mapping[str, object]:
    """An empty Lua table arrives as an empty list."""
    return value if isinstance(value, dict) else {}
