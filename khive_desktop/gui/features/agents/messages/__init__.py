"""What agents and scripts have written to each other: messages and streams."""
