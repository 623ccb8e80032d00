import asyncio
import os

from goalward.link.endpoint import Endpoint
from goalward.tools.server import serve

asyncio.run(serve(Endpoint(int(os.environ["GOALWARD_TOOLS_PORT"]), os.environ["GOALWARD_TOOLS_TOKEN"])))
