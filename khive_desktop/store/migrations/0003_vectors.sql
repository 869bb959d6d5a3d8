-- All of this is outside the journal. A live entity or note either has its current vectors or is in unembedded,
-- once the store has a model.
CREATE TABLE embedding_model (only_row INTEGER PRIMARY KEY CHECK (only_row = 1), fingerprint TEXT NOT NULL) STRICT;

CREATE TABLE unembedded (place INTEGER PRIMARY KEY, seq INTEGER NOT NULL UNIQUE) STRICT;

-- One row a passage. An id is never reused, so an index can tell which rows are newer than itself.
-- digest is of the record's whole text, and vector is a unit vector in little-endian half floats.
CREATE TABLE vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    seq INTEGER NOT NULL,
    start INTEGER NOT NULL,
    digest BLOB NOT NULL,
    vector BLOB NOT NULL
) STRICT;
CREATE INDEX vectors_by_record ON vectors (seq);

-- The links of hnswlib's graph. Its vectors are only in the table above, so that erasing them there is enough.
CREATE TABLE vector_indexes (
    consumer TEXT PRIMARY KEY,
    fingerprint TEXT NOT NULL,
    checksum BLOB NOT NULL,
    graph BLOB NOT NULL
) STRICT;

-- A note's embedding_content. It lapses when the content no longer has this digest.
CREATE TABLE embedded_prefixes (seq INTEGER PRIMARY KEY, length INTEGER NOT NULL, digest BLOB NOT NULL) STRICT;
