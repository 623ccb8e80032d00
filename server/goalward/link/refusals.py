"""A refusal as JSON, so that it reaches another process as the error that it was."""

from typing import Any

from goalward.goal.errors import GoalwardError, MergeRefusedError, NoHeadroomError


def refusal_of(error: Exception) -> dict[str, Any]:
    merge = vars(error) if isinstance(error, MergeRefusedError) else None
    return {"refusal": str(error), "no_headroom": isinstance(error, NoHeadroomError), "merge": merge}


def error_from(refusal: dict[str, Any]) -> GoalwardError:
    if merge := refusal.get("merge"):
        return MergeRefusedError(refusal["refusal"], merge["problem"], merge["goal_id"], merge["subgoal"])
    return (NoHeadroomError if refusal["no_headroom"] else GoalwardError)(refusal["refusal"])
