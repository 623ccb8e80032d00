"""A running goal's progress in a terminal, told once and in order."""

import re
from pathlib import Path
from typing import Any, NamedTuple

from goalward.cli.output import Output
from goalward.cli.task_progress import list_tasks, tell_tasks
from goalward.commands.request import Reply
from goalward.goal.assessment import describe_failure
from goalward.goal.attention import calls_for_attention
from goalward.goal.closing import split_reply
from goalward.goal.objections import every
from goalward.goal.prompts import restate
from goalward.goal.state import Active, Done, Goal, Turn, Waiting
from goalward.goal.text import counted, listed, one_line
from goalward.plans.run import plan_of
from goalward.ports import FAILED_CALL, Activity
from goalward.views.agents import absence_lines, shift_lines
from goalward.views.findings import finding_line
from goalward.views.headline import final_proof
from goalward.views.measure import measure_trend, target_text
from goalward.views.objections import objection_line
from goalward.views.remedies import for_a_shell
from goalward.views.status import (
    of_task,
    progress_text,
    status_message,
    status_object,
    turn_line,
    turn_object,
)
from goalward.views.trend import failure_trend, trend_text
from goalward.worktrees.records import worktree_at

COLOURS = {
    "proven": "green",
    "not proven": "yellow",
    "blocked": "red",
    "review": "yellow",
    "paused": "yellow",
}
HINTS = {
    "paused": "goalward resume",
    "blocked": 'goalward say "…", or goalward resume',
    "review": "goalward diff, then goalward answer",
    "done": "goalward show, goalward diff",
}
REPLY_CHARS = 300
REMEMBERED_TURNS = 200


class _Told(NamedTuple):
    """What was last printed of a turn. The turn itself would hold its reply and its checks' output."""

    had_files: bool
    outcome: str | None
    reason: str

    @classmethod
    def of(cls, turn: Turn) -> "_Told":
        return cls(bool(turn.files), turn.outcome, turn.reason)


