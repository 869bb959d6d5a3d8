"""A graph as NDJSON files in a git repository: status, sync and remotes."""
