"""Finds the entities that the ends of imported edges name."""
