"""`goalward install`."""

import asyncio

from goalward.agents.hooks.plugin.clients import CLIENTS
from goalward.agents.hooks.plugin.install import install, remove
from goalward.cli.output import BAD_USAGE, Output
from goalward.config.home import Home
from goalward.goal.errors import GoalwardError


def run_install(client: str, removes: bool) -> int:
    output = Output(as_json=False)
    try:
        output.line(asyncio.run((remove if removes else install)(Home.find(), CLIENTS[client])))
    except (GoalwardError, OSError) as error:
        output.error(str(error))
        return BAD_USAGE
    return 0
