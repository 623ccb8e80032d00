"""`.goalward.yaml`: a team's defaults for every goal in a project. It can choose no agent and no judge."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct

from goalward.config.sources import Item, parse_yaml, read_text, shown_key
from goalward.goal.errors import GoalwardError
from goalward.goal.quantities import parse_cost, parse_count, parse_duration
from goalward.goal.spec import Limits
from goalward.goal.spelling import nearest, squeezed
from goalward.goal.syntax.strict import failing_with_any_line

TEAM_FILE = ".goalward.yaml"
_MOST_BYTES = 64 * 1024
_LIMITS: dict[str, Callable[[str], float]] = {
    "tokens": parse_count,
    "max_turns": parse_count,
    "max_time": parse_duration,
    "max_cost": parse_cost,
}
_KEYS = ("checks", "setup", "protected", "limits")
_NAMES = {squeezed(name): name for name in (*_KEYS, *_LIMITS)}
_NAMES |= {"check": "checks", "protect": "protected", "protectedpaths": "protected", "goals": "limits"}
_USERS_OWN = re.compile(
    r"agent|approv|allow|auxiliary|judge|provider|model|endpoint|url|key|secret|^token$|command|notif"
)


class TeamDefaults(Struct, frozen=True):
    checks: tuple[str, ...] = ()
    setup: tuple[str, ...] = ()
    protected: tuple[str, ...] = ()
    limits: Limits = Limits()

    @property
    def commands(self) -> tuple[str, ...]:
        return (*self.setup, *self.checks)


def read_team_file(folder: Path) -> str | None:
    file = folder / TEAM_FILE
    if file.exists() and (not file.is_file() or file.stat().st_size > _MOST_BYTES):
        raise GoalwardError(f"{file} must be a text file of up to 64 KB.")
    return read_text(file)


def parse_team(content: str) -> TeamDefaults:
    """Raises one error that lists each mistake with its line."""
    root, problems = parse_yaml(content, Path(TEAM_FILE)), list[str]()
    if root.value:
        raise GoalwardError(f'{root.place}: the file must hold keys, such as "checks: [pytest]".')
    values: dict[str, Any] = {}
    for name, item in _entries(root, problems):
        try:
            if name in values:
                raise GoalwardError("It is set twice. Remove one.")
            values[name] = _value(name, item)
        except GoalwardError as error:
            problems.append(f"{item.place}: {name}: {error}")
    if problems:
        raise GoalwardError("\n".join(problems[:10]))
    limits = Limits(**{name: values.pop(name) for name in _LIMITS if name in values})
    return TeamDefaults(**values, limits=limits)


def template(check: str | None) -> str:
    plain = check and re.fullmatch(r"[\w.][\w ./=-]*", check)
    checks = (
        f"checks:\n  - {check if plain else json.dumps(check)}" if check else "# checks:\n#   - make test"
    )
    return f"""\
# Goalward's defaults for every goal in this project. Commit this file.
# Its commands run only after `goalward trust`, which is needed again after any change.

# Commands that must pass before a goal is done.
{checks}

# Runs once in a fresh checkout, before the checks.
# setup: npm ci

# Paths that the agent must not change.
# protected:
#   - migrations/

# For a goal that sets none of its own.
# limits:
#   max_turns: 10
#   max_time: 45m
"""


def _entries(section: Item, problems: list[str]) -> Iterator[tuple[str, Item]]:
    for item in section.children:
        name = _NAMES.get(squeezed(item.key))
        if name == "limits" and item.value:
            problems.append(
                f'{item.place}: limits must hold keys, indented below it, such as "max_turns: 10".'
            )
        elif name == "limits":
            yield from _entries(item, problems)
        elif name:
            yield name, item
        else:
            problems.append(
                f"{item.place}: {shown_key(item.key)} is not a key of this file. {_advice(item.key)}"
            )


def _advice(key: str) -> str:
    if meant := nearest(key, (*_KEYS, *_LIMITS), slips=1 + (len(key) > 6)):
        return f'Did you mean "{meant}"?'
    if _USERS_OWN.search(squeezed(key)):
        return (
            "A project cannot choose an agent, an approval, an endpoint, a key or `notify`: "
            "use your own config.yaml."
        )
    return f"There are {', '.join(_KEYS)}, and under limits {', '.join(_LIMITS)}."


def _value(name: str, item: Item) -> object:
    if item.children or (name in _LIMITS and isinstance(item.value, list)):
        raise GoalwardError("It takes " + ("one value." if name in _LIMITS else "text, or a list of texts."))
    if name in _LIMITS:
        return _LIMITS[name](str(item.value)) if item.value else None
    members = [item.value] if isinstance(item.value, str) else item.value or []
    if name == "protected":
        members = [path for each in members for path in re.split(r"\n|,(?![^{]*\})", each)]
        if any(path.strip().startswith("!") for path in members):
            raise GoalwardError("List the paths to protect, without a !.")
    if not all(each.strip() for each in members):
        raise GoalwardError("It has an empty entry. Remove it.")
    return tuple(dict.fromkeys(failing_with_any_line(each.strip()) for each in members))
