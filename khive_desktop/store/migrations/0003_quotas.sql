-- Outside the journal: the proposals and marks that untrusted agents have made, each by the seq of its row.
CREATE TABLE charges (
    seq INTEGER PRIMARY KEY,
    what TEXT NOT NULL,
    agent TEXT NOT NULL,
    at INTEGER NOT NULL,
    bytes INTEGER NOT NULL
) STRICT;

-- Tells what unshared memories take up without fetching their rows. See store/quotas.py.
CREATE INDEX unshared_sizes
ON notes (namespace, length(CAST(content || coalesce(properties, '') || coalesce(key, '') AS BLOB)))
WHERE namespace GLOB 'unshared-*' AND deleted_at ISNULL;
