"""From a goal to text that reads back the same."""

import re
from collections.abc import Callable

from msgspec.structs import asdict

from goalward.goal.records import replace
from goalward.goal.spec import Contract, GoalSpec, Limits
from goalward.goal.syntax.fields import FIELDS
from goalward.goal.syntax.markdown import LINE_END, VERBATIM
from goalward.goal.syntax.reader import NOT_TEXT, read_goal

_NEVER_A_FILE = re.compile(r"and|or|the|only|not|no|its|of|to|in|alone|don['’]t|и|не|только", re.I)
_NEIGHBOUR = "Objective"  # a placeholder objective, used to test how one part reads by itself


def literal_goal(text: str) -> str:
    """Goal text whose reading is this objective alone: no field, flag or check in it counts."""
    objective = LINE_END.sub("\n", NOT_TEXT.sub("\ufffd", text)).strip()
    return objective if not objective or _reads_as(objective, GoalSpec(objective)) else _verbatim(objective)


def write_goal(spec: GoalSpec) -> str:
    """Each part is written plainly if that reads back the same, and otherwise in a verbatim block."""
    text = _written(spec, plainly=True)
    # One part can change how another reads, as a task's heading does for the fields below it.
    back = read_goal(text, set(map(_bare, spec.paths)).__contains__).spec
    return text if back == spec else _written(spec, plainly=False)


def _written(spec: GoalSpec, plainly: bool) -> str:
    def written(field: str, text: str, alone: GoalSpec) -> str:
        return _field(field, text, alone) if plainly else _verbatim_field(field, text)

    blank = GoalSpec(_NEIGHBOUR)
    parts = []
    for field, text in asdict(spec.contract).items():
        if field == "boundaries":
            parts += _boundaries(text, spec.paths, written)
        elif text:
            parts.append(written(field, text, replace(blank, contract=Contract(**{field: text}))))
    parts += [written("check", check, replace(blank, checks=(check,))) for check in spec.checks]
    parts += [written("subgoal", subgoal, replace(blank, subgoals=(subgoal,))) for subgoal in spec.subgoals]
    if spec.prove is not None:
        parts.append(_plain("prove", "yes" if spec.prove else "no"))
    if spec.tests_may_change:
        parts.append(_plain("tests_may_change", ", ".join(map(_written_path, spec.tests_may_change))))
    if spec.measure and spec.target:
        target = _plain("target", spec.target)
        alone = replace(blank, measure=spec.measure, target=spec.target)
        plain = (f"{_plain('measure', text)}\n{target}" for text in (spec.measure, f"`{spec.measure}`"))
        fitting = (text for text in plain if plainly and _reads_as(f"{_NEIGHBOUR}\n{text}", alone))
        parts.append(next(fitting, f"{_verbatim_field('measure', spec.measure)}\n{target}"))
    objective = literal_goal(spec.objective) if plainly else _verbatim(spec.objective)
    paragraphs = (objective, "\n".join(parts), write_limits(spec.limits))
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def _reads_as(text: str, spec: GoalSpec) -> bool:
    """Whether the text reads back as `spec`, whichever files exist."""
    readings = (read_goal(text, exists) for exists in (_might_exist, lambda _: False))
    return all(
        reading.spec == spec and all(mistake.severity == "hint" for mistake in reading.mistakes)
        for reading in readings
    )


def _might_exist(path: str) -> bool:
    """Prose must not come back as a list of paths, whatever files the workspace has by then."""
    return " " not in path and not _NEVER_A_FILE.fullmatch(path)


def _verbatim(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{VERBATIM}\n{text}\n{fence}"


def _plain(field: str, text: str) -> str:
    below = "\n" in text and field != "subgoal"
    return FIELDS[field].label + (":\n  " if below else ": ") + text.replace("\n", "\n  ")


def _field(field: str, text: str, alone: GoalSpec) -> str:
    plain = _plain(field, text)
    if _reads_as(f"{_NEIGHBOUR}\n{plain}", alone):
        return plain
    return _verbatim_field(field, text)


def _verbatim_field(field: str, text: str) -> str:
    return f"{FIELDS[field].label}:\n{_verbatim(text)}"


def _boundaries(
    text: str | None, paths: tuple[str, ...], written: Callable[[str, str, GoalSpec], str]
) -> list[str]:
    parts = []
    if text:
        plain = _plain("boundaries", text)
        listed = GoalSpec(_NEIGHBOUR, Contract(boundaries=text), paths=paths)
        if paths and read_goal(f"{_NEIGHBOUR}\n{plain}", set(map(_bare, paths)).__contains__).spec == listed:
            return [plain]
        parts.append(written("boundaries", text, replace(listed, paths=())))
    if paths:
        parts.append(_plain("boundaries", ", ".join(map(_written_path, paths))))
    return parts


def _bare(pattern: str) -> str:
    return pattern.removeprefix("!")


def _written_path(pattern: str) -> str:
    """In a form that is a path whether it exists or not."""
    if not re.search(r"^!|[/*]", pattern):
        pattern = f"./{pattern}"
    return pattern if re.fullmatch(r"[\w!./*-]*[\w/*]", pattern) else f"`{pattern}`"


def write_limits(limits: Limits) -> str:
    flags = {
        "--tokens": limits.tokens,
        "--max-turns": limits.max_turns,
        "--max-time": limits.max_time and _duration(limits.max_time),
        "--max-cost": limits.max_cost and _decimal(limits.max_cost),
        "--fresh-every": limits.fresh_every,
    }
    return " ".join(f"{flag} {value}" for flag, value in flags.items() if value)


def _duration(seconds: float) -> str:
    for size, unit in ((3600, "h"), (60, "m")):
        if seconds % size == 0:
            return _decimal(seconds / size) + unit
    return _decimal(seconds) + "s"


def _decimal(number: float) -> str:
    return f"{number:.9f}".rstrip("0").removesuffix(".") if number < 1 else str(number).removesuffix(".0")
