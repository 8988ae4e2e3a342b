"""The grammar: text in, text out, no I/O."""
