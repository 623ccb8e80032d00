"""Real ACP agents, set up to use the scripted model and nothing else.

    install = OPENCODE.install                    # in a test module
    env = OPENCODE.environment(home, model)       # a whole, clean environment, with the agent on PATH
    model.agent.play(OPENCODE.write(folder / "a.txt", "a"), OPENCODE.shell("ls"), "Done.")

`name` is what `--agent` takes. None is set to ask for permission: that is Goalward's job.
"""

import json
import platform
from pathlib import Path

from tests.e2e import toolchain
from tests.e2e.sandbox import clean_env
from tests.support.scripted_model import Answer, Call, call

KEY = "dummy-key"


class RealAgent:
    name: str
    packages: tuple[str, ...]
    programs = "node_modules/.bin"

    def install(self):
        """Returns the folder that holds the agent's program."""
        return toolchain.npm(self.name, *self.packages) / self.programs

    def environment(self, home, model, *programs):
        """`programs` are more folders for PATH."""
        env = clean_env(home, *programs, self.install(), toolchain.node24() / "bin")
        return {**env, "NO_BROWSER": "1", **self.configure(Path(home), model.url)}

    def goal_tool(self, name, **arguments):
        """A step that calls one of Goalward's tools, by whatever name the agent offers it."""

        def step(request):
            (offered,) = (tool for tool in request.tools if tool.endswith(f"goalward_{name}"))
            return Answer(calls=(Call(offered, arguments, request.tools[offered]),))

        return step


class Opencode(RealAgent):
    name = "opencode"
    package = "opencode-linux-" + ("x64" if platform.machine() == "x86_64" else "arm64")
    packages = (f"{package}@1.19.5",)
    programs = f"node_modules/{package}/bin"

    def configure(self, home, url):
        price = {"input": 0, "output": 1000}  # dollars per million tokens
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": url, "apiKey": KEY},
            "models": {"agent": {"cost": price, "limit": {"context": 200_000, "output": 8000}}, "side": {}},
        }
        config = {
            "model": "scripted/agent",
            "small_model": "scripted/side",
            "enabled_providers": ["scripted"],
            "provider": {"scripted": provider},
            "share": "disabled",
        }
        off = (
            "AUTOUPDATE",
            "MODELS_FETCH",
            "DEFAULT_PLUGINS",
            "LSP_DOWNLOAD",
            "CLAUDE_CODE",
            "EXTERNAL_SKILLS",
        )
        return {
            **{f"OPENCODE_DISABLE_{feature}": "1" for feature in off},
            "OPENCODE_PURE": "1",
            "OPENCODE_CONFIG_CONTENT": json.dumps(config),
            "npm_config_offline": "true",
        }

    def write(self, path, text):
        return call("write", filePath=str(path), content=text)

    def shell(self, command):
        return call("bash", command=command, description="Run a command")

    def background(self, command):
        return self.shell(f"nohup {command} > /dev/null 2>&1 &")


class Codex(RealAgent):
    name = "codex"
    packages = ("@agentclientprotocol/codex-acp@2.14.1", "@openai/codex@0.177.4")

    def configure(self, home, url, *, plugins=False):
        (home / ".codex").mkdir(exist_ok=True)
        (home / ".codex" / "config.toml").write_text(f"""
            model = "agent"
            model_provider = "scripted"
            check_for_update_on_startup = false
            web_search = "disabled"
            mcp_optional_startup_grace_ms = 60000  # the scripted model answers before an MCP server starts
            analytics.enabled = false
            feedback.enabled = false

            [features]
            plugins = {json.dumps(plugins)}
            daemon_updates = false
            remote_plugin = false
            remote_models = false
            apps = false

            [model_providers.scripted]
            name = "Scripted"
            base_url = "{url}"
            wire_api = "responses"
            env_key = "SCRIPTED_KEY"
            request_max_retries = 0
            stream_max_retries = 0
        """)
        return {"SCRIPTED_KEY": KEY}

    def write(self, path, text):
        lines = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{lines}*** End Patch"
        return self.shell(f"apply_patch <<'PATCH'\n{patch}\nPATCH")

    def shell(self, command):
        return call(
            "exec_command", cmd=command, sandbox_permissions="require_escalated", justification="To write."
        )


class Claude(RealAgent):
    name = "claude"
    packages = ("@agentclientprotocol/claude-agent-acp@0.117.1",)

    def configure(self, home, url):
        off = ("DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC")
        service = {"ANTHROPIC_BASE_URL": url.removesuffix("/v1"), "ANTHROPIC_API_KEY": KEY}
        return {**service, **dict.fromkeys(off, "1"), "CLAUDE_CODE_MAX_RETRIES": "0"}

    def write(self, path, text):
        return call("Write", file_path=str(path), content=text)

    def shell(self, command):
        return call("Bash", command=command, description="Run a command")

    def background(self, command):
        return call("Bash", command=command, description="Start a job", run_in_background=True)


class Qwen(RealAgent):
    name = "qwen"
    packages = ("@qwen-code/qwen-code@0.24.4",)

    def configure(self, home, url):
        settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "ui": {"enableFollowupSuggestions": False},
            "telemetry": {"enabled": False},
            "memory": {"enableManagedAutoMemory": False},
        }
        (home / ".qwen").mkdir(exist_ok=True)
        (home / ".qwen" / "settings.json").write_text(json.dumps(settings))
        # The scripted model answers sooner than an MCP server starts, so Qwen Code must wait for them.
        waits = {"QWEN_CODE_LEGACY_MCP_BLOCKING": "1"}
        return {"OPENAI_BASE_URL": url, "OPENAI_MODEL": "agent", "OPENAI_API_KEY": KEY, **waits}

    def write(self, path, text):
        return call("write_file", file_path=str(path), content=text)

    def shell(self, command):
        return call("run_shell_command", command=command, is_background=False)

    def background(self, command):
        return call("run_shell_command", command=command, is_background=True)

    def goal_tool(self, name, **arguments):
        return call("tool_call", name=f"mcp__goalward__goalward_{name}", arguments=arguments)


class Copilot(RealAgent):
    name = "copilot"
    packages = ("@github/copilot@1.0.102",)

    def configure(self, home, url):
        provider = {
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "agent",
        }
        return {**provider, "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}

    def write(self, path, text):
        return call("create", path=str(path), file_text=text)


OPENCODE, CODEX, CLAUDE, QWEN, COPILOT = Opencode(), Codex(), Claude(), Qwen(), Copilot()
