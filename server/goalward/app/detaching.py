"""Hands a command to a process of its own, which stays for as long as the goal runs.

The order goes to its standard input. It answers with two JSON lines, its pid and then the reply, and after
that holds nothing of its caller's: no terminal, no pipe, no place in the process tree.
"""

import asyncio
import json
import os
import subprocess
import sys
from typing import Any

from msgspec import Struct

from goalward.commands.request import Reply, Request
from goalward.config.home import Home
from goalward.config.keys import withheld
from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.link.refusals import error_from
from goalward.ownership.detached import log_file
from goalward.processes.shell import DETACHED
from goalward.processes.tree import end_processes, identify
from goalward.store.codec import encode


class Order(Struct, frozen=True):
    home: Home
    request: Request
    # What an editor knows and the configuration file does not.
    settings: dict[str, Any] = {}
    judge_key: str | None = None
    vscode_data: str | None = None
    can_ask: bool = True


async def detach(order: Order) -> Reply:
    """Raises GoalwardError as the command would. Cancelled, it ends the owner that was starting."""
    request = replace(order.request, options=replace(order.request.options, detach=False))
    log = log_file(order.home.state, request.folder)
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("ab") as errors:
        child = subprocess.Popen(  # noqa: ASYNC220 (asyncio would end it along with its own loop)
            # -P: a workspace file must not be able to pose as one of our modules.
            [sys.executable, "-P", "-m", "goalward.app.detached_owner"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
            env={**withheld, **os.environ},
            **DETACHED,
        )
    assert child.stdin and child.stdout
    started = asyncio.ensure_future(asyncio.to_thread(_send, child, replace(order, request=request)))
    try:
        await asyncio.shield(started)
        line = await asyncio.to_thread(child.stdout.readline)
    except asyncio.CancelledError:
        await asyncio.to_thread(end_processes, filter(None, [identify(await started)]))
        raise
    finally:
        child.stdout.close()
    if not line:
        raise GoalwardError(f"The goal's process ended before it could start. See {log}.")
    answer = json.loads(line)
    if "refusal" in answer:
        raise error_from(answer)
    return Reply.from_json(answer)


def _send(child: "subprocess.Popen[bytes]", order: Order) -> int:
    """The owner's pid, or 0. It is not the child's, which forks or, on Windows, may be only a launcher."""
    assert child.stdin and child.stdout
    try:
        with child.stdin:
            child.stdin.write(encode(order).encode())
    except OSError:
        return 0
    pid = int(child.stdout.readline() or 0)
    if sys.platform != "win32":
        child.wait()
    return pid
