"""The user, the agent and the runner, as the rules meet them in a seeded random order."""

import random
from collections import Counter

from goalward.goal import effects, events
from goalward.goal.denials import Denial
from goalward.goal.dispute import Dispute
from goalward.goal.errors import GoalwardError
from goalward.goal.evidence import (
    Attempt,
    Changes,
    CheckResult,
    Commit,
    Drift,
    FileChange,
    Finding,
    ProcessId,
    TakenWork,
    ToolCall,
    Usage,
    Verdict,
)
from goalward.goal.proof import Proof
from goalward.goal.records import replace
from goalward.goal.spec import GoalSpec, Limits
from goalward.goal.state import (
    CHOICES,
    OVERSTEPS,
    Active,
    Cleared,
    Done,
    Goal,
    Paused,
    Pending,
    Policy,
    Waiting,
)
from goalward.goal.transitions import IllegalMoveError
from goalward.plans.rules import apply
from goalward.store.bodies import Bodies, goal_from

JOB = ProcessId(4242, 1.0)


class World:
    """Plays the user, the agent and the runner. A result may come late, out of order or never."""

    def __init__(self, seed, commit):
        self.random = pick = random.Random(seed)
        limits = Limits(pick.choice([None, 900]), pick.choice([None, 3]), pick.choice([None, 400.0]))
        policy = Policy(judged=pick.random() < 0.8, on_user_message=pick.choice(["continue", "pause"]))
        spec = GoalSpec("Fix it", checks=("fast", "slow"), limits=limits)
        pending = Pending(draft=pick.random() < 0.2)
        self.goal = Goal("id", "/w", spec, 0.0, "agent", policy, status=Paused("user", ""), pending=pending)
        self.goal = self.begun(replace(self.goal, commit=commit))
        self.now = 0.0
        self.turns = {}
        self.taken = Counter()
        self.tree = 0
        self.seen_by_stages = []
        self.pending = []
        self.in_turn = False
        self.unanswered = False
        self.judged_on = {}
        self.last_judged_on = None
        self.post(events.Resume())

    def begun(self, goal):
        return goal

    def step(self):
        self.now += self.random.random() * 5
        roll = self.random.random()
        if roll < 0.2:
            self.post(self.command())
        elif roll < 0.28:
            self.agent_acts()
        elif roll < 0.29:
            self.pending, self.in_turn, self.unanswered = [], False, False
            self.post(events.Recovered(keep_wait=self.random.random() < 0.5))
        elif self.in_turn and roll < 0.7:
            self.in_turn, self.unanswered = False, True
            self.post(events.TurnEnded(self.attempt()))
        elif self.pending:
            self.post(self.result(self.pending.pop(self.random.randrange(len(self.pending)))))

    def post(self, event):
        before = self.goal
        try:
            self.goal, todo = apply(before, event, self.now)
        except GoalwardError:
            return
        self.taken[type(event)] += self.goal is not before
        if turn := self.goal.last_turn:
            self.turns[turn.number] = turn
        if isinstance(event, events.Judged) and self.goal is not before:
            self.last_judged_on = self.judged_on[event.step_id]
        if before.assessment and isinstance(event, events.Result) and self.goal is not before:
            if before.assessment.stages[:1] == ("checks",) and isinstance(event, events.Checked):
                self.seen_by_stages = []
            if isinstance(event, events.Checked | events.Confirmed):
                self.seen_by_stages.append((type(event), event.drift.moved))
        for effect in todo:
            self.start(effect)
        self.check(before, event)

    def start(self, effect):
        if isinstance(effect, effects.Prompt):
            assert not self.in_turn, "two turns at once"
            assert isinstance(self.goal.status, Active), "a turn after pause or clear"
            assert not effect.text.startswith("/")
            self.in_turn, self.unanswered = True, False
        elif isinstance(effect, effects.Release):
            self.unanswered = False
        elif not isinstance(effect, effects.CancelTurn):
            self.pending.append(effect)
        if isinstance(effect, effects.Deliver):  # a commit cannot be taken back, so the work is proven by now
            self.check_met(self.goal, self.goal)
        if isinstance(effect, effects.AskJudge):
            self.judged_on[effect.step_id] = self.goal.spec.subgoals

    def check(self, before, event):
        goal, status = self.goal, self.goal.status
        runs = {getattr(effect, "step_id", None) for effect in self.pending}
        assert goal.in_turn == self.in_turn
        if goal.work:
            assert self.in_turn or goal.work.step_id in runs, "work with nothing pending"
        else:
            assert not isinstance(status, Active), "active with nothing pending"
            assert not self.unanswered, "a turn's end got neither a prompt nor a release"
        if isinstance(status, Waiting):
            assert effects.Sleep(status.wait) in self.pending, "waiting with no alarm"
        if isinstance(before.status, Cleared) and not isinstance(event, events.BroughtBack):
            assert isinstance(status, Cleared)
        if not isinstance(before.status, Active | Waiting) and isinstance(status, Active | Done):
            commands = events.Resume | events.Say | events.Answer | events.Specified | events.TurnStarted
            assert status == before.status or isinstance(event, commands), "restarted without the user"
            assert status == before.status or getattr(event, "origin", "user") == "user"
        if isinstance(status, Active):
            assert not any(question.kind in OVERSTEPS for question in goal.questions)
        if isinstance(status, Done) and not isinstance(before.status, Done):
            self.check_done(before, goal, event)
        if isinstance(event, events.TurnEnded) and before.work and before.work.asks_claim:
            is_a_turn = before.work.origin == "user" and event.attempt.outcome == "ended"
            assert goal.turn_count == before.turn_count + is_a_turn

    def check_done(self, before, goal, event):
        assert isinstance(event, events.Delivered) == goal.commit
        self.check_met(before, goal)

    def check_met(self, before, goal):
        turn = goal.last_turn
        assert {check.command for check in turn.checks if check.outcome == "passed"} >= set(goal.spec.checks)
        assert all(finding.key in goal.consent.findings for finding in turn.findings)
        assert not goal.messages
        assert self.seen_by_stages[-1][0] is events.Confirmed
        assert not any(moved for _, moved in self.seen_by_stages), "done on another tree"
        assert not any(question.kind in OVERSTEPS for question in before.questions)
        if goal.policy.judged:
            assert (turn.verdict.verdict, turn.verdict.unmet) == ("done", ())
            assert set(goal.spec.subgoals) <= set(self.last_judged_on)

    def command(self):
        pick, goal = self.random, self.goal
        if goal.was_replaced and not goal.running:
            return events.BroughtBack()
        if goal.questions and pick.random() < 0.6:
            question = pick.choice(goal.questions)
            return events.Answer(pick.choice(list(CHOICES[question.kind])), (question.id,), self.drift())
        spec = goal.spec
        subgoals = pick.choice([(*spec.subgoals, f"at {self.now}"), spec.subgoals[1:]])
        edited = GoalSpec(spec.objective, spec.contract, spec.checks, subgoals, spec.paths, spec.limits)
        weights = {
            events.Resume(Limits(tokens=pick.choice([None, 10**6]), max_time=pick.choice([None, 1e6]))): 30,
            events.Pause(): 8,
            events.Stop(): 5,
            events.Clear(): 0.5,
            events.Clear(replaced=True): 0.5,
            events.Say("/hello"): 8,
            events.WaitFor("By hand.", seconds=60): 5,
            events.Unwait(): 4,
            events.Specified(edited, checks=pick.choice([(), ("extra",)]), paths=("src",)): 8,
            events.RolledBack(("a.py",)) if not goal.running else events.Pause(): 2,
        }
        return pick.choices(list(weights), list(weights.values()))[0]

    def agent_acts(self):
        if self.in_turn:
            asked = events.PermissionAsked("May I?", "key")
            denied = events.PermissionDenied("No.", Denial("run `x`"))
            steered = events.TurnStarted("user")
            self.post(
                self.random.choice([asked, denied, steered, events.Claimed("See."), events.GaveUp("No.")])
            )
        elif self.random.random() < 0.3:
            self.post(events.LateWords(" And more."))
        elif not self.goal.finished:
            self.in_turn, self.unanswered = True, False
            self.post(events.TurnStarted(self.random.choice(["user", "agent"])))

    def drift(self):
        """Now and then, the workspace moves to another tree."""
        moved = ("a.py",) if self.random.random() < 0.15 else ()
        self.tree += len(moved)
        violations = moved if self.random.random() < 0.1 else ()
        return Drift(str(self.tree), moved, self.random.random() < 0.5, violations=violations)

    def attempt(self):
        outcome = self.random.choice(["ended"] * 12 + ["failed", "rate_limited", "cancelled", "unusable"])
        calls = (ToolCall("edit", str(self.random.randrange(4))),)[: self.random.randrange(2)]
        dead_end = self.random.choice([None] * 10 + ["refusal", "refusal", "overflow"])
        return Attempt(outcome, "A reply.", calls, Usage(self.random.randrange(200)), dead_end=dead_end)

    def delivered(self, step_id):
        goal = self.goal
        results = [events.Delivered(step_id, Commit(str(step_id), "Fix it") if goal.commit else None)] * 12
        results += [events.CommitRefused(step_id, "No."), events.HookRewrote(step_id)] * goal.commit
        lacking = CheckResult("check", "failed", 1), ("lib/",), self.random.random() < 0.5
        results += [events.CommitBroken(step_id, *lacking)] * goal.commit
        return self.random.choice(results)

    def needs_claim(self):
        claim = self.goal.pending.claim
        return not (claim and claim.turn == self.goal.turn_count) and self.random.random() < 0.4

    def result(self, effect):
        pick = self.random
        match effect:
            case effects.Sleep(wait):
                return events.Woke(wait, pick.random() < 0.5, "It ended.")
            case _ if pick.random() < 0.01:
                return events.StepFailed(effect.step_id, "The disk is full.")
            case effects.Draft(step_id):
                return events.Drafted(step_id, pick.choice([None, GoalSpec("Fix it", checks=("extra",))]))
            case effects.Prepare(step_id):
                slow = CheckResult("slow", pick.choice(["skipped", "passed"]))
                return events.Prepared(
                    step_id, (CheckResult("fast", pick.choice(["failed", "passed"])), slow)
                )
            case effects.Diff(step_id, turn):
                files = (FileChange("a.py", "modified"),)[: pick.randrange(2)]
                violations = ("a.py",) if pick.random() < 0.08 else ()
                changes = Changes(files, "0", str(pick.randrange(9)))
                taken = TakenWork(("b.py",)) if pick.random() < 0.04 else None
                return events.Diffed(
                    step_id, turn, changes, files, violations, self.goal.spec.paths, taken=taken
                )
            case effects.RunChecks(step_id, skip):
                slow_stage = self.goal.assessment and self.goal.assessment.stages[:1] == ("slow_checks",)
                kept = "passed" if slow_stage else "skipped"
                checks = tuple(
                    CheckResult(name, kept if name in skip else pick.choice(["passed"] * 4 + ["failed"]))
                    for name in self.goal.spec.checks
                )
                findings = tuple(
                    Finding(key, "skip", "Skipped.", "a.py") for key in "ab" if pick.random() < 0.2
                )
                is_disputed = any(check.failed for check in checks) and pick.random() < 0.1
                dispute = Dispute("It is wrong.", "", f"test_{step_id}.py") if is_disputed else None
                results = (checks, findings, self.drift(), True, pick.random() < 0.3)
                return events.Checked(step_id, *results, has_jobs=pick.random() < 0.5, dispute=dispute)
            case effects.Prove(step_id):
                findings = self.goal.assessment.findings if self.goal.assessment else ()
                return events.Proved(step_id, Proof(pick.choice(["proven", "checked"]), ("So.",)), findings)
            case effects.Deliver(step_id) if self.goal.commit and self.needs_claim():
                return events.ClaimNeeded(step_id, "Which are yours?", 1)
            case effects.Deliver(step_id):
                return self.delivered(step_id)
            case effects.AskJudge(step_id) if pick.random() < 0.05:
                return events.JudgeLimited(step_id, "HTTP 429", pick.choice([None, 30]))
            case effects.Confirm(step_id):
                return events.Confirmed(step_id, self.drift())
            case effects.AskJudge(step_id) if pick.random() < 0.1:
                return events.JudgeFailed(step_id, "HTTP 500")
            case effects.AskJudge(step_id):
                kind = pick.choice(["done", "done", "done", "continue", "wait", "blocked"])
                unmet, pid = pick.choice([(), (), (), ("objective",)]), pick.choice([None, JOB.pid, 1])
                return events.Judged(step_id, Verdict(kind, "Because.", unmet, pid, None, 30), (JOB,))


def explore(new_world, seeds=300):
    """Runs each seed's world, and gives how often each kind of event changed a goal."""
    reached, taken = Counter(), Counter()
    for seed in range(seeds):
        world = new_world(seed)
        for step in range(200):
            try:
                world.step()
            except (AssertionError, IllegalMoveError) as error:
                error.add_note(f"seed {seed}, step {step}")
                raise
            reached[world.goal.status.kind] += 1
        assert goal_from(Bodies().of(world.goal)) == world.goal
        taken += world.taken
    assert set(reached) == {"active", "waiting", "paused", "blocked", "review", "done", "cleared"}
    return taken
