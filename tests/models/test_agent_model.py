from functools import partial
from pathlib import Path

import pytest

from goalward.agents.acp.agent import AcpAgent
from goalward.goal.evidence import Usage
from goalward.models.agent import AgentModel
from goalward.ports import ModelError
from goalward.processes.tree import identify
from tests.support import scripted_agent as do


@pytest.fixture
def script(tmp_path):
    return do.ScriptedAgent(tmp_path / "agent")


async def ask(script, timeout=120):
    model = AgentModel(partial(AcpAgent, script.command), "goal", {}, timeout)
    return await model.complete("/Be strict.", "Is it done?", 100)


async def test_each_question_gets_a_fresh_conversation_with_nothing_in_reach(script):
    script.judge([do.shell("ls -A"), do.read("/etc/hosts", ask=True), do.usage(30, 500), "No."])
    answers = [await ask(script), await ask(script)]

    assert [(answer.text, answer.usage) for answer in answers] == [("No.", Usage(30, 500))] * 2
    assert script.shell_results == [(0, "")] * 2
    assert [allowed for _, allowed in script.permissions] == [False] * 2
    first, second = script.events("session", "judge")
    assert first["session"] != second["session"] and first["servers"] == []
    assert script.judge_prompts[0].endswith("/Be strict.\n\nIs it done?")
    assert not script.judge_prompts[0].startswith("/")
    assert not Path(first["cwd"]).exists() and not any(map(identify, script.pids))


async def test_a_provider_error_is_worth_a_retry_and_a_missing_login_is_not(script):
    script.judge(do.fail("The provider broke."))
    with pytest.raises(ModelError, match="The provider broke") as failure:
        await ask(script)
    assert not failure.value.permanent

    script.behave(login_required=True)
    with pytest.raises(ModelError, match="scripted login") as failure:
        await ask(script)
    assert failure.value.permanent


async def test_a_judge_that_never_answers_is_ended(script):
    script.judge(do.hang(obey_cancel=False))
    with pytest.raises(ModelError, match="no answer as the judge within 1 seconds"):
        await ask(script, timeout=1)
    assert not any(map(identify, script.pids))
