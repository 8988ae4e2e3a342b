"""Reads shell lines, error output and the form of sentences. It works on text only."""
