"""Facts, the diary, tasks, focus and freshness."""
