"""GQL and SPARQL: text is parsed into one `Query`, which is checked against the vocabulary to give a `Pattern`."""
