"""What every prompt tells the agent of the loop: what ends it, what it may do, and its ways out."""

from goalward.goal.closing import closing_rule
from goalward.goal.dispute import HOW_TO_SAY_IT
from goalward.goal.state import Goal
from goalward.goal.text import listed, one_line

_UNATTENDED = (
    "Nobody is there to answer questions as you work, so decide for yourself, and say what you assumed. If "
    "you cannot go on without a person, or the goal cannot be met, say exactly what is in the way."
)
_JOBS = "If a long job is running in the background, say so and end your turn: you will be woken."
_TOOLS = "The tools goalward_update_goal and goalward_watch_process can help."
_TESTS = (
    "Do not weaken tests or checks to make them pass. If a failing test cannot pass without going against "
    f"the goal, leave it, and end your turn with this line for the user to decide on: `{HOW_TO_SAY_IT}`"
)
_JUDGE = (
    " A judge decides whether each part of the goal is met. It also sees your reply and the end of what your "
    "commands print, so run what shows it."
)
_A_TEST = "a test that fails on the old code and passes on yours. Goalward runs it on both."
_COMMIT = "Do not commit or push: Goalward commits the work once it is done."


def ground_rules(goal: Goal) -> str:
    rules = (
        f"Work only in the folder {goal.folder}. {_COMMIT * goal.commit}".rstrip(),
        _what_ends_it(goal),
        _what_proves_it(goal),
        _TESTS if goal.spec.checks else "Do not weaken tests or checks to make them pass.",
        _UNATTENDED,
        _what_runs_unasked(goal),
        _JOBS,
        _TOOLS * goal.capabilities.has_goal_tools,
        closing_rule(commits=goal.gets_committed),
    )
    return "\n".join(["How this works:", *(f"- {rule}" for rule in rules if rule)])


def _what_ends_it(goal: Goal) -> str:
    checks = " and runs the checks" * bool(goal.spec.checks)
    judge = _JUDGE * goal.policy.judged
    return (
        f"When you end your turn, Goalward looks at the real changes{checks}.{judge} Say only what is true."
    )


def _what_proves_it(goal: Goal) -> str:
    if goal.spec.measure:  # the paragraph about the measure says what proves it
        return ""
    own = [check for check in goal.baseline or () if check.command not in goal.part.shared]
    if any(check.failed and check.command in goal.spec.checks for check in own):
        must = "This goal must be proven. " * goal.must_prove
        return f"{must}The work is proven when what failed at the start passes because of your fix."
    if goal.must_prove:
        return f"This goal must be proven: write {_A_TEST}"
    if not goal.spec.checks:
        return ""
    return f"A check that passed before proves nothing. If the goal changes what code does, write {_A_TEST}"


def _what_runs_unasked(goal: Goal) -> str:
    """In a chat that Goalward only follows, the chat's own approvals apply."""
    mode = goal.consent.approve or goal.policy.approve
    if not goal.capabilities.opens_conversations:
        return ""
    if mode == "all":
        return "Your requests are approved without a question."
    denied = "a person's approval, and is denied if nobody answers."
    if mode == "ask":
        return f"Every request needs {denied}"
    allowed = listed([f"`{one_line(each, 200)}`" for each in goal.policy.allow + goal.consent.commands], 20)
    kinds = (
        "read and edit the workspace's files with your own tools",
        "run commands that only read there",
        "use mkdir, touch, cp, mv and rm on files that you may edit and git does not ignore",
        "run the project's installed test, lint and format tools",
        "run the checks" * bool(goal.spec.checks),
        "run the measure" * bool(goal.spec.measure),
        allowed and f"run commands that start with {allowed}",
    )
    return (
        f"Without approval you may {'; '.join(filter(None, kinds))}. Write commands plainly, with no "
        f"variables, substitutions, loops or redirection into files. Anything else needs {denied}"
    )
