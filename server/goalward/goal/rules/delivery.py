"""Work that is proven being committed, or handed over."""

from goalward.goal import events
from goalward.goal.assessment import Conclusion, describe_failure
from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.rules.edits import add_note, add_warning, reassessed, set_pending, with_turn
from goalward.goal.rules.outcomes import going_on, recorded
from goalward.goal.state import Goal
from goalward.goal.text import cut, fenced, listed, one_line
from goalward.goal.transitions import move

MAX_REFUSAL_CHARS = 8000


def delivered(goal: Goal, event: events.Delivered) -> Goal:
    assessment = goal.assessment
    assert assessment, "a stage's result is stale once its assessment is dropped"
    for text in event.warnings:
        goal = add_warning(goal, Message(text, topic="delivery"))
    goal = replace(
        recorded(goal, Conclusion("done", assessment.met)),
        work=None,
        assessment=replace(assessment, stages=(), tree=event.tree or assessment.tree),
        commits=tuple(dict.fromkeys((*goal.commits, *filter(None, [event.commit])))),
    )
    return move(replace(goal, questions=()), "finish", assessment.met)


def commit_refused(goal: Goal, event: events.CommitRefused) -> Goal:
    reason = f"A hook of the repository refused the commit: {one_line(event.output, 300)}"
    note = (
        "The work looked finished, but a hook of the repository refused to commit it. Fix the cause, and "
        "leave the hook as it is. If it objects to the message, end your reply with a new "
        f"`Commit message:`. It said:\n{fenced(cut(event.output, MAX_REFUSAL_CHARS))}"
    )
    goal = recorded(with_turn(replace(goal, work=None), proof=None), Conclusion("continue", reason))
    return going_on(add_note(goal, note), reason)


def commit_broken(goal: Goal, event: events.CommitBroken) -> Goal:
    files, goal = listed(event.lacking), with_turn(replace(goal, work=None), proof=None)
    cause = f"git ignores {files}" if event.ignored else f"{files} cannot be committed as the agent's"
    reason = f"Nothing was committed: {cause}, and without that the {describe_failure(event.check)}."
    if not event.ignored:
        reason += " Commit that yourself, or take your own changes out of it. Then resume."
        # Resuming then assesses the work again, and costs no turn.
        return move(
            set_pending(recorded(goal, Conclusion("blocked", reason)), delivery=True), "block", reason
        )
    note = (
        "Move what the work needs to a path that git does not ignore. If the ignore rule is wrong, mend it "
        f"and commit those files yourself. In a fresh clone, the check said:\n{fenced(event.check.output)}"
    )
    return going_on(add_note(recorded(goal, Conclusion("continue", reason)), note), reason)


def hook_rewrote(goal: Goal, _: events.HookRewrote) -> Goal:
    return set_pending(reassessed(goal), hooked=goal.turn_count)
