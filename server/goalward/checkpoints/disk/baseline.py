"""The first snapshot, which also freezes the ignore rules."""

import gc
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from goalward.checkpoints.contents.objects import Objects
from goalward.checkpoints.disk.index_seed import IndexSeed
from goalward.checkpoints.disk.listing import Snapshot
from goalward.checkpoints.disk.scan import Scan
from goalward.workspace.git.repository import Repository
from goalward.workspace.scope import Scope


@contextmanager
def _collector_paused() -> Iterator[None]:
    """The scan makes several objects for each file, and none is in a cycle."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


@_collector_paused()
def take_baseline(scope: Scope, objects: Objects) -> Snapshot:
    """`scope` must be in learning mode. Its `frozen` rules are filled in during the scan."""
    scan = Scan(scope, {})
    seeds: list[IndexSeed] = []
    with ThreadPoolExecutor(max_workers=4) as pool:

        def meet_repository(prefix: str) -> None:
            if prefix and prefix not in scope.frozen.repositories:
                return
            if repository := Repository.around(scope.folder / prefix):
                seeds.append(IndexSeed(repository, scope.folder, prefix, objects, pool))
                scope.frozen.tracked |= {
                    folder: "/".join(names) for folder, names in seeds[-1].tracked.items()
                }

        visits = list(scan.visits(meet_repository))
    seeded: dict[str, dict[str, str]] = {}
    sizes: dict[str, int] = {}
    for seed in seeds:
        sizes |= seed.finish()
        seeded |= seed.tracked
    with objects.writing() as keep:
        return {
            visit.prefix: scan.listing(visit, keep, seeded.get(visit.prefix, {}), sizes) for visit in visits
        }
