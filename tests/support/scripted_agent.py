"""An ACP agent that follows a script. It runs as a real process and starts in milliseconds.

    agent = ScriptedAgent(tmp_path / "agent")     # a folder outside the workspace
    agent.play(
        "All done.",                              # turn 1: only a reply
        [write("app.py", "fixed"), "Fixed it."],  # turn 2: a list of actions
    )
    agent.judge(verdict("continue", "nothing changed"), verdict("done"))
    ...                                           # give Goalward `agent.command`
    assert "nothing changed" in agent.prompts[1]

Each prompt takes the next step, and the last step repeats for ever. A step is an action or a list of
them; the functions below make actions, and a string is `say`. `play` may be called again at any time,
and starts its new script from the top. The place in the script and the conversations are kept in the
folder, so they survive the agent's death. A step is used up as soon as its prompt arrives.

Asked which changes are its own, it takes no step, and names those made while its commands ran. See `claim`.

Conversations that Goalward opens for its judge (drafts too) follow the script given to `judge`.

In an action's text, `{turn}` is the number of the prompt, from 1, and `{pid}` is the latest `background`
process. A tool argument that is exactly "{pid}" or "{turn}" becomes a number, as does a verdict's field.

A turn reports 100 output and 1,000 input tokens, unless it has a `usage` action. Tools act without asking,
unless `ask=True`; a refused tool does nothing, and the turn goes on.
"""

import json
import shlex
import sys
from pathlib import Path
from uuid import uuid4

PROGRAM = Path(__file__).with_name("scripted_agent_process.py")


def _action(do, /, **details):
    return {"do": do, **details}


def say(text, times=1):
    return _action("say", text=text, times=times)


def think(text):
    return _action("think", text=text)


def verdict(kind, reason="The scripted judge says so.", **more):
    return say(json.dumps({"verdict": kind, "reason": reason, **more}))


def write(path, text, ask=False):
    return _action("write", path=str(path), text=text, ask=ask)


def delete(path, ask=False):
    return _action("delete", path=str(path), ask=ask)


def read(path, ask=False):
    return _action("read", path=str(path), ask=ask)


def shell(command, ask=False):
    """Runs to its end. See `ScriptedAgent.shell_results`."""
    return _action("shell", command=command, ask=ask)


def background(command, output=None, ask=False):
    """Starts a program (no shell syntax) that outlives the turn, writing to the file `output`."""
    return _action("background", command=command, output=output and str(output), ask=ask)


def goal_tool(name, **arguments):
    """Calls get_goal, update_goal or watch_process over MCP. See `ScriptedAgent.tool_results`."""
    return _action("goal_tool", name=name, arguments=arguments)


def usage(output, input=1000, cost=None):
    """This turn's tokens and dollars. `usage(None)` reports nothing."""
    return _action("usage", output=output, input=input, cost=cost)


def fail(message="The provider failed.", code=-32603, data=None):
    """Ends the turn with a JSON-RPC error."""
    return _action("fail", message=message, code=code, data=data)


def rate_limit(seconds=None):
    return fail("429 Rate limit reached." + ("" if seconds is None else f" Try again in {seconds}s."))


def stop(reason):
    """Ends the turn with this `stopReason`."""
    return _action("stop", reason=reason)


def die(code=1, stderr=""):
    return _action("die", code=code, stderr=stderr)


def hang(obey_cancel=True):
    return _action("hang", obey_cancel=obey_cancel)


def hold(name="hold"):
    """Waits for `ScriptedAgent.release(name)`, or a cancel. See `ScriptedAgent.holding`."""
    return _action("hold", name=name)


def unrequested(*actions, after="unrequested"):
    """Once this turn has ended and the test calls `release(after)`, acts without a prompt.

    It takes a tool call for Goalward to count that as a turn.
    """
    return _action("unrequested", actions=_step(actions), after=after)


def late(text, after="late"):
    """More of the reply, sent once the turn has ended and the test calls `release(after)`."""
    return unrequested(say(text), after=after)


def update(**fields):
    """Sends any `session/update`."""
    return _action("update", fields=fields)


def ask(options=None, **tool_call):
    """Sends any permission request."""
    return _action("ask", tool_call=tool_call, options=options)


