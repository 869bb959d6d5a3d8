"""Puts the records that `formats` read into the store."""
