"""Measures the figures in docs/checks.md and docs/waiting.md. Linux only; takes about three minutes."""

import asyncio
import os
import resource
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from goalward.goal.state import Wait
from goalward.proof.checks import run_check
from goalward.workspace.processes import marked
from goalward.workspace.reaper import REAPER_MARKER, Reaper
from goalward.workspace.waits import make_watch, wait_out
from tests.support.children import Children

IDLE_SECONDS = 60
TICK = 0.005


def peak_mebibytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


async def flood(folder):
    await run_check("true", folder, timeout=60, env={})
    before, started, stall = peak_mebibytes(), time.monotonic(), 0
    check = asyncio.create_task(run_check("yes 'a line' | head -c 1000000000", folder, timeout=600, env={}))
    while not check.done():
        tick = time.monotonic()
        await asyncio.sleep(TICK)
        stall = max(stall, time.monotonic() - tick - TICK)
    print(
        f"1 GB of output: {check.result().outcome} in {time.monotonic() - started:.1f} s, "
        f"{peak_mebibytes() - before:.0f} MiB more memory, longest stall of the loop {stall * 1000:.0f} ms"
    )


async def reaper(children):
    idle = Reaper(children.goal_id, children.folder / "stamp")
    started = time.monotonic()
    await idle.start()
    seconds = time.monotonic() - started
    memory = psutil.Process(marked(children.goal_id, REAPER_MARKER)[0].pid).memory_info().rss
    await idle.close()
    print(f"reaper: starts in {seconds * 1000:.0f} ms, {memory / 2**20:.0f} MiB resident")


async def waking(children):
    delays = []
    for _ in range(20):
        process = children.start("exec sleep 600")
        waiting = asyncio.create_task(wait_out(Wait(time.time() + 60, process), children.folder, {}))
        await asyncio.sleep(0.1)
        killed = time.monotonic()
        os.kill(process.pid, 9)
        await waiting
        delays.append((time.monotonic() - killed) * 1000)
    print(f"waking after an exit: median {statistics.median(delays):.1f} ms, longest {max(delays):.1f} ms")


async def idling(children):
    process = children.start("exec sleep 600")
    watch = make_watch("w1", process, "log", ["ready"], children.folder)
    (children.folder / "log").write_text("starting\n")
    for name, what in {"process": process, "watch": watch, "command": "false"}.items():
        before = sum(os.times()[:4])
        await wait_out(Wait(time.time() + IDLE_SECONDS, **{name: what}), children.folder, {})
        print(f"waiting on a {name}: {(sum(os.times()[:4]) - before) / IDLE_SECONDS:.2%} of one core")


async def main():
    with tempfile.TemporaryDirectory() as folder, Children(Path(folder)) as children:
        await flood(children.folder)
        await reaper(children)
        await waking(children)
        await idling(children)


if __name__ == "__main__":
    asyncio.run(main())
