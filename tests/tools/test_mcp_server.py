import sys

from goalward.agents.acp.agent import AcpAgent
from goalward.goal.errors import GoalwardError
from goalward.link.server import LinkServer
from goalward.ports import AgentSetup
from tests.support import scripted_agent as do
from tests.support.agent_listener import RecordingListener


async def test_an_agent_reaches_its_goal_through_the_tools(tmp_path):
    async def answer(body):
        if body["name"] == "watch_process":
            raise GoalwardError("That is not your process.")
        return body

    link, heard = LinkServer(), RecordingListener()
    endpoint = await link.grant(answer)
    script = do.ScriptedAgent(
        tmp_path / "agent",
        [
            do.goal_tool("goalward_get_goal"),
            do.goal_tool("goalward_update_goal", status="complete", evidence="Тесты прошли"),
            do.goal_tool("goalward_watch_process", pid=1),
        ],
        do.goal_tool("goalward_get_goal"),
    )
    setup = AgentSetup(
        tmp_path,
        "goal",
        tools_command=[sys.executable, "-m", "goalward.tools"],
        tools_env={"GOALWARD_TOOLS_PORT": str(endpoint.port), "GOALWARD_TOOLS_TOKEN": endpoint.token},
    )
    agent = AcpAgent(script.command, setup, heard)
    try:
        await agent.prompt("Go.")
        await heard.attempt(1)
        link.revoke(endpoint)
        await agent.prompt("Go on.")
        await heard.attempt(2)
        work = await agent.processes()
    finally:
        await agent.close()
        link.close()

    assert script.tool_results == [
        {"name": "get_goal", "arguments": {}},
        {"name": "update_goal", "arguments": {"status": "complete", "evidence": "Тесты прошли"}},
        {"error": "That is not your process."},
        {"error": "Goalward is no longer running this goal."},
    ]
    assert (heard.asked, work) == ([], [])
