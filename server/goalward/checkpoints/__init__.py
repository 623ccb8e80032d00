"""A goal's ledger: snapshots of its folder, who made each change, diffs, and rollback.

`view` reads a ledger and `ledger` writes one. From the bottom up, the folders are `contents`, `disk`,
`records`, `git`, `labelling`, `restoring`, `authorship` and `commits`.
"""
