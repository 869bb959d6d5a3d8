"""Validation of a store or of NDJSON files, and the fixes for what it finds."""
