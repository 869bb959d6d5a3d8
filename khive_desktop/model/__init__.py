"""Plain values and pure functions: records, the ontology and errors."""
