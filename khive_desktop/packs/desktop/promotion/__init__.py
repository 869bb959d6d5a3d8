"""Turns the tags and labels that stand for kinds and relations into own words."""
