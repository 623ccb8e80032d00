"""Putting the plugin in place, taking it away, and seeing whether its hooks fire."""

import contextlib
import json
import secrets
import shlex
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from goalward.agents.hooks.plugin.client import Client
from goalward.agents.hooks.plugin.programs import run
from goalward.config.home import Home
from goalward.goal.errors import GoalwardError

FILES = Path(__file__).with_name("files")
PLACEHOLDER = "GOALWARD_HOOK"
TEST = "test-hooks-"  # with a random ending, the command that `hooks_fire` gives
COMMAND_SECONDS = 120

_MARKETPLACE = ("plugin", "marketplace")
_START_HOOK = "from goalward.agents.hooks.plugin.hook import main; main()"


def plugin_folder(state: Path, client: Client) -> Path:
    return state / "plugins" / client.name


async def install(home: Home, client: Client) -> str:
    program, folder, wanted = _program(client), plugin_folder(home.state, client), plugin_files(home, client)
    home.state.mkdir(parents=True, exist_ok=True, mode=0o700)
    # Codex trusts the plugin's exact content, so one that is right is not touched.
    if wanted != _read(folder):
        await _take_away(program, home, client)
        for name, content in wanted.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content, encoding="utf-8")
    await _run(program, (*_MARKETPLACE, "add", str(folder)))
    await _run(program, client.installing)
    return (
        f"Goalward's plugin is installed in {client.title}.\n{client.after_install}\n"
        f"Then type `{client.command} TEXT` there to set a goal. `goalward doctor` tests the hooks."
    )


async def remove(home: Home, client: Client) -> str:
    program = _program(client)
    await _take_away(program, home, client)
    if client.installing[-1] in await _run(program, ("plugin", "list", "--json")):
        raise GoalwardError(f"The plugin is still there. Run `{client.name} {' '.join(client.removing)}`.")
    return f"Goalward's plugin is removed from {client.title}. Your goals are kept."


async def hooks_fire(client: Client) -> bool:
    """The client is given a command that its hook answers, so its model is called only if none does."""
    command = TEST + secrets.token_hex(8)
    with tempfile.TemporaryDirectory(prefix="goalward-doctor-", ignore_cleanup_errors=True) as empty:
        with contextlib.suppress(OSError, GoalwardError):
            arguments = [_program(client), *client.one_prompt]
            await run(arguments, Path(empty), COMMAND_SECONDS, f"{client.command} {command}")
        return (Path(empty) / command).exists()


def plugin_files(home: Home, client: Client) -> dict[str, str]:
    """Only the path of this Python and of Goalward's folders go in, so an upgrade changes nothing."""
    places = (Path(sys.executable), home.config_file, home.state)
    python, *folders = (place.as_posix() for place in places)
    # -P: a workspace file must not be able to pose as one of our modules.
    hook = json.dumps(shlex.join([python, "-P", "-c", _START_HOOK, client.name, *folders]))[1:-1]
    return {name: content.replace(PLACEHOLDER, hook) for name, content in _read(FILES).items()}


def _read(folder: Path) -> dict[str, str]:
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_text("utf-8", "replace") for file in files}


async def _take_away(program: str, home: Home, client: Client) -> None:
    for arguments in (client.removing, (*_MARKETPLACE, "remove", "goalward")):
        with contextlib.suppress(GoalwardError):  # it may not be there
            await _run(program, arguments)
    shutil.rmtree(plugin_folder(home.state, client), ignore_errors=True)


async def _run(program: str, arguments: Sequence[str]) -> str:
    shown = shlex.join([Path(program).name, *arguments])
    try:
        ran = await run([program, *arguments], Path.home(), COMMAND_SECONDS)
    except OSError as error:
        raise GoalwardError(f"`{shown}` could not be run: {str(error) or 'it took too long'}.") from None
    if ran.code:
        raise GoalwardError(f"`{shown}` failed: {ran.last_words}")
    return ran.output


def _program(client: Client) -> str:
    if program := shutil.which(client.name):
        return program
    raise GoalwardError(
        f"`{client.name}` is not on PATH. Install {client.title}'s command-line program first."
    )
