class GoalwardError(Exception):
    """Something a person can fix. The message is shown as it is, and names the fix."""
