"""Bringing a journal of an earlier format up to date."""

from msgspec.structs import asdict

from goalward.checkpoints.contents.entry import Entry
from goalward.checkpoints.git.history import known_commits
from goalward.checkpoints.labelling.period import Period
from goalward.checkpoints.records.journal import Journal
from goalward.checkpoints.records.labels import Step
from goalward.checkpoints.records.tracker import START, Tracker


def upgrade(journal: Journal, tracker: Tracker) -> None:
    was = journal.format
    journal.create()
    (_from_format_1 if was == 1 else _from_format_2)(journal, tracker)


def _from_format_2(journal: Journal, _: Tracker) -> None:
    """Format 2 listed the steps that the agent's calls could not have made, and did not record a check's
    commands.
    """
    steps, bystanders = journal.steps(), set(journal.get("bystanders") or ())
    journal.relabel(
        (step for step in steps if step.id in bystanders and step.reason != "claimed"), "thinking"
    )
    folders = (step for step in steps if step.reason == "check" and not step.change.concerns_a_file)
    journal.relabel(folders, "output")


def _from_format_1(journal: Journal, tracker: Tracker) -> None:
    """Format 1 logged only the agent's changes, so each gap in a path's steps becomes a step
    of the user's.
    """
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
    period = asdict(Period("turn" if attempt else "idle", turn + 1))
    timing = {"began": began, "follower": None, "handed_over": 0, "recorder": ""}
    journal.set("period", {"period": period, "positions": positions, **timing})
    tracker.forget_stamps(journal)
