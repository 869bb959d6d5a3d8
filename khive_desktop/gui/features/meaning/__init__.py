"""Search by meaning in the window."""
