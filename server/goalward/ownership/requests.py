"""A pause or a stop for a folder that another process owns. It is a file, so a busy owner cannot delay it."""

from collections.abc import Iterator

from goalward.ownership.locks import FolderLock

NAMES = ("pause", "stop")


def store_request(lock: FolderLock, name: str) -> None:
    lock.file_for(name).touch()


def stored_requests(lock: FolderLock) -> list[str]:
    return [name for name in NAMES if lock.file_for(name).exists()]


def take_requests(lock: FolderLock) -> Iterator[str]:
    """Each is removed only after the caller has dealt with it."""
    for name in stored_requests(lock):
        yield name
        lock.file_for(name).unlink(missing_ok=True)


def drop_requests(lock: FolderLock) -> None:
    for name in NAMES:
        lock.file_for(name).unlink(missing_ok=True)
