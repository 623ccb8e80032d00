"""The first snapshot, which also freezes the ignore rules."""

import os
import stat
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor

from goalward.workspace.checkpoints.entry import Entry
from goalward.workspace.checkpoints.lender import Lender, names_by_folder
from goalward.workspace.checkpoints.objects import Objects
from goalward.workspace.checkpoints.snapshot import Scan, Snapshot
from goalward.workspace.repository import Repository
from goalward.workspace.scope import Scope


def take_baseline(scope: Scope, objects: Objects) -> Snapshot:
    """`scope` is learning, and has its `frozen` filled in."""
    scan = Scan(scope, {})
    lenders: dict[str, Lender] = {}
    with ThreadPoolExecutor(max_workers=4) as pool:

        def meet_repository(prefix: str) -> None:
            if prefix and prefix not in scope.frozen.repositories:
                return
            if repository := Repository.around(scope.folder / prefix):
                lenders[prefix] = Lender(repository, scope.folder / prefix, objects, pool)
                for folder, names in names_by_folder(prefix, lenders[prefix].oids).items():
                    scope.frozen.tracked[folder] = "/".join(names)

        visits = list(scan.visits(meet_repository))
    oids: dict[str, str] = {}
    sizes: dict[str, int] = {}
    for prefix, lender in lenders.items():
        lent, lent_sizes = lender.loans()
        oids |= _prefixed(prefix, lent)
        sizes |= lent_sizes

    def lend(path: str, status: os.stat_result) -> Entry | None:
        oid = oids.get(path, "")
        exact = sizes.get(oid) == status.st_size and stat.S_ISREG(status.st_mode)
        return Entry(status.st_mode, oid, status.st_size) if exact else None

    with objects.writing() as keep:
        return {visit.prefix: scan.listing(visit, keep, lend) for visit in visits}


def _prefixed(prefix: str, oids: Mapping[str, str]) -> Mapping[str, str]:
    return {prefix + path: oid for path, oid in oids.items()} if prefix else oids
