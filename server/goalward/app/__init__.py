"""The only place that wires Goalward's parts together. Every way in goes through `App`."""

from goalward.app.app import App, Observer

__all__ = ["App", "Observer"]
