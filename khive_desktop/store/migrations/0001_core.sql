-- AUTOINCREMENT is there for sqlite_sequence, which remembers the highest seq ever given out.
CREATE TABLE entities (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    namespace TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    deleted_at INTEGER,
    version INTEGER NOT NULL,
    merged_into TEXT,
    merge_event_id TEXT,
    entity_type TEXT,
    tags TEXT NOT NULL,
    aliases TEXT NOT NULL,
    keys TEXT NOT NULL,
    description TEXT,
    properties TEXT
) STRICT;

CREATE TABLE notes (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    namespace TEXT NOT NULL,
    kind TEXT NOT NULL,
    name TEXT,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    deleted_at INTEGER,
    version INTEGER NOT NULL,
    status TEXT NOT NULL,
    salience REAL,
    decay_factor REAL,
    expires_at INTEGER,
    key TEXT,
    properties TEXT,
    content TEXT NOT NULL
) STRICT;

CREATE TABLE edges (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    namespace TEXT NOT NULL,
    source_seq INTEGER NOT NULL,
    target_seq INTEGER NOT NULL,
    source_id TEXT NOT NULL,
    target_id TEXT NOT NULL,
    relation TEXT NOT NULL,
    weight REAL NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    deleted_at INTEGER,
    target_backend TEXT,
    metadata TEXT
) STRICT;
CREATE UNIQUE INDEX edges_natural_key ON edges (source_seq, target_seq, relation, namespace);
CREATE INDEX edges_by_target ON edges (target_seq);

CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    namespace TEXT NOT NULL,
    verb TEXT NOT NULL,
    actor TEXT NOT NULL,
    kind TEXT NOT NULL,
    substrate TEXT NOT NULL,
    outcome TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    duration_us INTEGER NOT NULL,
    target_id TEXT,
    session_id TEXT,
    aggregate_kind TEXT,
    aggregate_id TEXT,
    payload_schema_version INTEGER NOT NULL,
    payload TEXT NOT NULL
) STRICT;
CREATE INDEX events_by_time ON events (created_at);
CREATE INDEX events_by_aggregate ON events (aggregate_id) WHERE aggregate_id IS NOT NULL;

CREATE TABLE proposals (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    namespace TEXT NOT NULL,
    proposer TEXT NOT NULL,
    title TEXT NOT NULL,
    status TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    expiry INTEGER,
    parent_id TEXT,
    last_decision TEXT,
    review_count INTEGER NOT NULL,
    approve_count INTEGER NOT NULL,
    reject_count INTEGER NOT NULL,
    apply_error TEXT,
    reviewers TEXT NOT NULL,
    description TEXT NOT NULL,
    changeset TEXT NOT NULL
) STRICT;

CREATE TABLE provenance (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    source TEXT NOT NULL,
    key TEXT NOT NULL,
    entity_id TEXT NOT NULL,
    fields TEXT NOT NULL,
    edges TEXT NOT NULL
) STRICT;
CREATE INDEX provenance_by_source ON provenance (source);
CREATE INDEX provenance_by_key ON provenance (key);

CREATE TABLE views (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    updated_at INTEGER NOT NULL
) STRICT;

-- Outside the journal. View 0 is the overview, which has no row in views. The blobs are little-endian arrays.
CREATE TABLE view_states (
    view_seq INTEGER PRIMARY KEY,
    seqs BLOB NOT NULL,
    xy BLOB NOT NULL,
    flags BLOB NOT NULL,
    settings TEXT NOT NULL
) STRICT;

-- Outside the journal: what the window remembers of this store, such as the open view.
CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT;

CREATE TABLE steps (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    at INTEGER NOT NULL,
    actor TEXT NOT NULL,
    origin TEXT NOT NULL,
    kind TEXT NOT NULL,
    target INTEGER,
    undone INTEGER NOT NULL
) STRICT;
CREATE INDEX steps_in_force ON steps (origin, kind, undone, id);

-- An insert has no images and covers seq to last_seq; a delete has no image after.
CREATE TABLE changes (
    id INTEGER PRIMARY KEY,
    step INTEGER NOT NULL,
    table_name TEXT NOT NULL,
    seq INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    before TEXT,
    after TEXT
) STRICT;
CREATE INDEX changes_by_step ON changes (step);
CREATE INDEX changes_by_row ON changes (seq) WHERE before IS NOT NULL;
CREATE INDEX changes_inserts ON changes (table_name, last_seq, seq) WHERE before IS NULL;

-- The rest is derived from live rows, in the transaction that changes them.
CREATE TABLE entity_keys (
    namespace TEXT NOT NULL,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (namespace, kind, key)
) STRICT, WITHOUT ROWID;

CREATE TABLE entity_names (
    seq INTEGER NOT NULL,
    folded TEXT NOT NULL,
    PRIMARY KEY (seq, folded)
) STRICT, WITHOUT ROWID;
CREATE INDEX entity_names_by_name ON entity_names (folded);

-- secure-delete must be on from the start, or erased words would linger in the index.
CREATE VIRTUAL TABLE entities_text USING fts5(name, body, tokenize = 'porter unicode61');
INSERT INTO entities_text (entities_text, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE notes_text USING fts5(name, body, tokenize = 'porter unicode61');
INSERT INTO notes_text (notes_text, rank) VALUES ('secure-delete', 1);
-- Outside the journal: how each file of a folder looked when it was last read. It only saves reading it again.
CREATE TABLE folder_files (
    source TEXT NOT NULL,
    path TEXT NOT NULL,
    stamp TEXT NOT NULL,
    digest TEXT NOT NULL,
    problems TEXT NOT NULL,
    PRIMARY KEY (source, path)
) STRICT, WITHOUT ROWID;

CREATE INDEX pages_by_entity ON provenance (entity_id) WHERE source GLOB 'page *';
CREATE INDEX entities_by_survivor ON entities (merged_into) WHERE merged_into IS NOT NULL;

-- These hold all that a comparison with the disk, or the look-up of a link, needs of the pages that it passes over.
CREATE INDEX pages_by_path ON provenance (source, key, fields ->> 'digest', fields ->> 'gone', fields ->> 'names')
WHERE source GLOB 'page *';
CREATE INDEX pages_with_assumptions ON provenance (seq) WHERE source GLOB 'page *' AND fields ->> 'assumed' NOTNULL;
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
