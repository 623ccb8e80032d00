"""The goal tools, as an MCP server on stdio for ACP agents. Run it as `python -m goalward.tools`."""
