"""Takes back a table or graph that this store exported: a row with a stored record's UUID edits that record."""
