"""Tools for agents, in Python and over MCP."""
