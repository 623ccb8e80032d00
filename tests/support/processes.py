"""Processes that a test looks at or kills. Any of them may exit between being listed and being asked."""

from contextlib import suppress

import psutil

from goalward.processes.tree import marked
from tests.support.waiting import until


def running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


def come_to_rest(pid):
    """Until it waits for something, or has ended.

    Before that, it may be loading a program, and show no environment, or be within a shell's redirection.
    """

    def busy():
        with suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)
        return False

    until(lambda: not busy(), f"process {pid} to come to rest")


def kill(*processes):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(process.pid).kill()


def with_argument(word, processes):
    """Their pids, less any child of theirs, which has its parent's arguments until its own program starts."""
    parents = {}
    for each in processes:
        with suppress(psutil.NoSuchProcess):
            if word in (process := psutil.Process(each.pid)).cmdline():
                parents[each.pid] = process.ppid()
    return [pid for pid, parent in parents.items() if parent not in parents]


def with_marker(name, start):
    """The live processes in whose environment that variable begins so."""
    found = psutil.process_iter(["environ"])
    return [each for each in found if (each.info["environ"] or {}).get(name, "").startswith(start)]


def detached_owners(project):
    return with_argument("goalward.app.detached_owner", marked(str(project.root), "OWNERS_OF"))
