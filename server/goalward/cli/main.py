"""The `goalward` program. An editor's `serve` goes straight to the server, without the option parser."""

import atexit
import gc
import io
import os
import sys


def main() -> None:
    # Imports and snapshots make many long-lived objects, which the garbage collector would otherwise walk
    # again and again.
    gc.set_threshold(10_000)
    if sys.argv[1:] in (["serve"], ["serve", "--stdio"]):
        from goalward.lsp.server import serve

        sys.exit(serve())
    if sys.argv[1:2] == ["status"]:  # prompts and status bars run it often, and it is over in a moment
        gc.disable()
    atexit.register(gc.freeze)  # or Python would walk every object once more on its way out
    if sys.platform == "win32" and "PYTHONIOENCODING" not in os.environ:
        for stream in (sys.stdout, sys.stderr):  # a pipe or a file would get the system's old code page
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8")
    from goalward.cli.shell import shell

    shell(prog_name="goalward")
