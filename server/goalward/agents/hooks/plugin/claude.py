"""Claude Code."""

import re
import time
from collections.abc import Sequence
from pathlib import Path

from goalward.agents.call_endings import CallEnding
from goalward.agents.failures import AgentFailure, read_error
from goalward.agents.fields import Json, count, field, items, number, text
from goalward.agents.hooks.dialect import Output, specific, tool_call
from goalward.agents.hooks.plugin.client import PLUGIN, Client, forges_command, json_lines
from goalward.agents.hooks.plugin.hook import WAKE
from goalward.agents.hooks.plugin.programs import Ran
from goalward.agents.hooks.plugin.transcript import CallResult, Transcript
from goalward.agents.hooks.plugin.words import takes_one_prompt
from goalward.agents.hooks.records import moment
from goalward.agents.hooks.request import Message, RequestState
from goalward.agents.hooks.turn import HookCall
from goalward.goal.evidence import ToolKind, Usage
from goalward.goal.records import replace
from goalward.ports import Completion

KINDS: dict[ToolKind, tuple[str, ...]] = {
    "edit": ("Edit", "MultiEdit", "NotebookEdit", "Write"),
    "execute": ("Bash", "Monitor", "PowerShell"),
    "read": ("Glob", "Grep", "LSP", "Read", "ToolSearch", "WebFetch", "WebSearch"),
}
# The Stop hook follows the model's last word at once, but a busy machine can be slow to start it.
STOP_HOOK_SECONDS = 20

_OUR_COMMAND = re.compile(r"\s*/goalward(:goalward)?(\s|$)")
_EXITED = re.compile(r"Exit code (\d{1,5})\b")
_SCHEDULING = ("CronCreate", "ScheduleWakeup")
_NOTICE = "<task-notification>"


class ClaudeCode(Client):
    name, title, command = "claude", "Claude Code", "/goalward"
    login = "Type /login in Claude Code"
    after_install = "Start Claude Code again. It runs hooks only in a folder that you have told it to trust."
    installing, removing = ("plugin", "install", PLUGIN), ("plugin", "uninstall", PLUGIN)
    one_prompt = ("--print", "--no-session-persistence", "--tools", "")
    most_idle_turns = 7
    wakes_after_escape = True

    def transcript(self, path: Path) -> Transcript:
        return _Transcript(path)

    def ends_by_itself(self, arguments: Sequence[str]) -> bool:
        return takes_one_prompt(list(arguments))

    def read_message(self, event: Json) -> Message | None:
        """A slash command is first submitted, and then expanded."""
        message = super().read_message(event)
        if message is None or message.may_command:
            return message
        if event.get("hook_event_name") == "UserPromptExpansion" or _OUR_COMMAND.match(message.text):
            return None
        return replace(message, automatic=message.text.startswith(_NOTICE))

    def read_call(self, event: Json) -> HookCall:
        name, given = text(event, "tool_name"), event.get("tool_input")
        call = tool_call(name, given, KINDS, (text(given, key) for key in ("file_path", "notebook_path")))
        ending = CallEnding(reads_a_file=name == "Read")
        return HookCall(self.call_id(event), call, ending, forges_command=forges_command(call, given))

    def read_ending(self, event: Json, call: HookCall) -> None:
        super().read_ending(event, call)
        if error := text(event, "error"):
            exited = _EXITED.match(error)
            call.ending.outcome, call.ending.exit_code = "failed", int(exited[1]) if exited else None
        streams = (text(event, "tool_response", key) for key in ("stdout", "stderr"))
        call.ending.printed_in_all(error or "\n".join(filter(None, streams)))

    def continue_with(self, prompt: str) -> Output:
        return specific("Stop", additionalContext=prompt)

    def halt(self, reason: str) -> Output:
        return {**super().halt(reason), "continue": False, "stopReason": "Goalward has stopped this work."}

    async def wake(self, program: str, folder: Path, conversation: str, call: str) -> None:
        draft = folder / f"{WAKE}.new"
        draft.write_text(call, encoding="utf-8")
        draft.replace(folder / WAKE)

    async def judging(self, program: str, folder: Path, instructions: str) -> list[str]:
        bare = ("--safe-mode", "--strict-mcp-config", "--output-format", "json")
        return [*self.one_prompt, *bare, "--system-prompt", instructions]

    def read_answer(self, ran: Ran) -> Completion | AgentFailure | None:
        # With `verbose` in the user's settings, all of the session's records come as one list.
        records = [each for line in json_lines(ran.output) for each in items(line) or [line]]
        result = next((each for each in records if field(each, "type") == "result"), None)
        if result is None:
            return None
        if field(result, "is_error"):
            return read_error(text(result, "result"), self.login, field(result, "api_error_status"))
        usage = replace(_usage(field(result, "usage")), cost=number(result, "total_cost_usd"))
        return Completion(text(result, "result"), usage)


class _Transcript(Transcript):
    lasting = (b'"goal_status"', b'"name":"CronCreate"', b'"name":"ScheduleWakeup"')

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._answer, self._counted = "", Usage()  # each block of an answer repeats its usage so far
        self._last_word = 0.0
        self._scheduled: set[str] = set()

    def is_typed(self, message: Message) -> bool:
        return message.may_command or message.text.strip() not in self._scheduled

    def ending(self, message: Message, since: float) -> RequestState | None:
        overdue = self.settled and since < self._last_word < time.time() - STOP_HOOK_SECONDS
        return RequestState("finished") if overdue else None

    def _take(self, record: Json) -> None:
        match record:
            case {"type": "queue-operation", "operation": "enqueue"}:
                self.queued += 1
            case {"type": "queue-operation", "operation": operation}:
                self.queued = 0 if operation == "popAll" else max(0, self.queued - 1)
            case {"attachment": {"type": "goal_status", "met": met}}:
                self.has_own_goal = not met
            case {"type": "assistant", "message": dict(answer)}:
                self._answered(answer)
                self._last_word = moment(record.get("timestamp")) or time.time()
            case {"type": "user", "message": {"content": content}}:
                self.settled = False
                failed = (each for each in items(content) if field(each, "is_error"))
                self.results += (
                    CallResult(text(it, "tool_use_id"), True, text(it, "content")) for it in failed
                )

    def _answered(self, answer: Json) -> None:
        before = self._counted if text(answer, "id") == self._answer else Usage()
        self._answer, self._counted = text(answer, "id"), _usage(answer.get("usage"))
        self.usage += Usage(self._counted.generated - before.generated, self._counted.input - before.input)
        self.said += filter(None, (text(block, "text") for block in items(answer, "content")))
        calls = (block for block in items(answer, "content") if text(block, "name") in _SCHEDULING)
        self._scheduled.update(text(block, "input", "prompt").strip() for block in calls)
        self.settled = answer.get("stop_reason") == "end_turn"


def _usage(given: object) -> Usage:
    inputs = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
    return Usage(count(given, "output_tokens"), sum(count(given, key) for key in inputs))
