"""The catalogue with its schema and backups, the cache, and loading snapshots from both."""
