"""Lists the goal tools, and forwards each call to the process that runs the goal."""

import asyncio
import json
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from goalward import __version__
from goalward.agents.goal_tools import PREFIX, TOOLS
from goalward.goal.errors import GoalwardError
from goalward.link.endpoint import Endpoint


async def serve(endpoint: Endpoint) -> None:
    async def list_tools(_context: ServerRequestContext[Any], _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=PREFIX + name, description=tool["description"], input_schema=tool["input_schema"]
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def call_tool(
        _context: ServerRequestContext[Any], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        body = {"name": params.name.removeprefix(PREFIX), "arguments": params.arguments or {}}
        try:
            return _result(json.dumps(await asyncio.to_thread(endpoint.call, body), ensure_ascii=False))
        except GoalwardError as error:
            return _result(str(error), failed=True)
        except OSError:
            return _result("Goalward is no longer running this goal.", failed=True)

    server = Server("goalward", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _result(text: str, *, failed: bool = False) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=failed)
