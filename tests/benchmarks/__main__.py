"""Measures Goalward beside its baselines, and prints the Markdown that docs/performance.md holds.

Give names to measure only those figures.
"""

import compileall
import os
import platform
import re
import subprocess
import sys
from pathlib import Path

import click
import psutil

import goalward
from tests.benchmarks import agent_host, background, checks, commands, loop, plans, startup, verify
from tests.benchmarks.figures import tables

BENCHMARKS = {
    "server": startup.server,
    "turns": loop.turns,
    "first-snapshot": loop.first_snapshot,
    "agent-host": agent_host.agent_host,
    "verify": verify.verify,
    "tasks": plans.tasks,
    "jobs": plans.jobs,
    "hook": startup.hook,
    "plugin-hook": startup.plugin_hook,
    "status": startup.status,
    "commands": commands.commands,
    "lenses": background.lenses,
    "waking": loop.waking,
    "idle": background.idle,
    "long-run": loop.long_run,
    "flood": checks.flood,
}


@click.command(help=__doc__)
@click.argument("names", nargs=-1, type=click.Choice(list(BENCHMARKS)))
def main(names):
    # pip compiles what it installs, the baselines included, but not an editable checkout.
    compileall.compile_dir(Path(goalward.__file__).parent, quiet=1)
    load, figures = os.getloadavg()[0], []
    try:
        for name in names or BENCHMARKS:
            print(f"Measuring {name}", file=sys.stderr)
            figures += BENCHMARKS[name]()
    finally:  # a run that is cut short still shows what it has
        print(f"{machine()}\nLoad average: {load:.1f} before the run, {os.getloadavg()[0]:.1f} after.\n")
        print(tables(figures))


def machine():
    cpu = subprocess.getoutput("lscpu || sysctl -n machdep.cpu.brand_string")
    model = re.search(r"Model name: *(.*)|(.*)\Z", cpu)
    git, node = (
        re.search(r"[\d.]+", subprocess.getoutput(f"{tool} --version"))[0] for tool in ("git", "node")
    )
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{platform.system()}, {os.cpu_count()} cores ({model[1] or model[2]}), {memory:.0f} GiB; "
        f"Python {platform.python_version()}, git {git}, Node {node}."
    )


if __name__ == "__main__":
    main()
