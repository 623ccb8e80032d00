"""What the agent asks for in a turn: approvals, answers from the user, and calls of the goal tools."""

import asyncio
import functools
import json
from collections.abc import Callable

from goalward.agents import WAITS_IN_CHAT
from goalward.agents.ahp.calls import Call
from goalward.agents.ahp.connection import Connection
from goalward.agents.ahp.inputs import question_in
from goalward.agents.fields import field, text
from goalward.agents.goal_tools import PREFIX
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.link.endpoint import Endpoint
from goalward.ports import AgentListener, AgentSetup

Answer = Callable[..., None]  # dispatches an action about one tool call


class Requests:
    """An approval is open in the chat and in Goalward at once, and the first answer closes both."""

    def __init__(self, setup: AgentSetup, listener: AgentListener) -> None:
        self._setup = setup
        self._listener = listener
        self._approvals: dict[str, asyncio.Task[None]] = {}
        self._tool_runs: dict[str, asyncio.Task[None]] = {}
        self._only_in_chat: dict[str, str] = {}  # what only the chat can answer, each with its reason

    def apply(
        self, connection: Connection, chat: str, action: object, call: Call | None, *, cancelled: bool
    ) -> None:
        key = text(action, "toolCallId")
        match text(action, "type"):
            case "chat/toolCallReady" if call and not field(action, "over"):
                named = {"turnId": text(action, "turnId"), "toolCallId": key}
                answer = functools.partial(connection.dispatch, chat, **named)
                if cancelled and not field(action, "confirmed"):
                    self._withdraw(key)
                    _confirm(answer, approved=False)
                else:
                    self._ready(action, call, answer, ours=call.client == connection.client_id)
            case "chat/toolCallConfirmed" | "chat/toolCallComplete":
                self._withdraw(key)
                self._waits_in_chat(key, WAITS_IN_CHAT if field(action, "requiresResultConfirmation") else "")
            case "chat/inputRequested":
                asked = question_in(field(action, "request"))
                reason = f"The agent asks: {asked}" if asked else WAITS_IN_CHAT
                self._waits_in_chat(text(action, "request", "id"), reason)
            case "chat/toolCallAuthRequired":
                self._waits_in_chat(key, WAITS_IN_CHAT)
            case "chat/inputCompleted" | "chat/toolCallAuthResolved" | "chat/toolCallResultConfirmed":
                self._waits_in_chat(key or text(action, "requestId"), "")

    def clear(self) -> None:
        for task in (*self._approvals.values(), *self._tool_runs.values()):
            task.cancel()
        self._approvals.clear()
        self._tool_runs.clear()
        if self._only_in_chat:
            self._only_in_chat.clear()
            self._listener.needs_user(None)

    def _ready(self, action: object, call: Call, answer: Answer, *, ours: bool) -> None:
        key = text(action, "toolCallId")
        self._withdraw(key)
        if ours:
            if not field(action, "confirmed"):
                _confirm(answer, approved=True)
            if key not in self._tool_runs:
                self._tool_runs[key] = asyncio.create_task(
                    self._run_tool(answer, call.name, text(action, "toolInput"))
                )
        elif not field(action, "confirmed"):
            self._approvals[key] = asyncio.create_task(self._approve(answer, call))

    async def _approve(self, answer: Answer, call: Call) -> None:
        request = call.request()
        if self._listener.boundary_denial(request):
            approved = False
        else:
            # The host lets ordinary reads and edits through. One that it asks about touches a file that the
            # user has it protect, so it must not pass here as an ordinary one.
            guarded = request.kind in ("read", "edit")
            approved = await self._listener.permission(replace(request, kind="other") if guarded else request)
        _confirm(answer, approved=approved)

    async def _run_tool(self, answer: Answer, name: str, given: str) -> None:
        env, success = self._setup.tools_env, False
        owner = Endpoint(int(env["GOALWARD_TOOLS_PORT"]), env["GOALWARD_TOOLS_TOKEN"])
        try:
            body = {"name": name.removeprefix(PREFIX), "arguments": dict(json.loads(given or "{}"))}
            said, success = json.dumps(await asyncio.to_thread(owner.call, body), ensure_ascii=False), True
        except (ValueError, TypeError):
            said = "The arguments must be a JSON object."
        except (GoalwardError, OSError) as error:
            said = str(error)
        result = {"success": success, "pastTenseMessage": name, "content": [{"type": "text", "text": said}]}
        failure = {} if success else {"error": {"message": said}}
        answer("chat/toolCallComplete", result=result | failure)

    def _withdraw(self, key: str) -> None:
        if approval := self._approvals.pop(key, None):
            approval.cancel()

    def _waits_in_chat(self, key: str, reason: str) -> None:
        """Records why the agent waits in the chat, or with no reason, that it has stopped waiting.

        The user is told the oldest reason.
        """
        told = next(iter(self._only_in_chat.values()), None)
        if reason:
            self._only_in_chat[key] = reason
        else:
            self._only_in_chat.pop(key, None)
        if (oldest := next(iter(self._only_in_chat.values()), None)) != told:
            self._listener.needs_user(oldest)


def _confirm(answer: Answer, *, approved: bool) -> None:
    why = {"confirmed": "user-action"} if approved else {"reason": "denied"}
    answer("chat/toolCallConfirmed", approved=approved, **why)
