-- Journaled. The record is held twice, like an edge's ends: as a UUID for callers, and as a seq for the index.
CREATE TABLE attachments (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    record_seq INTEGER NOT NULL,
    record_uuid TEXT NOT NULL,
    substrate TEXT NOT NULL,
    role TEXT NOT NULL,
    content_ref TEXT NOT NULL,
    size_bytes INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    media_type TEXT
) STRICT;
CREATE UNIQUE INDEX attachments_by_role ON attachments (record_seq, role);
CREATE INDEX attachment_images ON changes (seq) WHERE table_name = 'attachments' AND before IS NOT NULL;

-- Outside the journal, which refers to a blob by its content_ref. put_at is the last time that it was put.
CREATE TABLE blobs (
    id INTEGER PRIMARY KEY,
    content_ref TEXT NOT NULL UNIQUE,
    size INTEGER NOT NULL,
    put_at INTEGER NOT NULL
) STRICT;

-- start is the chunk's offset in its blob.
CREATE TABLE blob_chunks (
    blob INTEGER NOT NULL,
    start INTEGER NOT NULL,
    bytes BLOB NOT NULL,
    PRIMARY KEY (blob, start)
) STRICT;
