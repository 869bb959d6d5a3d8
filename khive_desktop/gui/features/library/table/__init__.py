"""The Library's table of entities, edges and notes."""
