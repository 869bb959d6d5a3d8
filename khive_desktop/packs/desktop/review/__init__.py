"""Deciding on proposals: what to beware of in each, and the verbs for many at once."""
