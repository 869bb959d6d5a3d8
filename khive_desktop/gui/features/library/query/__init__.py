"""The Library's queries."""