class Progress:
    """`known` is the goal as it was before the command. Its earlier turns are not printed again."""

    def __init__(self, output: Output, known: Goal | None, state: Path) -> None:
        self._output = output
        self._goal = known
        self._state = state
        self._told: dict[int, _Told] = {}  # the latest turns
        self._turns_before = known.turn_count if known else 0
        if known and known.last_turn:
            self._told[known.last_turn.number] = _Told.of(known.last_turn)
        self.hints = HINTS
        self._status: dict[str, Any] = {}
        self._asked: set[str] = set()

    def goal_changed(self, folder: Path, goal: Goal | None) -> None:
        before, self._goal = self._goal, goal
        if goal is None or not (goal.running or (before and before.running)):
            if goal and before and before.id == goal.id:  # a commit is wound up after the goal has stopped
                self._tell_warnings(before, goal)
            return
        if before is None or before.id != goal.id:
            before, self._asked, self._told, self._turns_before = None, set(), {}, 0
            self._output.line(
                f"{'Plan' if plan_of(goal) else 'Goal'}: {one_line(goal.title, 300)}", bold=True
            )
        elif before.pending.draft and not goal.pending.draft:
            self._output.line(restate(goal.spec).replace("\n\n", "\n").partition("\n")[2])
        if calls_for_attention(before, goal):
            self._output.bell()
        self._tell_warnings(before, goal)
        if before and goal.roster.shifts not in ((), before.roster.shifts):
            for line in (*absence_lines(goal), shift_lines(goal)[-1]):
                self._output.line(f"  {one_line(line, 300)}", fg="yellow")
        elif before and before.conversation not in (None, goal.conversation) and goal.last_turn:
            self._output.line("  A new conversation begins, with a hand-over.", dim=True)
        if goal.climb.start.samples and not (before and before.climb.start == goal.climb.start):
            start = f"{goal.climb.start.in_full} at the start, with a target of {target_text(goal)}"
            self._output.line(f"  measure: {start}", dim=True)
        self.tell_turn(goal)
        tell_tasks(self._output, before, goal)
        if isinstance(goal.status, Waiting) and (before is None or before.status != goal.status):
            self._output.line(f"◷ {progress_text(goal)}: {one_line(goal.status.reason, 300)}", dim=True)
        self._tell_status(status_object(goal, folder), goal)

    def activity(self, folder: Path, activity: Activity) -> None:
        if activity.kind == "tool" and activity.text.startswith(FAILED_CALL):
            self._output.line(f"  {one_line(activity.text, 200)}", fg="yellow")
        elif activity.kind == "tool":
            self._output.line(f"  · {one_line(activity.text, 160)}", dim=True)
        if self._goal:
            self._output.tick(f"{progress_text(self._goal)}...")

    def finish(self, folder: Path, goal: Goal | None) -> None:
        status = status_object(goal, folder)
        line = for_a_shell([status_message(goal)], self._output.naming(status))
        self._output.line(line, bold=True, fg=COLOURS.get(status["result"] or status["status"]))
        list_tasks(self._output, goal)
        for denial in goal.denials if goal else ():
            if denial.for_the_user() not in line:
                self._output.line(
                    f"  Denied: {one_line(denial.request)}. To allow it: {denial.flags}", fg="yellow"
                )
        self._output.questions(status)
        if sum(asked["kind"] == "finding" for asked in status["questions"]) > 1:
            self._output.line("  In place of an id, a file or `all` answers several.", dim=True)
        if goal and goal.last_turn and isinstance(goal.status, Done) and not plan_of(goal):
            for check in goal.last_turn.checks:
                self._output.line(f"  passed: {one_line(check.command)}")
        if goal and goal.last_turn and (proof := final_proof(goal)):
            for line in (proof.summary, *proof.facts[1:]):
                self._output.line(f"  {line}")
            for found in goal.last_turn.findings:
                if found.cleared:
                    self._output.line(f"  {finding_line(found)}", dim=True)
        # the reason already gives the `resume` that raises the limit
        spent = status["cause"] in ("tokens", "time", "cost")
        asking = status["questions"] and status["status"] != "review"
        if (hint := self.hints.get(status["status"])) and not (asking or spent):
            if status["status"] == "done" and worktree_at(self._state, folder):
                hint += ", goalward merge"
            hint = re.sub(r"goalward \w+", lambda command: command[0] + self._output.naming(status), hint)
            self._output.line(f"Next: {hint}", dim=True)
        self._output.record(status)

    def _tell_warnings(self, before: Goal | None, goal: Goal) -> None:
        self._output.warn(each for each in goal.warnings if before is None or each not in before.warnings)

    def left_running(self, reply: Reply) -> None:
        """Prints what the user needs after `--detach`."""
        status = reply.status
        if status["line"] not in reply.text:
            self._output.line(status["line"])
        self._output.warn(status["warnings"])
        self._output.questions(status)
        self._output.line(
            f"Its id is {status['id']}. Next: goalward attach {status['id']}, goalward list", dim=True
        )

    def tell_turn(self, goal: Goal) -> None:
        # A plan's last turn is read from `whole`, since a task's goal is gone once it is done. Tasks' turns
        # may end in any order.
        if (turn := (plan.whole if (plan := plan_of(goal)) else goal).last_turn) is None:
            return
        told, self._told[turn.number] = self._told.get(turn.number), _Told.of(turn)
        self._told.pop(turn.number - REMEMBERED_TURNS, None)
        same = told is not None or turn.number <= self._turns_before
        if not same and (said := split_reply(turn.reply)[0]):
            ending = " ".join(said.split())
            cut = "…" if len(ending) > REPLY_CHARS else ""
            self._output.line(f"  agent{of_task(goal, turn)}: {cut}{ending[-REPLY_CHARS:]}")
        if turn.files and not (same and told and told.had_files):
            names = [file.path for file in turn.files]
            changed = f"changed {counted(len(names), 'file')}{of_task(goal, turn)}"
            self._output.line(f"  {changed}: {listed(names)}", dim=True)
        if turn.reason and not (same and told and (told.outcome, told.reason) == (turn.outcome, turn.reason)):
            for check in turn.checks:
                if check.failed and describe_failure(check) not in turn.reason:
                    self._output.line(f"  {describe_failure(check)}", fg="red")
            for each in every(turn.reviews):
                if each.state == "open" or (each.state == "opinion" and turn.outcome != "continue"):
                    self._output.line(
                        f"  reviewer: {one_line(objection_line(each, goal.consent.overruling), 400)}"
                    )
            self._output.line(turn_line(goal, turn))
            if len(failure_trend(goal)) > 2 and (trend := trend_text(goal)):
                self._output.line(f"  failures: {trend}", dim=True)
            if trend := measure_trend(goal):
                self._output.line(f"  measure: {trend}", dim=True)
            self._output.record({"type": "turn", **turn_object(goal, turn)})

    def _tell_status(self, status: dict[str, Any], goal: Goal) -> None:
        if isinstance(goal.status, Active | Waiting) or goal.in_turn:
            self._output.questions(status, told=self._asked)
            self._asked = {asked["id"] for asked in status["questions"]}
        shown = {key: value for key, value in status.items() if key != "time_used_seconds"}
        if shown != self._status and goal.running:
            self._output.record(status)
        self._status = shown
        self._output.tick(f"{progress_text(goal)}..." if goal.work and not goal.questions else "")
