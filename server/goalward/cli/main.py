"""The `goalward` program. An editor's `serve` goes straight to the server, without the option parser."""

import sys


def main() -> None:
    if sys.argv[1:] in (["serve"], ["serve", "--stdio"]):
        from goalward.lsp.server import serve

        sys.exit(serve())
    from goalward.cli.shell import shell

    shell(prog_name="goalward")
