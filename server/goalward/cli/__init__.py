"""The way in for shells."""
