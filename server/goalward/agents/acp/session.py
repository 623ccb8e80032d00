"""One run of the agent's program, with one conversation open in it."""

import asyncio
import contextlib
import importlib
import os
from typing import TYPE_CHECKING, Protocol

from goalward import __version__
from goalward.agents.acp import opencode
from goalward.agents.acp.calls import TOOL_SERVER
from goalward.agents.acp.known import OPENCODE, Profile, find_program, recognise, split_command
from goalward.agents.acp.process import AgentProcess
from goalward.agents.failures import AgentFailure, read_error
from goalward.agents.fields import Json, count, field, items, text
from goalward.agents.model_choice import choose_model
from goalward.goal.errors import GoalwardError
from goalward.ports import AgentSetup
from goalward.processes import landlock

if TYPE_CHECKING:
    from goalward.agents.acp.library import Connection

_LIBRARY = "goalward.agents.acp.library"
_PROTOCOL_VERSION = 1
_START_SECONDS = 180
_MOST_CONVERSATIONS = 10  # an agent keeps each one's memory and MCP servers until it exits
_OWN_RETRY_SECONDS = 60  # a limit this short is left to the agent, whose turn then goes on


class Client(Protocol):
    def updated(self, update: object) -> None: ...

    def stuck(self, failure: AgentFailure) -> None:
        """The agent keeps retrying what will not succeed soon, and will not end the turn by itself."""

    async def permitted(self, request: object) -> str | None:
        """The id of the option to answer with, if any fits."""


