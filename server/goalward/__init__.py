"""Goalward keeps a coding agent working until its goal is proven met.

The public interface is the command line and the language server. Every Python module is private.
"""

__version__ = "0.1.0"
