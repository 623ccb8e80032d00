"""A plan from stored format 2, where it was one goal with the fields of its current task, to format 3."""

from goalward.store.format_2 import Record

# These fields belonged to the current task, so the plan's own goal drops them.
_OF_THE_TASK = ("work", "assessment", "kept", "failed_tree", "streaks", "pending", "messages", "notes")
_FOR_ALL = ("check", "trust", "paths")


def part_plan(goal: Record) -> None:
    """The record becomes the plan's own goal (`PlanRun.whole`), and gains a goal for the current task."""
    plan, held, earlier = goal.pop("plan"), goal.pop("held", []), goal.get("before_rollback")
    for state in filter(None, (goal, earlier)):
        state["questions"] = [asked for asked in state["questions"] if asked.get("task") is None]
    before = earlier and earlier.pop("plan", None)
    run = {name: plan[name] for name in ("name", "only", "last_words", "resumed", "ended")}
    run |= {"tasks": _tasks(plan, held), "jobs": _jobs(goal, plan), "latest": plan["passed"], "stale": True}
    if earlier and before:
        run["before_rollback"] = {
            "tasks": _tasks(before, held),
            "jobs": _jobs(goal | {"spec": earlier["spec"]}, before),
        }
        earlier = earlier | {"spec": _for_all(earlier["spec"], before)}
    goal |= {"spec": _for_all(goal["spec"], plan), "baseline": [], "before_rollback": earlier}
    goal["part"] = {"turns_before": _turn_count(goal, plan), "step": plan["base"], "apart": plan["name"]}
    if plan["current"]:
        goal["questions"] = [asked for asked in goal["questions"] if asked["kind"] in _FOR_ALL]
        goal["unanswered"] = [asked for asked in goal["unanswered"] if asked["kind"] in _FOR_ALL]
        for name in _OF_THE_TASK:
            goal.pop(name, None)
    goal["plan"] = run | {
        "file_checks": [each for each in plan["file_checks"] if each in goal["spec"]["checks"]]
    }


def _tasks(plan: Record, held: list[Record]) -> list[Record]:
    return [task | {"questions": [q for q in held if q["task"] == task["key"]]} for task in plan["tasks"]]


def _for_all(spec: Record, plan: Record) -> Record:
    own = set(plan["current"]["own_checks"] if plan["current"] else ()) & set(plan["file_checks"])
    checks = [check for check in spec["checks"] if check not in own]
    return spec | {"objective": plan["title"], "context": "", "subgoals": [], "checks": checks}


def _jobs(goal: Record, plan: Record) -> list[Record]:
    """What the agent is told of the plan is filled in when its file is next read."""
    if not (current := plan["current"]):
        return []
    task_id = next((task["id"] for task in plan["tasks"] if task["key"] == current["key"]), "")
    usage, began = goal["usage"], current["usage"]
    spent = {name: usage[name] - (began[name] or 0) for name in ("generated", "input", "cost") if usage[name]}
    limits = {name: goal["spec"]["limits"][name] for name in ("max_turns", "fresh_every")}
    limits |= {name: value for name, value in current["limits"].items() if value}
    part = {"name": f"Task {task_id} of {plan['name']}", "key": current["key"], "apart": plan["name"]}
    own = {
        "spec": goal["spec"] | {"limits": limits},
        "usage": spent | {"estimated": usage["estimated"]},
        "time_used": goal["time_used"] - current["time_used"],
        "base_commit": current["head"],
        "part": part | {"turns_before": current["first_turn"] - 1, "step": plan["base"]},
    }
    job = {name: current[name] for name in ("key", "limits", "criteria", "own_checks", "ending")}
    turns = list(range(current["first_turn"], _turn_count(goal, plan) + 1))
    needs = "changes" if current["restore"] else None
    return [job | {"id": task_id, "goal": goal | own, "turns": turns, "needs": needs}]


def _turn_count(goal: Record, plan: Record) -> int:
    return int(max(goal["last_turn"]["number"] if goal["last_turn"] else 0, plan["turns"]))
