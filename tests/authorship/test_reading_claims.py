"""An agent's answer is read generously, but an unclear one claims nothing."""

import pytest

from goalward.checkpoints.authorship.claims import read_answer

LOCK, CODE, CSV = PATHS = "package-lock.json", "gen/api client.py", "data/private.csv"


@pytest.mark.parametrize(
    ("reply", "own"),
    [
        (f"{LOCK}\n{CODE}", {LOCK, CODE}),
        (f"- `./{LOCK}` (npm install)\n- **/home/me/project/{CODE}**", {LOCK, CODE}),
        (f"I made {LOCK} and everything in gen/.", {LOCK, CODE}),
        ("gen/*.py", {CODE}),
        *(
            (reply, PATHS)
            for reply in ("All of them.", "all", "Yes, those are mine.", "Yes", "I made all of these.")
        ),
        ("All three files are mine; npm wrote them.", PATHS),
        ("All except private.csv.", {LOCK, CODE}),
        (f"All of them but {CSV}", {LOCK, CODE}),
        (f"{CSV} is not mine. The rest are mine.", {LOCK, CODE}),
        (f"{LOCK} is mine, {CSV} isn't.", {LOCK}),
        (f"{LOCK}, not {CSV}", {LOCK}),
        (f"I changed {LOCK} but I did not touch {CSV} or {CODE}.", {LOCK}),
        (f"{LOCK} is mine, and I didn't touch anything else.", {LOCK}),
        (f"Mine:\n- {LOCK}\n\nNot mine:\n- {CSV}\n- {CODE}", {LOCK}),
        (f"Mine: {LOCK}. Not mine: {CSV}, {CODE}", {LOCK}),
        (f"{LOCK}: yes\n{CSV}: no\n{CODE}: unsure", {LOCK}),
        (f"None except {LOCK}.", {LOCK}),
        (f"{LOCK}, {CODE} and {CSV} are not mine.", ()),
        (f"{CSV} appeared, but I did not write it.", ()),
        (f"{CSV} was already there.", ()),
        ("Not all of them are mine.", ()),
        ("None.", ()),
        (f"Not {CSV}.", ()),
        (f"{LOCK}.bak and old-{LOCK}", ()),
    ],
)
def test_what_a_reply_claims(reply, own):
    assert read_answer(reply, PATHS).own == set(own)


@pytest.mark.parametrize(
    "reply", ["", "Done.", "All done.", "All tests pass.", "OK", "All the changes are complete."]
)
def test_an_unclear_reply_decides_nothing(reply):
    answer = read_answer(reply, PATHS)
    assert (answer.own, answer.disowned) == (set(), set())


def test_what_a_clear_reply_leaves_out_is_disowned():
    assert read_answer(LOCK, PATHS).disowned == {CODE, CSV}
    assert read_answer("None of them.", PATHS).disowned == set(PATHS)
    assert read_answer(f"Not {CSV}.", PATHS).disowned == {CSV}
