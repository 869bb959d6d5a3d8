"""Connected agents and their activity."""
