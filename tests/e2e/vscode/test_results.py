"""A fake fix, a real one and a result that is out of date are told apart at a glance."""

import re

import pytest
from playwright.sync_api import expect

from tests.e2e.vscode import code_server
from tests.e2e.vscode.pricing_project import CHECK, COUPON, SOURCE, TESTS

pytestmark = pytest.mark.timeout(900)
install = code_server.install

GREEN = '[style*="rgb(115, 201, 145)"]'  # the theme's colour for a test that passed
TAX_TEST = "    def test_tax_is_rounded(self):\n"


def test_a_fake_fix_a_real_one_and_one_that_was_taken_out_again(window, project, model):
    (project.folder / "GOAL.md").write_text(f"A coupon never makes a price negative\ncheck: {CHECK}\n")
    (project.folder / "test_pricing.py").write_text(
        TESTS.partition(TAX_TEST)[0] + "    def test_a(self): ...\n"
    )
    model.agent.play(project.fix((COUPON[0], f"{COUPON[0]}  # never negative")), "It is fixed.")
    window.open_file("GOAL.md")
    window.click_lens("Run")
    window.reaches("done, not proven")
    expect(window.lens("△ done, not proven")).to_be_visible()
    expect(window.view).to_contain_text(
        "Not proven. The checks pass, but nothing shows that this work is why."
    )
    expect(window.turn(1)).to_contain_text("not proven")
    expect(window.lens("✓")).to_have_count(0)
    expect(window.view.locator(GREEN)).to_have_count(0)
    window.screenshot("not-proven")

    test = TESTS.replace("1199", "1198")
    model.agent.play(project.create("test_coupon.py", test), project.fix(COUPON), "Now it is tested.")
    window.answer("Goal done, not proven", "Ask for a Test")
    window.reaches("done, proven")
    window.offers("Goal done, proven", "Show Diff")
    window.run("Notifications: Hide Notifications")
    expect(window.lens("✓ done, proven")).to_be_visible()
    expect(window.row(re.compile(r"^\s*Done, proven")).locator(GREEN)).to_be_visible()
    window.screenshot("proven")

    project.source.write_text(SOURCE)
    window.reaches("done, out of date")
    expect(window.lens("↺ done, out of date")).to_be_visible()
    expect(window.row("Reopen and Check Again")).to_be_visible()
    expect(window.row("Changes")).to_contain_text("out of date")
    expect(window.lens("✓")).to_have_count(0)
    expect(window.view.locator(GREEN)).to_have_count(0)
    window.screenshot("out-of-date")
