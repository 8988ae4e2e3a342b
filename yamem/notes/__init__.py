"""Notes in an open memory: reading them, and the transaction that changes them."""
