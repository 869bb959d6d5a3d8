"""The core pack: entities, notes and edges, their curation, and proposals."""
