"""The record of a plan's run."""
