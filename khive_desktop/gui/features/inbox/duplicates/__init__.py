"""Entities that seem to be one thing."""
