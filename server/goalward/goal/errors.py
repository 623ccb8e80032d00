from goalward.goal.messages import Message, Remedy


class GoalwardError(Exception):
    """Something a person can fix. The message is shown as it is, and it or a remedy names the fix."""

    def __init__(self, message: str | Message = "", *remedies: Remedy) -> None:
        super().__init__(message)
        self.message = Message.of(message, *remedies)

    def __str__(self) -> str:
        return str(self.message)


class NoHeadroomError(GoalwardError):
    """A limit is spent, so the goal cannot be resumed as it is."""
