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

-- Recall tells a memory from the other notes that match its words without fetching their rows.
CREATE INDEX live_memories ON notes (seq, namespace) WHERE kind = 'memory' AND deleted_at ISNULL;
CREATE INDEX memories_by_key ON notes (namespace, key) WHERE kind = 'memory' AND key NOTNULL;

-- A stream's entries, in order. It is not unique, because store/streams.py refuses a clash in a person's words.
CREATE INDEX stream_entries ON notes (namespace, key) WHERE key GLOB 'khive:stream *';

-- Each embedding engine has vectors and a queue of its own. The default engine's name here is ''.
CREATE TABLE engines (engine TEXT PRIMARY KEY, fingerprint TEXT NOT NULL) STRICT;
INSERT INTO engines SELECT '', fingerprint FROM embedding_model;
DROP TABLE embedding_model;

ALTER TABLE vectors ADD COLUMN engine TEXT NOT NULL DEFAULT '';
ALTER TABLE vector_indexes ADD COLUMN engine TEXT NOT NULL DEFAULT '';
DROP INDEX vectors_by_record;
CREATE INDEX vectors_by_record ON vectors (seq, engine);

CREATE TABLE to_embed (place INTEGER PRIMARY KEY, seq INTEGER NOT NULL, engine TEXT NOT NULL, UNIQUE (seq, engine)) STRICT;
CREATE INDEX to_embed_by_engine ON to_embed (engine);
INSERT INTO to_embed SELECT place, seq, '' FROM unembedded;
DROP TABLE unembedded;

-- A record that only one engine is to embed.
CREATE TABLE chosen_engines (seq INTEGER PRIMARY KEY, engine TEXT NOT NULL) STRICT;
