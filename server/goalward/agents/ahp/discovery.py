"""Where an Agent Host listens: at the address in the settings, or where an editor has published one."""

import json
import os
import socket
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from goalward.agents.fields import count, text
from goalward.goal.errors import GoalwardError
from goalward.goal.messages import Message, Remedy
from goalward.processes.tree import identify

SCHEMA = 2
ENTRIES = Path("agent-host", "local-endpoint", "entries")
PRODUCTS = ("Code", "Code - Insiders", "Code - OSS", "VSCodium", "code-server")
LOOPBACK = {"127.0.0.1": "127.0.0.1", "localhost": "localhost", "::1": "::1", "0.0.0.0": "127.0.0.1"}

INSTEAD = Remedy("try_copilot")

Rank = tuple[bool, float]  # a desktop editor's host goes before a standalone one, and then the newest


class HostUnreachableError(GoalwardError):
    """It may be starting, or starting again."""


@dataclass(frozen=True)
class Address:
    path: str = ""  # of a Unix socket or a Windows pipe
    host: str = ""
    port: int = 0
    token: str = field(default="", repr=False)

    def __str__(self) -> str:
        return self.path or f"{self.host}:{self.port}"

    def listens(self) -> bool:
        try:
            if not self.path:
                socket.create_connection((self.host, self.port), 1).close()
            # A Windows pipe is not probed: that would use up an instance of it, and its owner is known to be
            # alive.
            elif sys.platform != "win32":
                with socket.socket(socket.AF_UNIX) as probe:
                    probe.settimeout(1)
                    probe.connect(self.path)
        except OSError:
            return False
        return True


class HostFinder(Struct, frozen=True):
    """`user_data` is the folder of the one editor to look for. Without it, any VS Code will do."""

    setting: str | None = None
    user_data: Path | None = None

    def addresses(self) -> list[Address]:
        """The addresses to try, the likeliest first.

        Blocks briefly. Raises HostUnreachableError if there is none.
        """
        if self.setting:
            return [_read_setting(self.setting)]
        usual = _usual_folders()
        folders = [self.user_data] if self.user_data else usual
        found, faults = _read_entries(folders)
        # The server of a remote window keeps its data apart, but publishes its host where a desktop would.
        if self.user_data and not found and not any(self.user_data.parent == each.parent for each in usual):
            folders = [*folders, *usual]
            found, faults = _read_entries(folders)
            found = [(rank, address) for rank, address in found if not rank[0]]
        if not found:
            raise HostUnreachableError(_none_found(folders, faults))
        return [address for _, address in sorted(found, key=lambda each: each[0], reverse=True)]

    def reachable(self) -> bool:
        try:
            return any(address.listens() for address in self.addresses())
        except HostUnreachableError:
            return False


def _read_setting(setting: str) -> Address:
    place, _, token = setting.partition("?tkn=")
    if place.startswith("unix:"):
        path = os.path.expanduser(place.removeprefix("unix:"))  # noqa: PTH111 (Path would rewrite a pipe's name)
        return Address(path, token=unquote(token))
    parts = urlsplit(place)
    return Address(host=parts.hostname or "", port=parts.port or 0, token=unquote(token))


def _read_entries(folders: Sequence[Path]) -> tuple[list[tuple[Rank, Address]], list[str]]:
    """The usable entries, and what is wrong with each of the rest."""
    found, faults = [], []
    for file in (file for folder in folders for file in (folder / ENTRIES).glob("*.json")):
        try:
            found.append(_read_entry(file))
        except ValueError as fault:
            faults.append(f"{file} {fault}")
    return found, faults


def _read_entry(file: Path) -> tuple[Rank, Address]:
    try:
        entry, written = json.loads(file.read_bytes()), file.stat().st_mtime
    except (OSError, ValueError, RecursionError):
        raise ValueError("is malformed") from None
    if count(entry, "schemaVersion") not in (0, SCHEMA):
        raise ValueError("is in a format that this Goalward does not know")
    token, host = text(entry, "connectionToken"), text(entry, "endpoint", "host")
    kind, path, port = (
        text(entry, "endpoint", "type"),
        text(entry, "endpoint", "path"),
        count(entry, "endpoint", "port"),
    )
    usable = (kind == "socket" and path.isprintable() and path) or (kind == "tcp" and 0 < port < 65536)
    if not (usable and count(entry, "schemaVersion") and count(entry, "pid")):
        raise ValueError("is malformed")
    if kind == "tcp" and host not in LOOPBACK:
        raise ValueError("names another machine")
    if identify(count(entry, "pid")) is None:
        raise ValueError("is stale: its process has ended")
    address = Address(path, token=token) if kind == "socket" else Address("", LOOPBACK[host], port, token)
    return (text(entry, "type") == "editor", written), address


def _usual_folders() -> list[Path]:
    if sys.platform == "win32":
        base = Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")
    elif sys.platform == "darwin":
        base = Path.home() / "Library" / "Application Support"
    else:
        base = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
    portable = [Path(folder, "user-data") for folder in [os.environ.get("VSCODE_PORTABLE")] if folder]
    return [*portable, *(Path(os.environ.get("VSCODE_APPDATA") or base, product) for product in PRODUCTS)]


def _none_found(folders: Sequence[Path], faults: Sequence[str]) -> Message:
    why = f"The entry {faults[0]}." if faults else f"There is no entry in {folders[0] / ENTRIES}."
    return Message.of(
        f"VS Code's Agent Host was not found. {why} Start or restart VS Code on this machine (for a remote "
        "window, 1.151 or later), or give the host's address as agent.host.",
        INSTEAD,
    )
