"""Terms, the disposable index, ranking, and packing into a budget."""
