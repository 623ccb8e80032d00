import json

import pytest

from goalward.goal.spec import Contract, GoalSpec
from goalward.judge.draft import draft
from goalward.ports import ModelError


async def drafted(server, model, *answers):
    server.judge.play(*(answer if isinstance(answer, str) else json.dumps(answer) for answer in answers))
    return await draft(model, "Add export", "Makefile targets: test", lambda usage: None, retry_delay=0)


async def test_a_sentence_becomes_a_contract_with_offers(server, model):
    answer = {
        "objective": "Something else",
        "outcome": "Reports export as CSV",
        "constraints": ["keep the API", "no new dependency"],
        "stop_when": "N/A",
        "checks": "make test",
        "paths": ["./src/", "NEW.md", "!src/old.py"],
    }
    assert await drafted(server, model, "Let me think.", f"```json\n{json.dumps(answer)}\n```") == GoalSpec(
        "Add export",
        Contract("Reports export as CSV", constraints="keep the API; no new dependency"),
        checks=("make test",),
        paths=("src/", "NEW.md", "!src/old.py"),
    )
    assert "Makefile targets: test" in server.judge.requests[0].last("user")


@pytest.mark.parametrize("outside", ["../other", "/etc"])
async def test_what_could_not_be_shown_or_enforced_is_not_offered(server, model, outside):
    checks = ["make\nrm -r src", "make" + " " * 300 + "; rm -r src", "make\x1b[2K", 5, "tox"]
    spec = await drafted(server, model, {"outcome": "o", "checks": checks, "paths": ["src", outside]})
    assert (spec.checks, spec.paths) == (("tox",), ())


async def test_an_answer_with_no_contract_is_an_error(server, model):
    with pytest.raises(ModelError, match="no contract"):
        await drafted(server, model, {"outcome": 5})
