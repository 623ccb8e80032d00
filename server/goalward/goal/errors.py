class GoalwardError(Exception):
    """Something a person can fix. The message is shown as it is, and names the fix."""


class MergeRefusedError(GoalwardError):
    """`subgoal`, unless empty, has the agent put it right. The message adds the ways on, for a shell."""

    def __init__(self, message: str, problem: str, goal_id: str, subgoal: str) -> None:
        super().__init__(message)
        self.problem = problem
        self.goal_id = goal_id
        self.subgoal = subgoal


class NoHeadroomError(GoalwardError):
    """The goal stays as it is, because a limit is spent."""
