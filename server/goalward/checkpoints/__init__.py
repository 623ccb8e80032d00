"""The parts of the ledger: snapshots, whose change is whose, diffs and restores."""
