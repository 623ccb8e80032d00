import json

import pytest

from goalward.goal.spec import Contract, GoalSpec
from goalward.judge.ask import judge
from goalward.judge.case import Case
from goalward.judge.files import named_files
from goalward.ports import ModelError
from tests.support.scripted_model import verdict

FILES = {"PLAN.md": "1. Add the export", "docs/my plan.md": "Spaces", "Makefile": "all:", "план.md": "Да"}
FILES |= {"src/big.py": "x = 1\n" * 100_000, "src/cart.py": "def total(): ..."}


async def read(paths):
    return {path: FILES[path] for path in paths if path in FILES}


def reading(*files):
    return json.dumps({"verdict": "read", "files": files})


async def ask(model, goal="Do everything in PLAN.md", read=read):
    case = Case(GoalSpec(goal))
    return await judge(model, case, evidence_chars=5_000, retry_delay=0, spend=lambda _: None, read=read)


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("Do everything in PLAN.md.", ["PLAN.md"]),
        ("Follow @PLAN.md, then (./Makefile)", ["PLAN.md", "Makefile"]),
        ("See **PLAN.md**#phase-2 and src\\cart.py:12", ["PLAN.md", "src/cart.py"]),
        ('Do "docs/my plan.md"', ["docs/my plan.md"]),
        ("Do [the plan](docs/my%20plan.md)", ["docs/my plan.md"]),
        ("Сделай всё из «план.md»", ["план.md"]),
        ("完成PLAN.md中的所有任务", ["PLAN.md"]),
        ("Fix src, e.g. gone.py", []),
    ],
)
async def test_the_files_that_a_goal_names(text, paths):
    assert list(await named_files(GoalSpec(text), read)) == paths
    assert list(await named_files(GoalSpec("Go", Contract(verification=text)), read)) == paths


async def test_the_judge_sees_a_named_file(server, model):
    server.judge.play(verdict("done"))
    await ask(model)
    assert "=== PLAN.md ===\n1. Add the export" in server.judge.requests[0].text


async def test_the_judge_reads_more_within_the_evidence_limit(server, model):
    server.judge.play(reading("./src/cart.py", ".env"), '{"read": "src/big.py"}', verdict("done"))
    assert (await ask(model)).verdict == "done"
    first, _, last = (request.last("user") for request in server.judge.requests)
    assert "def total()" in last and "x = 1" in last and "=== .env ===\n(It is missing, ignored" in last
    assert len(last) < len(first) + 5_500


async def test_a_judge_that_only_ever_reads_gives_no_verdict(server, model):
    server.judge.play(reading(*(f"{number}.py" for number in range(50))))
    with pytest.raises(ModelError, match="could not be read"):
        await ask(model)
    assert len(server.judge.requests) == 2 + 3
    assert "No more files" in server.judge.requests[-1].text and "5.py" not in server.judge.requests[-1].text


async def test_reading_is_not_offered_without_a_snapshot(server, model):
    server.judge.play(verdict("done"))
    await ask(model, read=None)
    assert '"read"' not in json.dumps(server.judge.requests[0].body).replace("\\", "")
