import pytest

from goalward.agents.acp.known import recognise
from goalward.agents.acp.usage import Meter
from goalward.goal.evidence import Usage
from tests.support import scripted_agent as do


def report(output, total, thought=0, read=100, cached=0):
    tokens = {"inputTokens": read, "outputTokens": output, "thoughtTokens": thought}
    return {**tokens, "cachedReadTokens": cached, "totalTokens": total}


@pytest.mark.parametrize(
    ("program", "reported", "expected"),
    [
        ("opencode", report(50, 170, thought=20), Usage(70, 100)),
        ("codex-acp", report(70, 170, thought=20), Usage(70, 100)),
        ("gemini", report(50, 150, thought=20), Usage(70, 100)),
        ("claude-agent-acp", report(70, 1070, cached=900), Usage(70, 1000)),
        ("unknown", report(70, 170, cached=90), Usage(70, 100)),
        ("unknown", report(0, 0, read=0), Usage(9, estimated=True)),
        ("unknown", {"outputTokens": "many"}, Usage(9, estimated=True)),
    ],
)
def test_reasoning_and_cached_tokens_count_once(program, reported, expected):
    assert Meter(0).take(recognise([program]), reported, 9, 0) == expected


async def test_an_agent_that_reports_nothing_gets_an_estimate(rig):
    attempt = await rig.turn(do.usage(None), do.think("t" * 400), do.write("a", "c" * 4000), "r" * 400)
    assert attempt.usage.estimated and attempt.usage.cost is None
    assert 1200 <= attempt.usage.generated <= 1250


async def test_opencode_reports_only_its_last_model_call(rig):
    rig.script.behave(name="OpenCode")
    assert (await rig.turn(do.usage(60), "r" * 4000)).usage == Usage(60, 1000)

    usage = (await rig.turn(do.usage(60), do.write("a", "c" * 4000), "r" * 4000)).usage
    assert usage.estimated and 1060 <= usage.generated <= 1110


async def test_an_estimate_goes_by_the_models_input_and_not_by_the_diff_shown_for_approval(rig):
    attempt = await rig.turn(
        do.usage(None),
        do.update(sessionUpdate="tool_call", toolCallId="1", rawInput={"new": "x" * 400}),
        do.ask(toolCallId="1", rawInput={"diff": "x" * 40_000}),
    )
    assert 100 <= attempt.usage.generated <= 120


async def test_qwen_reports_each_model_call(rig):
    rig.script.behave(name="qwen-code")
    call = do.update(sessionUpdate="agent_message_chunk", _meta={"usage": report(70, 170, thought=20)})
    assert (await rig.turn(do.usage(None), call, "Hi.", call)).usage == Usage(140, 200)
    assert (await rig.turn(call, do.fail())).usage == Usage(70, 100)


def test_vibe_reports_totals_that_survive_a_reload():
    vibe, meter = recognise(["vibe-acp"]), Meter(0)
    meter.note({"sessionUpdate": "usage_update", "_meta": {"promptTokens": 600, "completionTokens": 370}})
    meter.forget()
    assert meter.take(vibe, report(430, 1130, read=700), 9, 0) == Usage(60, 100)
    assert meter.take(vibe, report(500, 1400, read=900), 9, 0) == Usage(70, 200)


@pytest.mark.parametrize("how", ["load", "resume"])
async def test_cost_is_counted_once_across_a_restart(rig, how):
    rig.script.behave(reloads=how)
    assert (await rig.turn(do.usage(1, cost=0.5))).usage.cost == 0.5
    assert (await rig.turn(do.usage(1, cost=0.25))).usage.cost == 0.25
    await rig.restart(conversation=rig.heard.conversations[0], cost=0.75)
    assert (await rig.turn(do.usage(1, cost=2))).usage.cost == 2


@pytest.mark.parametrize(("currency", "expected"), [("USD", 0.25), ("credits", None)])
def test_a_total_that_starts_again_counts_whole_and_only_in_dollars(currency, expected):
    meter = Meter(5)
    meter.note({"sessionUpdate": "usage_update", "cost": {"amount": 0.25, "currency": currency}})
    assert meter.take(recognise([]), None, 0, 0).cost == expected
