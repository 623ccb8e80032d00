import pytest

from goalward.goal.errors import GoalwardError

NAMES = {"acme/big-2": "Big", "acme/big-2-fast": "Big, fast", "other/small": "Tiny"}
CHOICES = [{"value": value, "name": name} for value, name in NAMES.items()]
OFFERS = {
    "option": {"configOptions": [{"id": "mode"}, {"id": "llm", "category": "model", "options": CHOICES}]},
    "grouped": {"configOptions": [{"id": "model", "options": [{"group": "all", "options": CHOICES}]}]},
    "list": {"models": {"availableModels": [{"modelId": key, "name": name} for key, name in NAMES.items()]}},
}


@pytest.mark.parametrize(
    ("offer", "wanted", "how", "model"),
    [
        ("option", "acme/big-2", "set_config_option", "acme/big-2"),
        ("option", "big-2", "set_config_option", "acme/big-2"),
        ("grouped", "TINY", "set_config_option", "other/small"),
        ("list", "fast", "set_model", "acme/big-2-fast"),
    ],
)
async def test_a_model_is_chosen_by_id_name_or_part(rig, offer, wanted, how, model):
    rig.script.behave(models=OFFERS[offer])
    await rig.restart(model=wanted)
    await rig.agent.connect()
    assert [(event["how"], event["model"]) for event in rig.script.events("model")] == [(how, model)]


@pytest.mark.parametrize(
    ("offer", "wanted", "said"),
    [
        (OFFERS["option"], "huge", "It offers: acme/big-2, acme/big-2-fast, other/small"),
        (OFFERS["list"], "acme", "Several models fit"),
        ({}, "big", "offers no choice of model"),
    ],
)
async def test_a_model_that_is_not_on_offer_is_refused(rig, offer, wanted, said):
    rig.script.behave(models=offer)
    await rig.restart(model=wanted)
    with pytest.raises(GoalwardError, match=said):
        await rig.agent.connect()
    assert not rig.script.events("model")
