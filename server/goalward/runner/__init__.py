"""Runs one goal: performs what the rules decide."""
