"""The user's settings: the defaults, then config.yaml, then the editor's."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from goalward.config.home import Home
from goalward.config.keys import withhold
from goalward.config.settings import AgentSettings, GoalSettings, JudgeSettings, Settings
from goalward.config.sources import Item, read_editor, read_file, shown_key
from goalward.config.values import JUDGE, READERS
from goalward.goal.errors import GoalwardError
from goalward.goal.spelling import nearest, squeezed

_SECTIONS = ("", "goals", "agent", "auxiliary", JUDGE)
_MOST_PROBLEMS = 10


def load_settings(home: Home, overrides: Mapping[str, object]) -> Settings:
    """Raises one error that lists each wrong key or value with its place. A None override is not set."""
    problems: list[str] = []
    stored = _values(read_file(home.config_file), problems)
    edited = _values(read_editor(overrides), problems)
    for source in (stored, edited):
        withhold(str(source.get(f"{JUDGE}.api_key_env", "")))
    if "notify" in edited:  # an editor's settings can come from the project, and `notify` runs a command
        problems.append(f"Editor settings: notify can be set only in {home.config_file}.")
    if problems:
        more = ["There are more."] if len(problems) > _MOST_PROBLEMS else []
        raise GoalwardError("\n".join(problems[:_MOST_PROBLEMS] + more))
    provider = f"{JUDGE}.provider"
    if provider in stored and edited.get(provider, stored[provider]) != stored[provider]:
        # The file's model, address and key belong to the provider that it names.
        for name in ("model", "base_url", "api_key_env"):
            stored.pop(f"{JUDGE}.{name}", None)
    values = stored | edited
    judge = JudgeSettings(**_section(values, JUDGE))
    if judge.base_url and not judge.provider:
        where = "Editor settings" if f"{JUDGE}.base_url" in edited else home.config_file
        raise GoalwardError(
            f"{where}: {JUDGE}.base_url is not used without a provider. Add provider: custom."
        )
    return Settings(
        GoalSettings(**_section(values, "goals")),
        AgentSettings(**_section(values, "agent")),
        judge,
        str(stored.get("notify", "")) or None,
    )


def _section(values: Mapping[str, object], section: str) -> dict[str, Any]:
    return {_last(name): value for name, value in values.items() if name.startswith(f"{section}.")}


def _values(root: Item, problems: list[str]) -> dict[str, object]:
    values: dict[str, object] = {}
    seen: set[str] = set()
    for name, item in _settings(root, "", problems):
        try:
            if name in seen:
                raise GoalwardError("is set twice. Remove one.")
            seen.add(name)
            if item.children:
                raise GoalwardError("takes a value, not more keys. Check the indentation below it.")
            if item.value is not None:
                values[name] = READERS[name](item.value)
        except GoalwardError as error:
            problems.append(f"{item.place}: {name} {error}")
    return values


def _settings(section: Item, path: str, problems: list[str]) -> Iterator[tuple[str, Item]]:
    if section.value:
        example = next(name for name in READERS if name.startswith(path)).removeprefix(path).strip(".")
        problems.append(
            f"{section.place}: {path or 'the file'} must hold keys, each on its own line with a space after "
            f'its colon, such as "{example.partition(".")[0]}: …".'
        )
    for item in section.children:
        name = f"{path}.{item.key}" if path else item.key
        if name in READERS:
            yield name, item
        elif name and name in _SECTIONS:
            yield from _settings(item, name, problems)
        else:
            problems.append(
                f"{item.place}: {shown_key(item.key)} is not a setting. {_advice(item.key, path)}"
            )


def _advice(key: str, path: str) -> str:
    names = [*_SECTIONS[1:], *READERS]
    here = [_last(name) for name in names if name.rpartition(".")[0] == path]
    if re.fullmatch(r"\w*(?:apikey|secret|password)|key|token", squeezed(key)):
        return f"Keep the key in an environment variable, and name that variable in {JUDGE}.api_key_env."
    if meant := nearest(key, here, slips=2):
        return f'Did you mean "{meant}"?'
    elsewhere = {_last(name): name for name in names} | {"judge": JUDGE}
    if meant := nearest(_last(key), elsewhere):
        parent, _, last = elsewhere[meant].rpartition(".")
        return f'Did you mean "{last}", ' + (f"indented under {parent}?" if parent else "not indented?")
    return f"{f'Under {path}' if path else 'At the top'} there are: {', '.join(here)}."


def _last(name: str) -> str:
    return name.rpartition(".")[2]
