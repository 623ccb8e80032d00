"""A goal that is done in three turns, with one false claim, and what each surface must show of it."""

import re

from playwright.sync_api import expect

from tests.e2e.vscode.pricing_project import CHECK, FIXED, HALF_FIXED
from tests.support.scripted_model import Held, verdict
from tests.support.waiting import until

FAILURE = "test_a_coupon_never_pays_out: AssertionError: -200 != 0"
PROVEN = "Both tests pass, and the diff fixes each bug at its cause."


def script_three_turns(model, first_fix, second_fix):
    """Turn 1 needs no judge. It believes the false claim of turn 2, but the check fails. Turn 3 is held."""
    last_turn = Held(second_fix)
    model.agent.play(first_fix, "Tax is rounded now.", "All tests pass.", last_turn, "Both bugs are fixed.")
    believed = verdict("done", "The agent says so.")
    model.judge.play(believed, verdict("done", PROVEN))
    return last_turn


def three_turns(window, project, model, start, *fixes, in_turn_three=lambda: None):
    last_turn = script_three_turns(model, *fixes)
    window.open_file("test_pricing.py")
    start()

    until(lambda: last_turn.reached, "turn 3")
    window.reaches("working", turn=3)
    assert "-200 != 0" in model.agent.requests[-1].text
    assert project.source.read_text() == HALF_FIXED
    window.run("View: Focus Problems (Errors, Warnings, Infos)")
    expect(window.problem(FAILURE)).to_contain_text("Ln 11")
    expect(window.turn(2)).to_contain_text("not done")
    expect(window.row("The judge said done").first).to_be_visible()
    checks = window.row(re.compile(rf"^\s*{CHECK}"))
    expect(checks.filter(has_text="1 failing test")).to_have_count(2)
    in_turn_three()

    last_turn.release()
    window.reaches("done, proven", turn=3)
    window.was_told("Goal done")
    expect(window.turn(3)).to_contain_text("done, proven")
    expect(checks.filter(has_text="passed")).to_have_count(1)
    expect(window.problem("-200 != 0")).to_have_count(0)
    assert project.source.read_text() == FIXED
    assert (len(model.agent.requests), len(model.judge.requests)) == (5, 2)
