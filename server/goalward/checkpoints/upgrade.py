"""From journal format 1, which logged only what it took for the agent's, to format 2."""

from goalward.checkpoints.entry import Entry
from goalward.checkpoints.history import known_commits
from goalward.checkpoints.journal import Journal
from goalward.checkpoints.labels import Step
from goalward.checkpoints.period import Period
from goalward.checkpoints.tracker import START, Tracker


def upgrade(journal: Journal, tracker: Tracker) -> None:
    """Each gap in a path's steps becomes a step of the user's. The start is the tree before all the steps."""
    journal.create()
    old, turn, attempt = journal.take_steps(), journal.get("turn") or 0, journal.get("attempt")
    latest: dict[str, Entry | None] = {}
    steps = []
    for step in old:
        if latest.get(step.path, step.before) != step.before:
            steps.append(Step(step.path, latest[step.path], step.before, "idle", step.turn or turn + 1))
        steps.append(step._replace(reason="restored") if step.restore else step)
        latest[step.path] = step.after
    for path, now in tracker.entries(journal, latest).items():
        if now != latest[path]:
            steps.append(Step(path, latest[path], now, "idle", turn + 1))
    journal.add_steps(steps)
    journal.add_tree(START, 0)
    journal.add_tree(tracker.state(journal))
    journal.set("known_commits", known_commits(tracker.scope(journal).folder))
    positions = attempt["positions"] if attempt else {}
    began = max((place[3] for place in positions.values()), default=0) * 10**9
    period = vars(Period("turn" if attempt else "idle", turn + 1))
    timing = {"began": began, "follower": None, "handed_over": 0, "recorder": ""}
    journal.set("period", {"period": period, "positions": positions, **timing})
    tracker.forget_stamps(journal)
