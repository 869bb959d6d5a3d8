"""Assembles a store and packs into a running registry."""
