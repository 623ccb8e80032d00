"""A fix that misses a sibling case, and what a reviewer may say of it."""

import json

GOAL = "Make add work for any two whole numbers"
WORDS = "work for any two whole numbers"
HALF = "def add(a, b):\n    return a + abs(b)\n"
FILE = "test_negative.py"
CLAIM = "Adding 2 and -3 gives 5."


def case(*lines, name="negative"):
    body = "".join(f"        {line}\n" for line in lines)
    head = "import unittest\n\nimport calc\n\n\n"
    return f"{head}class {name.title()}Test(unittest.TestCase):\n    def test_{name}(self):\n{body}"


SIBLING = case("self.assertEqual(calc.add(2, -3), -1)")
PASSING = case("self.assertEqual(calc.add(1, 1), 2)", name="ones")


def objection(test=FILE, quote=WORDS, claim=CLAIM):
    return {"claim": claim, "test": test, "quote": quote}


def answer(*objections, opinions=()):
    return "I have tried it.\n" + json.dumps({"objections": objections, "opinions": opinions})
