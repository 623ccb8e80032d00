"""The time between turns through VS Code's Agent Host, beside the same through ACP."""

import asyncio
import time
from contextlib import closing, contextmanager

from anyio.from_thread import start_blocking_portal

from goalward.store.goals import GoalStore
from tests.benchmarks.figures import Figure, Target, alternately
from tests.benchmarks.loop import EDITED, looping
from tests.benchmarks.repositories import repository_of
from tests.benchmarks.scene import GOAL, scene
from tests.support.scripted_host import ScriptedHost


def agent_host():
    folder = repository_of(500)
    with _looping_in_a_chat(repository_of(501)) as through_host, looping(folder) as through_acp:
        own, baseline = alternately(15, through_host, through_acp)
    name = "End of a turn to the next prompt through the Agent Host, 500 files"
    yield Figure(name, own, " ms", "Through ACP", baseline, Target(times=1, plus=50))


@contextmanager
def _looping_in_a_chat(folder):
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(ScriptedHost()) as host,
        scene(folder) as here,
        closing(GoalStore(here.home.state)) as store,
    ):
        here.configure(agent={"command": "vscode", "host": host.setting}, max_turns=100, stall_turns=100)
        with here.editor() as editor:
            goal_id = editor.command("set", GOAL)["id"]
            chat = portal.call(host.prompted, 1)

            def take_turn():
                number = len(chat.messages)
                gap = portal.call(_work, chat, folder)
                turn = store.goal(goal_id).last_turn
                assert turn.number == number and len(turn.files) == len(EDITED) and turn.verdict
                return 1000 * (gap - turn.checks[0].seconds)

            yield take_turn


async def _work(chat, folder):
    """Seconds from the turn's end to the start of the next."""
    number = len(chat.messages)
    for path in EDITED:
        chat.calls("edit", {"path": str(folder / path)})
        (folder / path).write_text(f"turn = {number}\n")
    chat.says("Counted.")
    await asyncio.sleep(0.1)  # the server is at rest when a real turn ends
    ended = time.monotonic()
    chat.ends()
    while len(chat.messages) == number:
        await asyncio.sleep(0.001)
    return time.monotonic() - ended
