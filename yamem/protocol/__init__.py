"""Wake, recall, sleep, and the other things that a session asks of the memory."""