def emit(text, to="stderr", times=1):
    """Writes raw text to "stderr" or "stdout"."""
    return _action("emit", text=text, to=to, times=times)


def _step(step):
    actions = step if isinstance(step, list | tuple) else [step]
    return [say(action) if isinstance(action, str) else action for action in actions]


class ScriptedAgent:
    def __init__(self, folder, *steps, **traits):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.command = shlex.join([sys.executable, "-I", "-S", str(PROGRAM), str(self.folder)])
        self.play(*steps or ["I have no script."])
        self.judge(fail("The scripted judge has no script."))
        self.behave(**traits)

    def play(self, *steps):
        self._script("agent", steps)

    def play_by_goal(self, scripts):
        """For goals that run at once: each objective has a list of steps, and its own place in that."""
        steps = {objective: [_step(step) for step in script] for objective, script in scripts.items()}
        self._save("agent.json", {"by_goal": steps, "name": uuid4().hex})

    def prompts_for(self, objective):
        sessions = {
            event["session"] for event in self.events("prompt") if f"Goal: {objective}" in event["text"]
        }
        return [event["text"] for event in self.events("prompt", "agent") if event["session"] in sessions]

    def judge(self, *steps):
        self._script("judge", steps)

    def claim(self, *actions, only=None):
        """How it answers when asked for its changes: with these actions, or with the paths that match."""
        self._save("claims.json", {"actions": _step(actions), "only": only})

    def behave(
        self, login_required=False, reloads="load", name="scripted", modes=(), helper=None, models=None
    ):
        """Set the traits of processes that start from now on.

        `reloads` is "load", "resume" or None. `modes` are the session's, the current one first.
        `helper` is a program that the agent runs for itself, from the time a conversation opens.
        `models` is what it adds to the answer that opens one: `configOptions` or `models`.
        """
        traits = {"login_required": login_required, "reloads": reloads, "name": name, "modes": modes}
        self._save("traits.json", {**traits, "helper": helper, "models": models or {}})

    def release(self, name="hold"):
        """Holds of this name pass from now on."""
        (self.folder / f"{name}.released").touch()

    def holding(self, name="hold"):
        """Has a turn reached this hold? A `hang` counts as the hold "hang"."""
        return any(event["name"] == name for event in self.events("hold"))

    def events(self, kind, role=None):
        """Of: start, session, mode, model, prompt, permission, shell, background, tool, hold, cancel, end."""
        log = self.folder / "log.jsonl"
        lines = log.read_bytes().split(b"\n")[:-1] if log.exists() else []
        events = (json.loads(line) for line in lines)
        return [event for event in events if event["event"] == kind and role in (None, event.get("role"))]

    @property
    def prompts(self):
        return [event["text"] for event in self.events("prompt", "agent")]

    @property
    def claim_prompts(self):
        return [event["text"] for event in self.events("claim")]

    @property
    def judge_prompts(self):
        return [event["text"] for event in self.events("prompt", "judge")]

    @property
    def permissions(self):
        """(title, allowed) for each request."""
        return [(event["title"], event["allowed"]) for event in self.events("permission")]

    @property
    def sessions(self):
        """(how, id) each time a conversation for the goal is opened: "new", "load" or "resume"."""
        return [(event["how"], event["session"]) for event in self.events("session", "agent")]

    @property
    def pids(self):
        """Of each agent process, the judge's included."""
        return [event["pid"] for event in self.events("start")]

    @property
    def background_pids(self):
        return [event["child"] for event in self.events("background")]

    @property
    def shell_results(self):
        """(exit code, output) for each command."""
        return [(event["code"], event["output"]) for event in self.events("shell")]

    @property
    def tool_results(self):
        """The parsed answer to each goal tool call, or `{"error": text}`."""
        return [event["result"] for event in self.events("tool")]

    def _script(self, role, steps):
        taken = self.folder / f"{role}.taken"
        start = taken.stat().st_size if taken.exists() else 0
        self._save(f"{role}.json", {"start": start, "steps": [_step(step) for step in steps]})

    def _save(self, name, value):
        draft = self.folder / f"{name}.draft"
        draft.write_text(json.dumps(value))
        draft.replace(self.folder / name)
