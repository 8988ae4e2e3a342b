"""Commands: parse the arguments, call `Memory`, print."""
