"""An offline, encrypted workbench for one person's knowledge graph."""
