"""Codex."""

import json
from collections.abc import Sequence
from pathlib import Path

from goalward.agents.call_endings import CallEnding, exit_code_in
from goalward.agents.failures import AgentFailure, read_error
from goalward.agents.fields import Json, count, field, items, text
from goalward.agents.hooks.dialect import Output, block_message, patched_files, tool_call
from goalward.agents.hooks.plugin.client import PLUGIN, Client, forges_command, json_lines
from goalward.agents.hooks.plugin.programs import Ran, run
from goalward.agents.hooks.plugin.transcript import CallResult, Transcript
from goalward.agents.hooks.request import Message, RequestState
from goalward.agents.hooks.turn import HookCall
from goalward.goal.evidence import ToolKind, Usage
from goalward.ports import Completion

KINDS: dict[ToolKind, tuple[str, ...]] = {
    "edit": ("apply_patch",),
    "execute": ("Bash",),
    "read": ("view_image", "update_plan"),
}
COMMAND_SECONDS = 30
# The features that give its model a tool. Turned off as settings, one that Codex has dropped does no harm.
_TOOLS = (
    "apps",
    "browser_use",
    "computer_use",
    "goals",
    "hooks",
    "image_generation",
    "multi_agent",
    "plugins",
    "shell_tool",
    "sleep_tool",
    "tool_suggest",
    "unified_exec",
    "view_image",
)
_TOOL_SETTINGS = ('web_search="disabled"', "tools.experimental_request_user_input.enabled=false", "notify=[]")


class Codex(Client):
    name, title, command = "codex", "Codex", "$goalward"
    login = "Run `codex login`"
    after_install = (
        'Start Codex again, and choose "Trust all and continue" when it says that hooks need review. '
        "Until then it skips them."
    )
    installing, removing = ("plugin", "add", PLUGIN), ("plugin", "remove", PLUGIN)
    one_prompt = ("exec", "--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only")
    wakes_after_escape = False

    def transcript(self, path: Path) -> Transcript:
        return _Transcript(path)

    def ends_by_itself(self, arguments: Sequence[str]) -> bool:
        return "exec" in arguments

    def read_call(self, event: Json) -> HookCall:
        name, given = text(event, "tool_name"), event.get("tool_input")
        files = patched_files(text(given, "command")) if name == "apply_patch" else []
        call = tool_call(name, given, KINDS, (str(Path(text(event, "cwd"), file)) for file in files))
        return HookCall(self.call_id(event), call, CallEnding(), forges_command=forges_command(call, given))

    def continue_with(self, prompt: str) -> Output:
        return block_message(prompt)

    async def wake(self, program: str, folder: Path, conversation: str, call: str) -> None:
        ran = await run(
            [program, "queue", "--thread", conversation, "--message", call], folder, COMMAND_SECONDS
        )
        if ran.code:
            raise OSError(ran.last_words)

    async def judging(self, program: str, folder: Path, instructions: str) -> list[str]:
        file = folder / "instructions.md"
        file.write_text(instructions, encoding="utf-8")
        settings = [f"features.{name}=false" for name in _TOOLS]
        listed = await run([program, "mcp", "list", "--json", *_flags(settings)], folder, COMMAND_SECONDS)
        servers = [] if listed.code else items(json.loads(listed.output))
        settings += [f"mcp_servers.{text(server, 'name')}.enabled=false" for server in servers]
        settings += [*_TOOL_SETTINGS, f"model_instructions_file={json.dumps(str(file), ensure_ascii=False)}"]
        return [*self.one_prompt, "--json", *_flags(settings)]

    def read_answer(self, ran: Ran) -> Completion | AgentFailure | None:
        said = ""
        for record in json_lines(ran.output):
            match record:
                case {"type": "item.completed", "item": {"type": "agent_message", "text": str(said)}}:
                    pass
                case {"type": "turn.completed"}:
                    return Completion(said, _usage(field(record, "usage")))
                case {"type": "turn.failed"}:
                    return read_error(text(record, "error", "message"), self.login)
        return None


class _Transcript(Transcript):
    lasting = (b'"thread_goal_', b'"task_started"')

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._ended: dict[str, RequestState] = {}
        self._unasked = ""  # a request that no typed message began, until its first message is seen
        self._total: object = None

    def ending(self, message: Message, since: float) -> RequestState | None:
        return self._ended.get(message.request)

    def is_typed(self, message: Message) -> bool:
        """`codex queue` and other threads reach the same hook, but only ever begin a request."""
        unasked, self._unasked = self._unasked, ""
        return not unasked or unasked != message.request

    def _take(self, record: Json) -> None:
        event = field(record, "payload") if field(record, "type") == "event_msg" else None
        request = text(event, "turn_id")
        match event:
            case {"type": "task_started"}:
                trigger = text(event, "turn_attribution", "turn_trigger")
                self._unasked = request if trigger not in ("", "user", "exec", "goal") else ""
            case {"type": "task_complete", "error": dict(error)}:
                failure = RequestState("failed", text(error, "message"), text(error, "codex_error_info"))
                self._ended = {request: failure}
            case {"type": "task_complete" | "turn_aborted" as how}:
                self._ended = {request: RequestState("finished" if how == "task_complete" else "cancelled")}
            case {"type": "thread_goal_updated" | "thread_goal_cleared"}:
                self.has_own_goal = text(event, "goal", "status") == "active"
            case {"type": "token_count", "info": {"total_token_usage": total, "last_token_usage": last}}:
                self.usage += _usage(last) if total != self._total else Usage()  # it can be repeated
                self._total, self.settled = total, True
            case {"type": "item_completed", "item": {"type": "AgentMessage", "content": content}}:
                self.said += filter(None, (text(block, "text") for block in items(content)))
                self.settled = False
            case {"type": "item_completed", "item": {"id": str(call), "status": str(status)} as item}:
                output = text(item, "aggregated_output") or text(item, "stderr")
                self.results.append(CallResult(call, status != "completed", output, exit_code_in(item)))


def _flags(settings: Sequence[str]) -> list[str]:
    return [word for setting in settings for word in ("-c", setting)]


def _usage(given: object) -> Usage:
    return Usage(count(given, "output_tokens"), count(given, "input_tokens"))
