"""Goalward in the test's own process, driven as an editor drives it."""

from contextlib import asynccontextmanager

from goalward.app import App
from goalward.commands.request import Request
from goalward.ports import BufferEdit
from goalward.views.status import status_object
from tests.support.waiting import eventually, time_passes


class Driver:
    """It is its own observer and editor: an editor with no chat and no model."""

    def __init__(self, project, can_ask=True):
        self.folder = project.folder
        self.seen = []
        self.unsaved = set()
        self.asked, self.picks = [], 0
        self.app = App(project.home, self, self, can_ask=can_ask)

    @property
    def status(self):
        return status_object(self.app.current(self.folder), self.folder)

    @property
    def turns(self):
        return self.app.turns(self.status["id"])

    @property
    def runner(self):
        return self.app._runner(self.folder)

    async def do(self, name, text="", **details):
        return await self.app.execute(Request(name, text, self.folder, **details))

    async def run(self, text, **details):
        await self.do("set", text, **details)
        return await self.stopped()

    async def stopped(self):
        def has_stopped():
            goal = self.app.current(self.folder)  # None if the agent switches branch during the look-up
            return goal and not goal.running

        await eventually(has_stopped, "the goal to stop")
        await self.app.idle(self.folder)
        return self.status

    async def reaches(self, **expected):
        await eventually(lambda: expected.items() <= self.status.items(), str(expected))
        return self.status

    async def snapshots_taken(self):
        await self.runner.checkpoints.use(lambda ledger: None)

    @asynccontextmanager
    async def while_thinking(self, agent, hold="hold"):
        """Holds the agent's turn for the user's edits, well apart from the calls before and after."""
        await eventually(lambda: agent.holding(hold), "the turn")
        await time_passes(0.15)
        self.runner.checkpoints.watch.glance()  # a deletion is dated only as after the last scan
        await self.snapshots_taken()
        yield
        await time_passes(0.3)
        self.runner.checkpoints.watch.glance()
        await self.snapshots_taken()
        agent.release(hold)

    def goal_changed(self, folder, goal):
        self.seen.append(status_object(goal, folder))

    def activity(self, folder, activity):
        pass

    def settings(self, folder):
        return {}

    def unsaved_files(self):
        return frozenset(self.unsaved)

    def unsaved_edits(self):
        return []

    async def choose(self, question, options):
        self.asked.append(question)
        return options[self.picks]

    def save(self, name, text):
        """As an editor does, which has the file open."""
        file = self.folder / name
        base = file.read_bytes() if file.exists() else None
        file.write_text(text)
        self.app.file_saved(BufferEdit(file, base, text.encode()))

    def has_chat(self):
        return False

    def judge_key(self):
        return None

    def model(self, timeout):
        return None
