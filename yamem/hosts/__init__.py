"""Agents that run yamem: installing it for them, their hooks, and MCP."""
