"""Centrality, components and communities, for the command line."""
