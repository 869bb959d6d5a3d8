-- The user's own kinds and relations. Journaled. A record holds its word by name, beside the base that it refines.
CREATE TABLE own_words (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    sort TEXT NOT NULL,
    name TEXT NOT NULL,
    base TEXT NOT NULL,
    inverse TEXT,
    symmetric TEXT NOT NULL,
    colour TEXT,
    icon TEXT,
    properties TEXT NOT NULL,
    former_names TEXT NOT NULL,
    former_inverses TEXT NOT NULL
) STRICT;
INSERT INTO sqlite_sequence (name, seq) VALUES ('own_words', (7 << 48) + 6);

ALTER TABLE entities ADD COLUMN own_kind TEXT;
ALTER TABLE edges ADD COLUMN own_relation TEXT;

DROP INDEX edges_natural_key;
CREATE UNIQUE INDEX edges_natural_key ON edges (source_seq, target_seq, relation, namespace, coalesce(own_relation, ''));
