"""Plays the extension, the hook script and VS Code's chats against a real server process."""

import asyncio
import json
import tempfile
import uuid
from pathlib import Path

from pytest_lsp.client import register_lsp_features

from goalward.link.endpoint import HOST, Endpoint
from tests.lsp.window import Window
from tests.support.waiting import eventually


def verdict(kind, reason="The judge says so.", **more):
    return {"text": json.dumps({"verdict": kind, "reason": reason, **more})}


class Extension(Window):
    """`verdicts` are the editor's model's answers, of which the last repeats. A future holds one back."""

    def __init__(self, home):
        super().__init__("vscode", home)
        self.hooks = Path(tempfile.mkdtemp(dir=home))
        self._ends = []
        self.reset()
        handlers = {
            "obstacle": lambda params: self.obstacle,
            "look": lambda params: self.seen,
            "terminals": lambda params: self.terminals,
            "answer": lambda params: self.answers.append(params["message"]),
            "refusal": lambda params: self.refusals.append(params["message"]),
            **self._waiting_handlers(),
        }
        register_lsp_features(self.lsp, {f"goalward/vscode/{name}": each for name, each in handlers.items()})

    def reset(self):
        self.forget()
        self.obstacle = None
        self.user_leaves = None  # a future, while the user is at work in the window
        self.cancel_ends = None  # a future, while the chat is slow to stop
        self.seen = {"kind": "running"}
        self.verdicts = [verdict("done")]
        self.calls, self.cancelled, self.terminals, self.questions = [], [], [], []
        self.answers, self.refusals = [], []

    def options(self, **changes):
        return {
            "hookFolder": str(self.hooks),
            "judgeKey": None,
            "hasModel": True,
            "requestLimit": 50,
        } | changes

    async def launch(self):
        await self.start(options={"ownPrompts": True, "vscode": self.options()})
        await eventually((self.hooks / "endpoint.json").exists, "the hooks' endpoint")
        return self

    async def close(self):
        for end in self._ends:
            end.cancel()
        await super().close()

    async def ask(self, method, **params):
        return await self.lsp.protocol.send_request_async(f"goalward/vscode/{method}", params)

    async def next_call(self):
        """The server's next wake-up call: its `conversation`, its `text`, and the future of its `end`."""
        await eventually(lambda: self.calls, "a wake-up call")
        return self.calls.pop(0)

    def _waiting_handlers(self):
        async def send(params):
            self.calls.append({**params, "end": (end := asyncio.Future())})
            self._ends.append(end)
            return await end

        async def complete(params):
            self.questions.append(params["question"])
            answer = self.verdicts.pop(0) if len(self.verdicts) > 1 else self.verdicts[0]
            return await answer if asyncio.isfuture(answer) else answer

        async def may_take_focus(params):
            return self.user_leaves is None or (params["ask"] and await self.user_leaves)

        async def cancel(params):
            self.cancelled.append(params["conversation"])
            if self.cancel_ends:
                await self.cancel_ends

        return {"send": send, "cancel": cancel, "complete": complete, "mayTakeFocus": may_take_focus}


class Chat:
    def __init__(self, extension):
        self.id = str(uuid.uuid4())
        self._extension = extension
        self._transcript = extension.hooks / f"{self.id}.jsonl"
        self._call = None

    async def hook(self, name, **fields):
        """What the hook prints. Cancelling this is the stop button."""
        endpoint = Endpoint.read(self._extension.hooks / "endpoint.json")
        event = {"hook_event_name": name, "session_id": self.id, "transcript_path": str(self._transcript)}
        reader, writer = await asyncio.open_connection(HOST, endpoint.port)
        try:
            writer.write(json.dumps({"token": endpoint.token, "body": event | fields}).encode() + b"\n")
            output = json.loads(json.loads(await reader.readline())["result"])
        finally:
            writer.close()
        return output.get("hookSpecificOutput", output)

    async def type(self, text):
        self._log("user.message", content=text)
        return await self.hook("UserPromptSubmit", prompt=text)

    async def woken(self):
        """Takes the next wake-up call, and returns the instructions that came with it."""
        self._call = await self._extension.next_call()
        assert self._call["conversation"] in (None, self.id)
        return (await self.type(self._call["text"]))["additionalContext"]

    def end_request(self, kind, detail=""):
        self._call["end"].set_result({"kind": kind, "detail": detail})

    async def use(self, tool, **arguments):
        self._round({"content": "", "toolRequests": [{"name": tool, "arguments": json.dumps(arguments)}]})
        return await self.hook("PreToolUse", tool_name=tool, tool_input=arguments)

    async def run(self, command, output):
        """A command, to its end. With no output the tool fails, and then no second hook runs."""
        call = str(uuid.uuid4())
        named = {"tool_name": "run_in_terminal", "tool_input": {"command": command}}
        self._round({"content": "", "toolRequests": [{"name": "run_in_terminal"}]})
        await self.hook("PreToolUse", **named, tool_use_id=f"{call}__vscode-1")
        self._log("tool.execution_complete", toolCallId=call, success=output is not None)
        if output is not None:
            await self.hook("PostToolUse", **named, tool_use_id=f"{call}__vscode-1", tool_response=output)

    async def work(self):
        await self.use("run_in_terminal", command=f"make {uuid.uuid4()}")

    async def reply(self, text):
        """Ends the turn, with None as a model error does. Returns the next prompt, if there is one."""
        self._round(None if text is None else {"content": text, "toolRequests": []})
        return (await self.hook("Stop")).get("reason")

    def _round(self, message):
        self._log("assistant.turn_start")
        if message:
            self._log("assistant.message", **message)
        self._log("assistant.turn_end")

    def _log(self, kind, **data):
        with self._transcript.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"type": kind, "data": data}, ensure_ascii=False) + "\n")
