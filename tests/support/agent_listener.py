"""A listener that records what an agent reports."""

import asyncio

from tests.support.waiting import eventually


class RecordingListener:
    """Set `allow` to a bool, or to a future that the test resolves."""

    def __init__(self):
        self.allow = True
        self.conversations = []
        self.starts = []
        self.activities = []
        self.asked = []
        self.attempts = []

    def conversation_opened(self, conversation):
        self.conversations.append(conversation)

    async def turn_started(self, origin, text):
        self.starts.append(origin)

    def activity(self, activity):
        self.activities.append(activity)

    async def permission(self, call):
        self.asked.append(call)
        return await self.allow if asyncio.isfuture(self.allow) else self.allow

    def turn_ended(self, attempt):
        self.attempts.append(attempt)

    def shown(self, kind):
        return [activity.text for activity in self.activities if activity.kind == kind and activity.text]

    async def attempt(self, number):
        await eventually(lambda: len(self.attempts) >= number, f"the end of attempt {number}")
        return self.attempts[number - 1]
