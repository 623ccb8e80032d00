import json

import pytest

from goalward.goal.spec import Contract, GoalSpec
from goalward.judge.ask import judge
from goalward.judge.case import Case
from goalward.judge.files import named_files
from goalward.judge.lookup import MOST_HITS, Snapshot
from goalward.ports import ModelError
from tests.support.scripted_model import verdict

FILES = {"PLAN.md": "1. Add the export", "docs/my plan.md": "Spaces", "Makefile": "all:", "план.md": "Да"}
FILES |= {"src/big.py": "x = 1\n" * 100_000, "src/cart.py": "def total(): ..."}


def reading(*files):
    return json.dumps({"verdict": "read", "files": files})


def snapshot_of(files):
    async def read(paths):
        return {path: files[path] for path in paths if path in files}

    async def paths():
        return sorted(files)

    return Snapshot(read, paths)


async def ask(model, goal="Do everything in PLAN.md", files=FILES):
    case, snapshot = Case(GoalSpec(goal)), files and snapshot_of(files)
    return await judge(
        model, case, evidence_chars=5_000, retry_delay=0, spend=lambda _: None, snapshot=snapshot
    )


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
    read = snapshot_of(FILES).read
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
    await ask(model, files=None)
    assert '"read"' not in json.dumps(server.judge.requests[0].body).replace("\\", "")


async def looked_up(server, model, request, files=FILES):
    server.judge.play(json.dumps(request), verdict("done"))
    await ask(model, "Go", files)
    return server.judge.requests[-1].last("user")


@pytest.mark.parametrize("folder", ["src", "src/", "./src", "src\\", ".", "/"])
async def test_a_folder_is_listed(server, model, folder):
    text = await looked_up(server, model, {"verdict": "read", "files": [folder]})
    assert "src/big.py\nsrc/cart.py\n" in text and "It is missing" not in text
    assert ("Makefile" in text) == (folder in "./")


async def test_a_large_folder_is_listed_one_level_deep(server, model):
    files = {f"lib/part{number % 2}/{number}.py": "" for number in range(1_000)} | {"lib/a.py": ""}
    text = await looked_up(server, model, {"list": "lib"}, files)
    assert "lib/part0/ (500 files)\nlib/part1/ (500 files)\nlib/a.py\n" in text


async def test_a_search_gives_places_and_says_what_it_leaves_out(server, model):
    text = await looked_up(server, model, {"verdict": "read", "search": ["TOTAL(", "x = 1", "(a+)+$"]})
    assert "1 line found, 1 shown. 6 files searched.\nsrc/cart.py:1: def total(): ..." in text
    assert "100,000 lines found, 10 shown." in text and "=== (a+)+$ ===\n0 lines found" in text


async def test_a_search_stays_within_the_evidence_limit(server, model):
    files = {f"{number}.js": "y" * 5_000 + "needle" + "y" * 5_000 for number in range(700)}
    text = await looked_up(server, model, {"verdict": "search", "search": "needle"}, files)
    assert f"700 lines found, {MOST_HITS} shown" in text
    assert len(text) < len(server.judge.requests[0].last("user")) + 5_500
