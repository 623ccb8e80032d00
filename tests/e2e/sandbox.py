"""Keeps third-party programs away from the network and from the user's own files and keys. Linux only."""

import ctypes
import fcntl
import os
import socket
import struct
import sys
from pathlib import Path

CLONE_NEWUSER = 0x10000000
CLONE_NEWNET = 0x40000000
SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def leave_the_network():
    """Move this process, and all that it starts from now on, to a network that has only loopback.

    Call it before any thread is started.
    """
    user, group = os.geteuid(), os.getegid()
    flags = CLONE_NEWNET | (CLONE_NEWUSER if user else 0)
    if ctypes.CDLL(None, use_errno=True).unshare(flags):
        raise OSError(ctypes.get_errno(), "could not create a network namespace")
    if user:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def clean_env(home, *programs):
    """An environment with a scratch `home` and nothing of the user's.

    PATH holds the `programs` folders, this Python's (so `goalward` and `pytest` too), and the system's.
    """
    home = Path(home)
    folders = {
        "XDG_CONFIG_HOME": home / ".config",
        "XDG_CACHE_HOME": home / ".cache",
        "XDG_DATA_HOME": home / ".local" / "share",
        "XDG_STATE_HOME": home / ".local" / "state",
        "TMPDIR": home / "tmp",
    }
    for folder in folders.values():
        folder.mkdir(parents=True, exist_ok=True)
    path = [*programs, Path(sys.executable).parent, "/usr/bin", "/bin"]
    return {
        **{name: str(folder) for name, folder in folders.items()},
        "HOME": str(home),
        "PATH": os.pathsep.join(str(folder) for folder in path),
        "SHELL": "/bin/bash",
        "LANG": "C.UTF-8",
        "TERM": "xterm-256color",
        "DO_NOT_TRACK": "1",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",  # the sample projects need none of this suite's
    }
