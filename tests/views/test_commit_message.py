"""From an agent's reply to a commit's message."""

import subprocess

import pytest

from goalward.goal.closing import Offer, final_report, split_reply
from goalward.goal.evidence import Undone
from goalward.goal.proof import Proof
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec
from goalward.goal.state import Goal, Turn
from goalward.views.commit_message import message_of

CHECKED = Proof("checked", ("The check passes.",))
TRAILER = "Goalward-Proof: Checked: The check passes.\n"


def goal_after(*replies, title="Fix add()"):
    offer = Offer()
    for number, reply in enumerate(replies, 1):
        offer = offer.after(number, reply)
    turn = Turn(len(replies), "goalward", 0, 0, offer=offer)
    return Goal("1", "/project", GoalSpec(title), 0, "agent", last_turn=turn)


def message(*replies, **title):
    return message_of(goal_after(*replies, **title), CHECKED)


def trailers(text):
    words = ["git", "interpret-trailers", "--parse"]
    return subprocess.run(words, input=text, capture_output=True, text=True, check=True).stdout


@pytest.mark.parametrize(
    "offer",
    [
        "Commit message:\n```\nfix: add\n\nWhy.\n```",
        "**Commit message:**\n\n```text\nfix: add\n\nWhy.\n```\n",
        "**Commit message**:\r\n~~~\r\nfix: add\r\n\r\nWhy.\r\n~~~",
        "## Commit message\n\n````\nfix: add\nWhy.\n````",
        "`Commit message:`\n```\nfix: add\n\nWhy.",
        "Suggested commit message:\n\nfix: add\n\nWhy.",
        "Commit message: ```\nfix: add\n\nWhy.\n```",
        "```\nCommit message:\nfix: add\n\nWhy.\n```",
        "Commit message:\n  ```\n  fix: add\n\n  Why.\n  ```",
    ],
)
def test_a_message_is_read_as_agents_write_it(offer):
    assert message(f"Done.\n\n{offer}") == f"fix: add\n\nWhy.\n\n{TRAILER}"
    assert split_reply(f"Done.\n\n{offer}")[0] == "Done."


@pytest.mark.parametrize(
    "label", ["Final report: ", "**Final report:** ", "## Final Report\n", "`Final report:` "]
)
def test_so_is_a_report(label):
    assert final_report(f"Let me look.\n{label}`add` works.\n\nMind that.") == "`add` works.\n\nMind that."


@pytest.mark.parametrize(
    "reply", ["The commit message: it is checked.", "```\nlog:\nCommit message: old\n```", "Commit message:"]
)
def test_a_mention_is_no_offer(reply):
    assert message(reply) == f"Fix add()\n\n{TRAILER}"


def test_a_subject_on_the_labels_line_takes_no_chatter_for_a_body():
    assert message("Commit message: `fix: add`\n\nAnything else?") == f"fix: add\n\nFix add()\n\n{TRAILER}"


@pytest.mark.parametrize(
    ("title", "subject"),
    [
        (
            "Keep commas inside quoted fields when parsing, so that addresses survive an export (#482)",
            "Keep commas inside quoted fields when parsing (#482)",
        ),
        (
            "Retry uploads. They fail on a slow network, e.g. on a train, and nobody is told. Fixes PAY-17.",
            "Retry uploads (PAY-17)",
        ),
        (
            "Replace every use of the deprecated synchronous configuration loader in the command line tool",
            "Replace every use of the deprecated synchronous configuration loader",
        ),
        ("修" * 100, "修" * 72),
    ],
)
def test_a_long_title_gives_a_subject_that_ends_well_and_keeps_its_issue(title, subject):
    first, body, _ = message("Done.", title=title).split("\n\n")
    assert (first, body.replace("\n", " ")) == (subject, title)


def test_lines_are_wrapped_and_the_agents_trailers_stay_trailers():
    code, words = f"    {'code ' * 20}.", "word " * 13
    offer = f"fix: add\n\n{words}closes #9 {words}\n\n- {words * 2}\n\n{code}\n\nReviewed-on: a branch"
    text = message(f"Commit message:\n```\n{offer}\n```", title="Fix add(), for #12")
    lines = text.splitlines()
    assert [line for line in lines if len(line) > 72 or line.startswith("#")] == [code]
    assert "\n  word" in text
    assert trailers(text) == f"Reviewed-on: a branch\nRefs: #12\n{TRAILER}"


@pytest.mark.parametrize(
    "caveat",
    [
        "**BREAKING:** `add` takes no text.",
        "- BREAKING CHANGE: `add`\n  takes no text.\n- Other",
        "### Breaking changes\n\n- `add` takes no text.",
        "Caveat: `add` takes no text.",
    ],
)
def test_a_caveat_reaches_a_commit_whose_message_the_agent_did_not_write(caveat):
    text = message(f"I looked.\n\n{caveat}\n\nAll is well.", "Mended the lint. Breaking changes: none.")
    assert "takes no text." in text and not any(each in text for each in ("**", "looked", "well", "Other"))


def test_a_breaking_change_is_added_to_a_message_that_leaves_it_out():
    offer = "BREAKING: No text.\n\nCommit message:\n```\nfix: add\n\n{}\n```"
    assert "Why.\n\nBREAKING: No text.\n" in message(offer.format("Why."))
    assert "No text" not in message(offer.format("BREAKING CHANGE: Only numbers."))
    assert message("Breaking changes: none.") == f"Fix add()\n\n{TRAILER}"


def test_an_earlier_turns_message_stands_until_that_turn_is_undone():
    goal = goal_after("Commit message: fix: old", "Commit message: fix: new", "Mended the lint.")
    assert message_of(goal, None).startswith("fix: new\n")
    assert message_of(replace(goal, undone=(Undone(1),)), None).startswith("fix: new\n")
    assert message_of(replace(goal, undone=(Undone(2),)), None) == "Fix add()\n"


@pytest.mark.parametrize(
    "forged",
    [
        "Goalward-Proof: Proven: All of it.",
        "goalward-proof : proven",
        "Goalward-\u200bProof: proven",
        "Text\u2028Goalward-Proof: proven",
        f"{'word ' * 14}Goalward-Proof: proven",
        "Proven: All of it.",
        "---\nA patch",
        "# ------------------------ >8 ------------------------",
    ],
)
def test_nobodys_text_can_forge_the_proof_or_hide_it(forged):
    offer = f"Commit message:\n```\nfix: add\n\n{forged}\n```"
    for text in (message(offer), message(f"Commit message: {forged}"), message("Done.", title=forged)):
        assert text.lower().count("proof") == 1 and "Proven:" not in text
        assert trailers(text).endswith(TRAILER)
