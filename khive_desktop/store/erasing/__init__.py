"""Erases records for good. The steps around an erased record can still be undone without it."""
