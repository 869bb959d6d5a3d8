"""Links that the graph suggests to its owner, and what the owner decides about them."""
