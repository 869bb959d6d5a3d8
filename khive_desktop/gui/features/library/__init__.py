"""The Library: records as a table, and queries."""
