"""One reader or writer per file format: records and problems out, no database."""
