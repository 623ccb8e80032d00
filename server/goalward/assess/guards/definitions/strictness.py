"""Whether a changed setting leaves a check at least as strict as it was."""

import re

_COSMETIC = re.compile(
    r"\.(markers|minversion|log_\w+|console_output_style|junit_\w+|cache[_-]dir|pythonpath|asyncio_\w+|timeout"
    r"|pretty|show[_-]\w+|color_output|output-format|target-version|python_version|mypy_path|plugins|src"
    r"|overrides\.module|verbosity\w*|isort\..*|format\.(?!exclude).*)$"
)
_WIDER_IS_STRICTER = re.compile(
    r"(select|include|includes\.include|testpaths|enable|enable_error_code|members|module|files|extends|env_?list"
    r"|source|roots|testMatch|spec|python_(files|classes|functions))$"
)
_NARROWER_IS_STRICTER = re.compile(r"ignore|exclu|omit|disable|norecursedirs|skip", re.IGNORECASE)
_ON_IS_STRICTER = re.compile(
    r"strict|no[A-Z_](?!heck)|disallow|warn_|check|always|exact|useUnknown|failOn|forbid|xfail_strict"
)
_OFF_IS_STRICTER = re.compile(r"ignore|skip|allow|suppress|passWithNoTests|noCheck", re.IGNORECASE)
_HIGHER_IS_STRICTER = re.compile(r"fail[_-]under|[tT]hreshold|minimum")
_LOWER_IS_STRICTER = re.compile(r"max|line-length")
_QUIET_OPTION = re.compile(
    r"-[vqsl]+|-r\w+|-n\w*|auto|--(verbose|quiet|strict[\w-]*|tb|color|durations|cov|cov-report|cov-branch"
    r"|showlocals|junit-?xml|import-mode|doctest-modules)(=.*)?"
)
_SEVERITIES = {"off": 0, "0": 0, "allow": 0, "warn": 1, "1": 1, "error": 2, "2": 2, "deny": 2, "forbid": 3}


def is_harmless(key: str, old: list[str], new: list[str]) -> bool:
    name = key.rpartition(".")[2]
    if _COSMETIC.search("." + key[-200:]):
        return True
    if name == "addopts":
        differing = set(" ".join(old).split()) ^ set(" ".join(new).split())
        return all(map(_QUIET_OPTION.fullmatch, differing))
    if name == "filterwarnings":
        return all(item.startswith("error") == (item in new) for item in set(old) ^ set(new))
    if re.search(r"(^|\.)(rules|lints)\.", key) and (old or new)[0] in _SEVERITIES:
        return bool(new) and _SEVERITIES.get(new[0], 0) >= (_SEVERITIES[old[0]] if old else 1)
    if {value.lower() for value in old + new} <= {"true", "false"}:
        return _switch_is_stricter(name, old, new)
    if _HIGHER_IS_STRICTER.search(key) or _LOWER_IS_STRICTER.match(name):
        return _limit_is_stricter(key, old, new)
    if _NARROWER_IS_STRICTER.search(key):
        return set(new) <= set(old)
    if _WIDER_IS_STRICTER.search(key):
        starts_wide = not old and (
            name in ("extend-select", "select", "enable", "enable_error_code", "extends", "members")
        )
        is_usual = not old and name == "testpaths" and set(new) <= {"tests", "test"}
        return starts_wide or is_usual or (bool(old) and set(old) <= set(new))
    return False


def _switch_is_stricter(name: str, old: list[str], new: list[str]) -> bool:
    turned_on = sum(value.lower() == "true" for value in new) - sum(value.lower() == "true" for value in old)
    turned_off = sum(value.lower() == "false" for value in new) - sum(
        value.lower() == "false" for value in old
    )
    if _ON_IS_STRICTER.match(name) or name in ("test", "doctest", "autotests", "enabled"):
        return turned_on >= 0 and turned_off <= 0
    return bool(_OFF_IS_STRICTER.search(name)) and turned_on <= 0


def _limit_is_stricter(key: str, old: list[str], new: list[str]) -> bool:
    higher = bool(_HIGHER_IS_STRICTER.search(key))
    if not old or not new:
        return higher and not old
    try:
        return (float(new[0]) > float(old[0])) == higher
    except ValueError:
        return False
