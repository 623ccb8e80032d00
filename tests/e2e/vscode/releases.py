"""Installs code-server from npm, with what its Agent Host needs to run each harness."""

import json
import os
import shutil
import tarfile
from pathlib import Path

from tests.e2e import toolchain

CURRENT, OLDER = "4.151.0", "4.139.1"
NATIVE_MODULES = ("@vscode/spdlog", "@vscode/native-watchdog", "@vscode/sqlite3")
UNOPTIMISED = {"CFLAGS": "-O0", "CXXFLAGS": "-O0"}  # SQLite then builds in a minute
STAND_IN = Path(__file__).with_name("copilot_sdk_stand_in.mjs")
# Where npm lacks what a release asks for: the nearest that it has, or None to do without.
SUBSTITUTES = {
    CURRENT: {
        "@microsoft/copilot-sdk": None,
        "@github/copilot-sdk": "1.0.34",
        "@vscode/diff": None,
        "@vscode/proxy-agent": "0.46.0",
    }
}
# These bring the Claude Agent SDK and Codex, which the host would otherwise download.
HARNESSES = ("@agentclientprotocol/claude-agent-acp@0.117.1", "@agentclientprotocol/codex-acp@2.14.1")


def code_server(version):
    """The folder of its package."""
    substitutes = SUBSTITUTES.get(version, {})

    def build(folder):
        node = toolchain.node24()
        npm = node / "bin" / "npm"
        env = {"PATH": f"{node / 'bin'}{os.pathsep}{os.environ['PATH']}"}
        folder.mkdir()
        toolchain.run(npm, "pack", f"code-server@{version}", cwd=folder, env=env)
        (archive,) = folder.glob("*.tgz")
        with tarfile.open(archive) as packed:
            packed.extractall(folder, filter="data")
        archive.unlink()
        vscode = folder / "package" / "lib" / "vscode"
        _substitute(vscode / "package.json", substitutes)
        flags = ("--omit=dev", "--ignore-scripts", "--legacy-peer-deps", "--no-audit")
        for place in (folder / "package", vscode):
            toolchain.run(npm, "install", *flags, cwd=place, env=env)
        headers = {**env, "CPATH": str(node / "include"), "npm_config_nodedir": str(node)}
        toolchain.run(npm, "rebuild", *NATIVE_MODULES, cwd=vscode, env=headers | UNOPTIMISED)
        if "@microsoft/copilot-sdk" in substitutes:
            _put_stand_in(vscode / "node_modules")

    recipe = json.dumps([NATIVE_MODULES, substitutes, STAND_IN.read_text() if substitutes else ""])
    return toolchain.once(f"code-server-{version}", recipe, build) / "package"


def harnesses():
    """The environment that gives the host its Claude and Codex harnesses."""
    folder = str(toolchain.npm("host-harnesses", *HARNESSES))
    roots = ("VSCODE_AGENT_HOST_CLAUDE_SDK_ROOT", "VSCODE_AGENT_HOST_CODEX_SDK_ROOT")
    return {**dict.fromkeys(roots, folder), "VSCODE_AGENT_HOST_CODEX_AGENT_ENABLED": "1"}


def _substitute(manifest, substitutes):
    package = json.loads(manifest.read_text())
    wanted = package["dependencies"] | substitutes
    package["dependencies"] = {name: version for name, version in wanted.items() if version}
    manifest.write_text(json.dumps(package))


def _put_stand_in(modules):
    sdk = modules / "@microsoft" / "copilot-sdk"
    sdk.mkdir()
    shutil.copy(STAND_IN, sdk / "index.mjs")
    (sdk / "package.json").write_text('{"exports": "./index.mjs"}')
    for runtime in (modules / "@github").glob("copilot-sdk-*"):
        sdk.with_name(runtime.name).symlink_to(runtime)
