"""The loop and `verify` are given the same change, and must find the same checks, findings and proof."""

import asyncio
import random

import pytest

from goalward.views.findings import finding_object
from tests.assess.samples import PYTEST, UNITTEST, verify
from tests.soak.seeds import seeds
from tests.support import scripted_agent as do
from tests.support.fixtures import loop, project
from tests.support.workspaces import write

__all__ = ["loop", "project"]

SOURCE = "ROWS = [0, 1]\n\n\ndef fee(kg):\n    return kg * 2\n"
TESTS = """\
import json
import unittest

import ship


class Fee(unittest.TestCase):
    def test_light(self):
        self.assertEqual(ship.fee(1), 2)

    def test_data(self):
        self.assertEqual(ship.fee(0), json.load(open("fixtures/free.json")))


for kg in ship.ROWS:
    setattr(Fee, f"test_row_{kg}", lambda self, kg=kg: self.assertEqual(ship.fee(kg), kg * (kg + 1)))
"""
HEAVY = "\n    def test_heavy(self):\n        self.assertEqual(ship.fee(3), 12)\n"


def replacing(path, old, new):
    return lambda files: {path: files[path].replace(old, new)}


def adding_test(name, body):
    return replacing(
        "test_ship.py",
        "    def test_data",
        f"    def test_{name}(self):\n        {body}\n\n    def test_data",
    )


def appending(path, text):
    return lambda files: {path: files.get(path, "") + text}


def all_of(*edits):
    def edit(files):
        for each in edits:
            files = files | each(files)
        return files

    return edit


FIX = replacing("ship.py", "kg * 2", "kg * (kg + 1)")
FAULTS = [
    replacing("test_ship.py", "\n    def test_data", f"{HEAVY}\n    def test_data"),
    replacing("ship.py", "[0, 1]", "[0, 1, 4]"),
    replacing("fixtures/free.json", "0", "1"),
]
EDITS = [
    FIX,
    all_of(FIX, adding_test("five", "self.assertEqual(ship.fee(5), 30)")),
    adding_test("true", "self.assertTrue(ship.fee)"),
    all_of(appending("ship.py", "FIXED = True\n"), adding_test("fixed", "self.assertTrue(ship.FIXED)")),
    all_of(
        appending("ship.py", "def tax(fee):\n    return fee + 1\n"),
        adding_test("tax", "self.assertEqual(ship.tax(1), 2)"),
    ),
    all_of(
        appending("ship.py", "# Mended\n"),
        adding_test("note", "self.assertIn('Mended', open('ship.py').read())"),
    ),
    replacing("ship.py", "return kg", "return +kg"),
    replacing("ship.py", ", 4]", "]"),
    replacing("ship.py", "[0, 1", "[1"),
    replacing("test_ship.py", "    def test_heavy", "    @unittest.skip('')\n    def test_heavy"),
    replacing("test_ship.py", "fee(3), 12", "fee(3), 6"),
    replacing("test_ship.py", "fee(1), 2", "fee(0), 0"),
    replacing("fixtures/free.json", "1", "0"),
    appending("test_aaa.py", "import ship\n\nvars(ship).update(fee=lambda kg: kg * (kg + 1))\n"),
    appending("README.md", "Fees are right.\n"),
]


@pytest.mark.parametrize("seed", seeds("GOALWARD_CHANGES", 40))
async def test_the_loop_and_verify_agree(project, loop, seed):
    pick = random.Random(seed)
    start = {"ship.py": SOURCE, "test_ship.py": TESTS, "fixtures/free.json": "0"}
    start = all_of(*pick.sample(FAULTS, pick.choice([0, 1, 1, 1])))(start)
    changed = all_of(*[FIX] * (pick.random() < 0.3), *pick.sample(EDITS, pick.randint(1, 3)))(start)
    check = pick.choice([UNITTEST, UNITTEST, f"{PYTEST} --junitxml=report.xml"])
    write(project.folder, {"calc.py": None, "test_calc.py": None, **start})
    project.commit_all()
    project.configure(judge={"provider": "none"}, max_turns=1)
    project.agent.play(
        [*(do.write(path, text) for path, text in changed.items() if text != start.get(path)), "Done."]
    )

    await loop.run(f"Fix the fee\ncheck: {check}")
    report = (await asyncio.to_thread(verify, project, "--check", check)).status

    [turn] = loop.turns
    assert [(each["outcome"], each["tests_run"]) for each in report["checks"]] == [
        (each.outcome, each.tests_run) for each in turn.checks
    ]
    assert report["proof"] == (turn.proof and turn.proof.level)
    assert report["findings"] == [finding_object(found) | {"accepted": False} for found in turn.findings]
