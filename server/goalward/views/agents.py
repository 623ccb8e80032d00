"""Which of a goal's agents is working, and why. The text is not yet escaped."""

from typing import Any

from goalward.goal.roster import Member
from goalward.goal.state import Goal


def agent_objects(goal: Goal) -> list[dict[str, Any]]:
    return [
        {
            "name": member.name,
            "agent": member.agent,
            "model": member.model,
            "state": _state(goal, member),
            "reason": member.absence.error if member.absence else None,
            "until": member.absence.back_at if member.absence else None,
        }
        for member in goal.roster.members
    ]


def stand_in(goal: Goal) -> str:
    """For the status line. It is empty while the first agent has the work."""
    working = goal.working_member
    if working is None or working == goal.roster.members[0] or not goal.roster.shifts:
        return ""
    return f"{working.name} took over: {goal.roster.shifts[-1].why}"


def shift_lines(goal: Goal) -> list[str]:
    """The lines leave out the agents' errors, which may contain a command line."""
    return [f"Turn {each.turn}: {each.name} took over, because {each.why}." for each in goal.roster.shifts]


def absence_lines(goal: Goal) -> list[str]:
    return [
        f"{member.name} {'reached a limit' if member.absence.limited else 'failed'}: {member.absence.error}"
        for member in goal.roster.members
        if member.absence
    ]


def _state(goal: Goal, member: Member) -> str:
    working = member == goal.working_member
    if member.absence and not (member.is_ready(goal.updated_at) or (working and goal.in_turn)):
        return "limited" if member.absence.limited else "failed"
    return "working" if working else "ready"
