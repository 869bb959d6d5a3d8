"""Bibliographies: one model of a reference and of a name, and the readers and writers that share it."""
