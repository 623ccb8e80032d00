"""The two parts of the ACP library that Goalward uses, without the rest of it.

The package's `__init__` builds a pydantic model for every message of the protocol, which takes about seven
times as long as importing the connection. Goalward reads the messages as plain JSON, so the package is
registered without being run.
"""

import sys
from importlib.util import find_spec, module_from_spec

if "acp" not in sys.modules and (_spec := find_spec("acp")):
    sys.modules["acp"] = module_from_spec(_spec)

from acp.connection import Connection
from acp.exceptions import RequestError

__all__ = ["Connection", "RequestError"]
