"""Bringing in the memories of other tools."""
