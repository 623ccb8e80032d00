"""Whose change is whose, given the labels that `labelling` has put on the steps.

What is in doubt is settled only when it matters: by `reruns` for a check's changes, and by `claims` for a
command's. `own_work` is the one definition of the agent's work. `carried` and `taken` follow the user's.
"""
