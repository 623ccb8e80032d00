"""Agents that Goalward does not start, and drives through their hooks.

This package holds what they share. Each of its packages is a dialect, and nothing here imports one.
"""