class Session:
    """Every method that talks to the agent raises AgentFailure."""

    def __init__(self, command: str, setup: AgentSetup, client: Client) -> None:
        self._command, self._setup, self._client = command, setup, client
        self._connection: Connection | None = None
        self.login = "Log in to it in a terminal"
        self.process: AgentProcess | None = None
        self.profile = Profile()
        self.conversation = ""
        self._left: set[str] = set()  # earlier conversations, whose late messages are ignored

    @property
    def running(self) -> bool:
        return self.process is not None and self.process.running

    async def open(self, conversation: str | None) -> None:
        """Continue `conversation` if the agent can, and otherwise begin another."""
        try:
            async with asyncio.timeout(_START_SECONDS):
                process = await self._start()
                abilities = await self._initialize()
                state = await self._reload(conversation, abilities) if conversation else None
                state = await self._begin() if state is None else state
                await self._configure(state)
        except TimeoutError:
            said = (
                f" It said: {self.process.stderr_tail}" if self.process and self.process.stderr_tail else ""
            )
            raise AgentFailure(
                f"The agent did not start within {_START_SECONDS} seconds. "
                f"Check that `{self._command}` speaks ACP on its standard input and output.{said}"
            ) from None
        await process.note_helpers(self.profile)

    @property
    def has_room(self) -> bool:
        return self.running and len(self._left) + 1 < _MOST_CONVERSATIONS

    async def begin_again(self) -> None:
        """Opens a new conversation in the same process. It can also raise TimeoutError."""
        assert self.process
        self._left.add(self.conversation)
        async with asyncio.timeout(_START_SECONDS):
            await self._configure(await self._begin())
        if self.conversation in self._left:
            raise AgentFailure("The agent opened no new conversation.")
        await self.process.note_helpers(self.profile)

    async def prompt(self, message: str) -> object:
        content = [{"type": "text", "text": message}]
        return await self._request("session/prompt", sessionId=self.conversation, prompt=content)

    async def cancel(self) -> None:
        assert self._connection
        with contextlib.suppress(OSError):
            await self._connection.send_notification("session/cancel", {"sessionId": self.conversation})

    async def close(self, *, with_work: bool) -> None:
        if self._connection:
            await self._connection.close()
        if self.process:
            await self.process.end(with_work=with_work)

    async def _start(self) -> AgentProcess:
        # The library is imported while the agent starts.
        importing = asyncio.get_running_loop().run_in_executor(None, importlib.import_module, _LIBRARY)
        folder, env = self._setup.folder, {**os.environ, **self._setup.env}
        env = {name: value for name, value in env.items() if name not in self._setup.unset}
        places, rules = self._setup.writes_only_in, contextlib.ExitStack()
        try:
            confine = None if places is None else rules.enter_context(landlock.writing_only_in(places))
            words = split_command(self._command)
            self.profile = recognise(words)
            words[0] = find_program(words)
            if self.profile is OPENCODE:
                env |= await opencode.asking_env(words, folder, env, confine)
                words += opencode.LOG_FLAGS if words[-1] == "acp" else ()
            self.process = await AgentProcess.start(words, folder, env, self._logged, confine)
        except GoalwardError as error:
            raise AgentFailure(error.message, "unusable") from None
        except OSError as error:
            raise AgentFailure(
                f"The agent `{self._command}` cannot be started: {error}", "unusable"
            ) from None
        finally:
            rules.close()
        await importing
        from goalward.agents.acp.library import Connection

        self._connection = Connection(self._handle, self.process.stdin, self.process.stdout)
        return self.process

    def _logged(self, line: str) -> None:
        if self.profile is OPENCODE and (error := opencode.provider_error(line, self.conversation)):
            failure = read_error(error, self.login)
            brief = failure.retry_after is not None and failure.retry_after <= _OWN_RETRY_SECONDS
            if failure.outcome != "failed" and not brief:
                self._client.stuck(failure)

    async def _initialize(self) -> object:
        # No file or terminal abilities are offered: agents do that work themselves either way.
        me = {"name": "goalward", "title": "Goalward", "version": __version__}
        answer = await self._request(
            "initialize", protocolVersion=_PROTOCOL_VERSION, clientCapabilities={}, clientInfo=me
        )
        if (version := count(answer, "protocolVersion")) > _PROTOCOL_VERSION:
            message = f"The agent speaks ACP version {version}, and Goalward speaks {_PROTOCOL_VERSION}."
            raise AgentFailure(f"{message} Use another release of the agent.", "unusable")
        if not self.profile.name:
            self.profile = recognise([text(answer, "agentInfo", "name")])
        hints = (text(method, "description").rstrip(".") for method in items(answer, "authMethods"))
        self.login = self.profile.login or next(filter(None, hints), self.login)
        return field(answer, "agentCapabilities")

    async def _reload(self, conversation: str, abilities: object) -> object | None:
        if field(abilities, "sessionCapabilities", "resume") is not None:
            method = "session/resume"
        elif field(abilities, "loadSession"):
            method = "session/load"
        else:
            return None
        try:
            state = await self._request(method, sessionId=conversation, **self._place())
        except AgentFailure as failure:
            if failure.outcome != "failed" or not self.running:
                raise
            return None
        self.conversation = conversation
        return state or {}

    async def _begin(self) -> object:
        state = await self._request("session/new", **self._place())
        self.conversation = text(state, "sessionId")
        if not self.conversation:
            raise AgentFailure("The agent opened no conversation: its answer has no sessionId.")
        return state

    def _place(self) -> Json:
        servers = []
        if self._setup.tools_command:
            program, *arguments = self._setup.tools_command
            variables = {**self._setup.env, **self._setup.tools_env}
            env = [{"name": name, "value": value} for name, value in variables.items()]
            servers.append({"name": TOOL_SERVER, "command": program, "args": arguments, "env": env})
        return {"cwd": str(self._setup.folder), "mcpServers": servers}

    async def _configure(self, state: object) -> None:
        await self._make_it_ask(state)
        if self._setup.model:
            await self._choose_model(self._setup.model, state)

    async def _make_it_ask(self, state: object) -> None:
        mode = self.profile.asking_mode
        offered = [text(each, "id") for each in items(state, "modes", "availableModes")]
        if mode in offered and mode != text(state, "modes", "currentModeId"):
            await self._request("session/set_mode", sessionId=self.conversation, modeId=mode)

    async def _choose_model(self, wanted: str, state: object) -> None:
        """Sets the model through a configuration option, or else through the older `session/set_model`."""
        for option in items(state, "configOptions"):
            if "model" in (text(option, "category"), text(option, "id")):
                groups = (items(group, "options") or [group] for group in items(option, "options"))
                offered = {text(each, "value"): text(each, "name") for group in groups for each in group}
                choice = {"configId": text(option, "id"), "value": choose_model(wanted, offered)}
                await self._request("session/set_config_option", sessionId=self.conversation, **choice)
                return
        models = items(state, "models", "availableModels")
        model = choose_model(wanted, {text(each, "modelId"): text(each, "name") for each in models})
        await self._request("session/set_model", sessionId=self.conversation, modelId=model)

    async def _request(self, method: str, **params: object) -> object:
        from goalward.agents.acp.library import RequestError

        assert self._connection and self.process
        try:
            return await self._connection.send_request(method, params)
        except RequestError as error:
            raise read_error(text(str(error)), self.login, error.code, error.data) from None
        except OSError:
            what = await self.process.last_words()
            if self.conversation:
                raise AgentFailure(f"The agent {what}") from None
            raise AgentFailure(f"`{self._command}` did not start as an ACP agent. It {what}") from None

    async def _handle(self, method: str, params: object, is_notification: bool) -> Json | None:
        from goalward.agents.acp.library import RequestError

        if text(params, "sessionId") in self._left:
            return None if is_notification else {"outcome": {"outcome": "cancelled"}}
        if method == "session/update":
            self._client.updated(field(params, "update"))
        elif method == "session/request_permission":
            option = await self._client.permitted(params)
            return {
                "outcome": {"outcome": "selected", "optionId": option} if option else {"outcome": "cancelled"}
            }
        elif method == "_qwencode/start_turn":
            # Qwen Code asks for a turn when a background job ends. Told no, it saves the news for later.
            return {"accepted": False}
        elif not is_notification:
            raise RequestError.method_not_found(method)
        return None
