class GoalwardError(Exception):
    """Something a person can fix. The message is shown as it is, and names the fix."""


class NoHeadroomError(GoalwardError):
    """The goal stays as it is, because a limit is spent."""
