"""The models that can judge."""
