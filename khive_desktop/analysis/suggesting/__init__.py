"""Learns from the links that a graph has which further ones its owner would make."""
