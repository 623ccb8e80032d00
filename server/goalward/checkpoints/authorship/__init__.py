"""Deciding whose each change is, from the labels that `labelling` has put on the steps.

A change in doubt is settled only when it matters. `reruns` runs a check again to see whether it made the
change, and `claims` asks the agent. `own_work` is the one definition of the agent's work. `carried` and
`taken` follow the user's uncommitted work when the agent moves or discards it.
"""
