"""`import --history`: the logs that agents keep of their sessions, with one reader for each host."""
