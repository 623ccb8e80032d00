"""The folders in which Linux has reported nothing since they were last scanned.

An event can be missed, as with a write through a hard link, so a full scan always follows. What is overlooked
before a turn is found after it, and counts as the agent's. What is overlooked after the checks is found
before the goal is done, and its time shows that they wrote it.
"""

import sys
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from goalward.checkpoints.disk.listing import split_path

# Elsewhere, as on a network drive, another machine can write with no event here.
_LOCAL = frozenset({"btrfs", "ext2", "ext3", "ext4", "f2fs", "overlay", "tmpfs", "xfs", "zfs"})
_SHARE_OF_WATCHES = 4  # Use only a quarter of the user's inotify watches, since the editor needs them too.


class QuietFolders:
    """Folders are named by their prefix. One that cannot be watched is never quiet."""

    def __init__(self, folder: Path) -> None:
        from inotify_simple import INotify, flags, masks

        self._folder = folder
        self._room = int(Path("/proc/sys/fs/inotify/max_user_watches").read_text()) // _SHARE_OF_WATCHES
        self._devices = _local_devices()
        self._mask = (masks.ALL_EVENTS & ~(flags.ACCESS | flags.OPEN | flags.CLOSE_NOWRITE)) | flags.ONLYDIR
        self._inode = 0
        self._quiet: dict[str, int] = {}  # with their watches
        self._scanning: dict[str, int] = {}
        self._events = INotify()

    @classmethod
    def of(cls, folder: Path) -> "QuietFolders | None":
        with suppress(OSError):  # the user's inotify instances are used up
            return cls(folder) if sys.platform == "linux" else None
        return None

    def before_scan(self) -> Collection[str]:
        if self._scanning:  # the last scan failed, so some watches have no recorded folder
            self.forget()
        events = self._events.read(timeout=0)
        inode = self._folder.stat().st_ino if self._folder.exists() else 0
        if inode != self._inode or any(event.wd < 0 for event in events):  # the queue has overflowed
            self.forget()
        self._inode = inode
        if events:
            stirred = {event.wd for event in events}
            # When a folder is moved, its subfolders move too, but get no event.
            own = {event.wd for event in events if not event.name}
            moved = tuple(prefix for prefix, watch in self._quiet.items() if watch in own)
            self._quiet = {
                prefix: watch
                for prefix, watch in self._quiet.items()
                if watch not in stirred and not prefix.startswith(moved)
            }
        return self._quiet

    def entering(self, prefix: str) -> None:
        """Call it before the folder is listed, so that no change falls between the two."""
        if prefix in self._quiet or len(self._quiet) + len(self._scanning) >= self._room:
            return
        parent = split_path(prefix[:-1])[0]
        if not prefix or parent in self._quiet or parent in self._scanning:
            with suppress(OSError):
                if (path := self._folder / prefix).stat().st_dev in self._devices:
                    self._scanning[prefix] = self._events.add_watch(path, self._mask)

    def after_scan(self) -> None:
        self._quiet |= self._scanning
        self._scanning = {}

    def fileno(self) -> int:
        """It is readable while events wait for a scan."""
        return int(self._events.fileno())

    def forget(self) -> None:
        self._quiet, self._scanning = {}, {}

    def close(self) -> None:
        self._events.close()


def _local_devices() -> set[int]:
    import psutil

    devices = set()
    for mount in psutil.disk_partitions(all=True):
        if mount.fstype in _LOCAL:
            with suppress(OSError):
                devices.add(Path(mount.mountpoint).stat().st_dev)
    return devices
