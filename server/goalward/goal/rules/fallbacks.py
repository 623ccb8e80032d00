"""Passing the work to another agent while one is limited or failing, and passing it back.

A failure only records an absence. The agent changes in `with_best_agent`, just before a prompt, so never
during a turn.
"""

from goalward.goal import events
from goalward.goal.messages import Message
from goalward.goal.records import replace
from goalward.goal.roster import Absence, Member, Shift
from goalward.goal.rules.edits import set_pending, with_streaks
from goalward.goal.state import Goal, Wait
from goalward.goal.transitions import move

# Going back to an agent costs the fallback its conversation. So if no reset time is known, the agent is left
# alone for this long, and then for twice as long each time.
FIRST_REST = 900.0
LONGEST_REST = 3600.0


def times_absent(member: Member) -> int:
    """How many times in a row it has been absent, counting the absence that is about to be recorded."""
    return member.absence.times + 1 if member.absence else 1


def rest_until(goal: Goal, times: int) -> float:
    return goal.updated_at + min(FIRST_REST * 2.0 ** min(times - 1, 10), LONGEST_REST)


def given_up(goal: Goal, reason: str | Message, member: Member | None = None) -> Goal:
    """The working agent, or `member`, has failed for good. With no other to turn to, the goal pauses."""
    member = member or goal.working_member
    if member is None or not goal.roster.has_fallback:
        return move(goal, "halt", reason, cause="agent")
    times = times_absent(member)
    absence = Absence(Message.of(reason).text, False, rest_until(goal, times), times=times)
    return without(goal, member, absence, reason)


def without(goal: Goal, member: Member, absence: Absence, reason: str | Message) -> Goal:
    """Records an absence. Then goes on with another agent, waits for one, or pauses with `reason`."""
    goal = replace(goal, roster=goal.roster.with_absence(member.key, absence))
    members, best = goal.roster.members, goal.roster.best(goal.updated_at)
    if best.is_ready(goal.updated_at):
        return move(goal, "go_on")
    if all(each.absence and each.absence.retry_at is None for each in members):
        lead = f"No agent can go on. The last to try was {member.name}. "
        return move(goal, "halt", Message.of(reason).after(lead), cause="agent")
    assert best.absence, "an agent with no absence is ready"
    said = f"No agent can work now. The first to be asked again is {best.name}: {best.absence.error}"
    return move(goal, "wait", said, wait=Wait(best.due, asked_by="retry"))


def with_best_agent(goal: Goal) -> Goal:
    """Switches to the best agent that is ready. A new agent starts a new conversation, with a hand-over."""
    if not goal.roster.members:
        return goal
    old, new = goal.working_member, goal.roster.best(goal.updated_at)
    if new == old:
        return goal
    roster = goal.roster.with_shift(Shift(goal.turn_count + 1, new.name, _why(goal, old, new)))
    goal = replace(goal, agent=new.agent, model=new.model, conversation=None, roster=roster)
    return set_pending(with_streaks(goal, agent_failures=0, limits=0, refusals=0), fresh=True)


def _why(goal: Goal, old: Member | None, new: Member) -> str:
    if old is None:
        return "the fallbacks were changed"
    if old.absence and not old.is_ready(goal.updated_at):
        return f"{old.name} {'reached a limit' if old.absence.limited else 'failed'}"
    return "its limit had reset" if new.absence and new.absence.dated else "it was due another try"


def present(goal: Goal) -> Goal:
    """Clears the working agent's absence, since it has just shown that it can work."""
    return replace(goal, roster=goal.roster.with_absence((goal.agent, goal.model), None))


def resumed(goal: Goal, event: events.Resume) -> Goal:
    """A resume clears failures, which the user may have fixed.

    A rate limit stays, unless the user names that agent.
    """
    if event.unasked:
        return goal

    def kept(member: Member) -> Member:
        known = goal.roster.find(member.key)
        absence = known.absence if known else None
        named = (event.agent or event.model) and member.key == (goal.agent, goal.model)
        stands = absence and absence.retry_at is not None and not named
        return replace(member, absence=absence if stands else None)

    members = goal.roster.members if event.members is None else event.members
    roster = replace(goal.roster, members=tuple(map(kept, members)))
    if (event.agent or event.model) and members and roster.shifts:
        roster = roster.with_shift(Shift(goal.turn_count + 1, members[0].name, "the user chose it"))
    return replace(goal, roster=roster)
