"""The few routes of GitHub's Copilot service that the Copilot runtime needs around the scripted model."""

import time

MODEL = "gpt-5.4"  # the runtime lists only models whose family it knows
OTHER_MODEL = "gpt-5.5"
CLAUDE_MODEL, CODEX_MODEL = "claude-sonnet-4.6", "gpt-5.3-codex"
TOKEN = "dummy"


def serve_copilot(model, other_harnesses=False):
    """Adds the routes to a `ScriptedModel`. Returns the environment that points the runtime at it."""
    root = model.url.removesuffix("/v1")
    user = {"login": "scripted", "copilot_plan": "individual", "chat_enabled": True}
    session = {"available_models": [MODEL], "selected_model": MODEL, "session_token": TOKEN}
    models = [_listed(MODEL, "Scripted model"), _listed(OTHER_MODEL, "Other scripted model")]
    if other_harnesses:
        models.append(_listed(CLAUDE_MODEL, "Scripted Claude", "Anthropic", "/v1/messages"))
        models.append(_listed(CODEX_MODEL, "Scripted Codex", endpoint="/responses"))
    model.routes |= {
        "/copilot_internal/user": {**user, "endpoints": {"api": root}},
        "/models": {"data": models},
        "/meta": {"models": {"data": models}},
        "/models/session": {**session, "expires_at": int(time.time()) + 86_400},
    }
    addresses = ("COPILOT_API_URL", "COPILOT_DEBUG_GITHUB_API_URL", "VSCODE_AGENT_HOST_CAPI_URL_OVERRIDE")
    # With no model named, the runtime would take one that is not listed, and that has no `apply_patch`.
    return {**dict.fromkeys(addresses, root), "GITHUB_COPILOT_API_TOKEN": TOKEN, "COPILOT_MODEL": OTHER_MODEL}


def _listed(name, label, vendor="OpenAI", endpoint="/chat/completions"):
    limits = {"max_context_window_tokens": 400_000, "max_prompt_tokens": 272_000, "max_output_tokens": 4000}
    return {
        "id": name,
        "name": label,
        "vendor": vendor,
        "version": name,
        "model_picker_enabled": True,
        "model_picker_category": "versatile",
        "is_chat_default": name == MODEL,
        "is_chat_fallback": name == MODEL,
        "policy": {"state": "enabled"},
        "billing": {"is_premium": False, "multiplier": 0},
        "supported_endpoints": [endpoint],
        "capabilities": {
            "type": "chat",
            "family": name,
            "tokenizer": "o200k_base",
            "limits": limits,
            "supports": {"streaming": True, "tool_calls": True},
        },
    }
