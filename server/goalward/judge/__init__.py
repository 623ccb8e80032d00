"""Prompts, verdicts and drafts, over a model."""
