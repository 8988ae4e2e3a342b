"""The disk: where a memory is, its settings, and the one way to write to it."""
