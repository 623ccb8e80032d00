"""A small project with two bugs, and the steps with which VS Code's chat agent works on it."""

from tests.support.scripted_model import call

CHECK = "python3 -B -m unittest"
OBJECTIVE = "Fix the rounding and discount bugs"
GOAL = f'{OBJECTIVE} --check "{CHECK}"'

SOURCE = '''\
"""Prices are whole cents."""


def with_tax(cents, percent):
    return int(cents * (100 + percent) / 100)


def discounted(cents, coupon):
    return cents - coupon
'''
TESTS = """\
import unittest

from pricing import discounted, with_tax


class Pricing(unittest.TestCase):
    def test_tax_is_rounded(self):
        self.assertEqual(with_tax(999, 20), 1199)

    def test_a_coupon_never_pays_out(self):
        self.assertEqual(discounted(300, 500), 0)
"""
ROUNDING = ("int(cents * (100 + percent) / 100)", "round(cents * (100 + percent) / 100)")
COUPON = ("return cents - coupon", "return max(0, cents - coupon)")
HALF_FIXED = SOURCE.replace(*ROUNDING)
FIXED = HALF_FIXED.replace(*COUPON)


class Project:
    def __init__(self, folder):
        self.folder = folder
        folder.mkdir()
        self.source = folder / "pricing.py"
        self.source.write_text(SOURCE)
        (folder / "test_pricing.py").write_text(TESTS)

    def fix(self, bug):
        return call("replace_string_in_file", filePath=str(self.source), oldString=bug[0], newString=bug[1])

    def create(self, name, text="text\n"):
        return call("create_file", filePath=str(self.folder / name), content=text)

    def read(self, lines=5):
        return call("read_file", filePath=str(self.source), startLine=1, endLine=lines)

    def terminal(self, command, mode="sync"):
        return call("run_in_terminal", command=command, explanation="Run it", goal="Run it", mode=mode)


class Copilot:
    """The same steps, with the Copilot harness's tools."""

    @staticmethod
    def edit(name, old, new):
        return call(
            "apply_patch",
            input=f"*** Begin Patch\n*** Update File: {name}\n@@\n-{old}\n+{new}\n*** End Patch\n",
        )

    @staticmethod
    def fix(bug):
        (line,) = (line for line in SOURCE.splitlines() if bug[0] in line)
        return Copilot.edit("pricing.py", line, line.replace(*bug))

    @staticmethod
    def create(name):
        return call("apply_patch", input=f"*** Begin Patch\n*** Add File: {name}\n+text\n*** End Patch\n")

    @staticmethod
    def ask(question):
        form = {"type": "object", "properties": {"answer": {"type": "string", "title": "Answer"}}}
        return call("ask_user", message=question, requestedSchema=form)

    @staticmethod
    def shell(command, **more):
        return call("bash", command=command, description="Run it", **more)
