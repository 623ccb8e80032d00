import asyncio
import json

import pytest

from goalward.goal.errors import GoalwardError
from goalward.goal.records import replace
from goalward.link.endpoint import HOST, Endpoint
from goalward.link.server import LinkServer
from tests.support.waiting import eventually


@pytest.fixture
def link():
    server = LinkServer()
    yield server
    server.close()


def answering(name):
    async def handler(body):
        if "refuse" in body:
            raise GoalwardError("Refused.")
        return [name, body]

    return handler


async def test_a_token_reaches_its_own_handler_only(link):
    user, tools = await link.grant(answering("user")), await link.grant(answering("tools"))
    assert await asyncio.to_thread(tools.call, {"a": "é"}) == ["tools", {"a": "é"}]
    with pytest.raises(GoalwardError, match="Refused"):
        await asyncio.to_thread(user.call, {"refuse": True})
    link.revoke(tools)
    for endpoint in (tools, replace(user, token="a guess")):
        with pytest.raises(ConnectionError):
            await asyncio.to_thread(endpoint.call, {})


async def test_hanging_up_cancels_the_request(link):
    progress = []

    async def hold(_):
        progress.append("held")
        try:
            await asyncio.Event().wait()
        finally:
            progress.append("cancelled")

    endpoint = await link.grant(hold)
    _, writer = await asyncio.open_connection(HOST, endpoint.port)
    writer.write(json.dumps({"token": endpoint.token, "body": {}}).encode() + b"\n")
    await eventually(lambda: progress == ["held"])
    writer.close()
    await eventually(lambda: progress == ["held", "cancelled"])


def test_only_the_user_can_read_an_endpoint_file(tmp_path):
    file = tmp_path / "owner.json"
    Endpoint(1234, "secret").write(file)
    assert (Endpoint.read(file), file.stat().st_mode & 0o077) == (Endpoint(1234, "secret"), 0)
