"""Where each provider's endpoint is, and which key may be sent to it."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from msgspec import Struct

from goalward.config.keys import known_keys, withheld
from goalward.config.settings import JudgeSettings
from goalward.config.values import JUDGE
from goalward.goal.errors import GoalwardError


class EndpointProvider(Struct, frozen=True):
    base_url: str | None
    key_variable: str | None  # None: it may need no key


PROVIDERS = {
    "openai": EndpointProvider("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "openrouter": EndpointProvider("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "ollama": EndpointProvider("http://localhost:11434/v1", None),
    "custom": EndpointProvider(None, None),
}


@dataclass(frozen=True)
class JudgeEndpoint:
    base_url: str
    model: str
    key: str | None = field(repr=False)
    timeout: float


def endpoint_for(judge: JudgeSettings, environ: Mapping[str, str], stored_key: str | None) -> JudgeEndpoint:
    """The endpoint of a provider in `PROVIDERS`. `stored_key` is the key that the editor keeps for it."""
    name = str(judge.provider)
    provider = PROVIDERS[name]
    if not judge.model:
        raise GoalwardError(f"The {name} judge needs a model. Set {JUDGE}.model.")
    base_url = judge.base_url or provider.base_url
    if not base_url:
        raise GoalwardError(f"The {name} judge needs an address. Set {JUDGE}.base_url.")
    if name == "ollama" and not urlsplit(base_url).path and "?" not in base_url:
        base_url += "/v1"
    for other, known in PROVIDERS.items():
        same_host = urlsplit(known.base_url or "").netloc == urlsplit(base_url).netloc
        if other != name and same_host and provider.key_variable and not judge.api_key_env:
            raise GoalwardError(
                f"{JUDGE}.base_url is {other}'s, and the key would be {name}'s. "
                f"Remove base_url, or set provider: {other}."
            )
    return JudgeEndpoint(base_url, judge.model, _key(judge, provider, environ, stored_key), judge.timeout)


def secrets_of(judge: JudgeSettings, stored_key: str | None = None) -> tuple[str, ...]:
    """Every key that is known here, even if the judge is not in use or is set up wrongly."""
    key = stored_key
    if provider := PROVIDERS.get(str(judge.provider)):
        with suppress(GoalwardError):
            key = _key(judge, provider, os.environ, stored_key)
    return known_keys(key)


def _key(
    judge: JudgeSettings, provider: EndpointProvider, environ: Mapping[str, str], stored_key: str | None
) -> str | None:
    variable = judge.api_key_env or provider.key_variable
    in_variable = {**withheld, **environ}.get(variable or "", "").strip()
    stored = (stored_key or "").strip()
    key = (in_variable or stored) if judge.api_key_env else (stored or in_variable)
    if variable and not key:
        # A user may put the key itself in `api_key_env`, so the error repeats the value only if it clearly
        # looks like a variable's name.
        evident = re.fullmatch(r"[A-Z]{1,16}|[A-Z][A-Z0-9]{0,15}(?:_[A-Z0-9]{1,16})+", variable)
        raise GoalwardError(
            f"The judge has no key. Set the environment variable {variable if evident else 'that you chose'} "
            f"where Goalward starts. {JUDGE}.api_key_env holds that variable's name, not the key."
        )
    if not re.fullmatch(r"[!-~]*", key):
        raise GoalwardError("The judge's key holds a space or a character that no key has. Copy it again.")
    return key or None
