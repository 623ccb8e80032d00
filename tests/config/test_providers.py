import pytest

from goalward.config.providers import endpoint_for
from goalward.config.settings import JudgeSettings
from goalward.config.values import JUDGE, READERS
from goalward.goal.errors import GoalwardError

ENVIRON = {"OPENAI_API_KEY": "for-openai", "OPENROUTER_API_KEY": "for-openrouter\n", "MINE": "mine"}
ENVIRON |= {"OPENAI_BASE_URL": "http://localhost:1/v1"}
LOCAL = "http://localhost:8000/v1"


@pytest.mark.parametrize(
    ("judge", "stored", "base_url", "key"),
    [
        (JudgeSettings("openai", "m"), None, "https://api.openai.com/v1", "for-openai"),
        (JudgeSettings("openai", "m"), "stored", "https://api.openai.com/v1", "stored"),
        (JudgeSettings("openrouter", "m"), None, "https://openrouter.ai/api/v1", "for-openrouter"),
        (JudgeSettings("ollama", "m"), None, "http://localhost:11434/v1", None),
        (JudgeSettings("ollama", "m", "http://box:11434"), None, "http://box:11434/v1", None),
        (JudgeSettings("custom", "m", LOCAL), None, LOCAL, None),
        (JudgeSettings("custom", "m", LOCAL, "MINE"), "stored", LOCAL, "mine"),
    ],
)
def test_each_provider_gets_its_own_address_and_key(judge, stored, base_url, key):
    endpoint = endpoint_for(judge, ENVIRON, stored)
    assert (endpoint.base_url, endpoint.key) == (base_url, key)
    assert "key" not in repr(endpoint)


@pytest.mark.parametrize(
    ("judge", "environ", "fix"),
    [
        (JudgeSettings("openai"), ENVIRON, r"goal_judge\.model"),
        (JudgeSettings("custom", "m"), ENVIRON, r"goal_judge\.base_url"),
        (JudgeSettings("openrouter", "m"), {"OPENAI_API_KEY": "for-openai"}, "OPENROUTER_API_KEY"),
        (JudgeSettings("openai", "m", api_key_env="OTHER_KEY"), ENVIRON, "OTHER_KEY"),
        (JudgeSettings("openai", "m", "https://openrouter.ai/api/v1"), ENVIRON, "set provider: openrouter"),
        (JudgeSettings("openai", "m"), {"OPENAI_API_KEY": "“pasted”"}, "Copy it again"),
    ],
)
def test_what_is_missing_is_named(judge, environ, fix):
    with pytest.raises(GoalwardError, match=fix):
        endpoint_for(judge, environ, None)


def test_a_key_given_as_the_variable_is_not_repeated():
    with pytest.raises(GoalwardError, match="not the key") as error:
        endpoint_for(JudgeSettings("custom", "m", LOCAL, "gsk_4hT9aQ"), {}, None)
    assert "4hT9aQ" not in str(error.value)


def test_an_azure_address_keeps_its_api_version():
    address = READERS[f"{JUDGE}.base_url"](
        "https://a.test/deployments/b/chat/completions?api-version=2025-01-01"
    )
    assert address == "https://a.test/deployments/b?api-version=2025-01-01"
