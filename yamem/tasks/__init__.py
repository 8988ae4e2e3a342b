"""Tasks: their order, steps and repeats, and the two ways in which they are stored."""
