"""Stored state as text."""
