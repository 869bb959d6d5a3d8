-- Journaled. Their seqs lie in bands of provenance's code: see model/substrate.py.
-- Their names are long, since a pack may have made a table called `profiles` or `feedback`.
CREATE TABLE page_folders (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    path TEXT NOT NULL,
    namespace TEXT NOT NULL,
    status TEXT NOT NULL,
    ignore TEXT NOT NULL,
    kinds TEXT NOT NULL
) STRICT;

CREATE TABLE duplicate_verdicts (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL,
    entity_id TEXT NOT NULL,
    side INTEGER NOT NULL
) STRICT;

CREATE TABLE recall_profiles (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    description TEXT NOT NULL,
    consumer_kind TEXT NOT NULL,
    lifecycle TEXT NOT NULL,
    created_at INTEGER NOT NULL,
    resets INTEGER NOT NULL
) STRICT;

CREATE TABLE recall_bindings (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    profile_id TEXT NOT NULL,
    actor TEXT NOT NULL,
    namespace TEXT NOT NULL,
    consumer_kind TEXT NOT NULL,
    priority INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) STRICT;

CREATE TABLE recall_feedback (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    profile_id TEXT NOT NULL,
    resets INTEGER NOT NULL,
    signal TEXT NOT NULL,
    target_id TEXT NOT NULL,
    agent TEXT
) STRICT;
CREATE INDEX recall_feedback_by_profile ON recall_feedback (profile_id, resets, agent, signal);
CREATE INDEX recall_feedback_by_target ON recall_feedback (target_id);

-- Earlier formats kept all of these as rows of provenance. A row moves by adding its band to its seq.
CREATE TEMP TABLE bands AS
SELECT column1 AS name, column2 << 48 AS band, column3 AS sources FROM (VALUES
    ('page_folders', 1, 'pages folder'), ('duplicate_verdicts', 2, 'not duplicates'),
    ('recall_profiles', 3, 'brain profile'), ('recall_bindings', 4, 'brain binding'), ('recall_feedback', 5, 'brain feedback *')
);
INSERT INTO sqlite_sequence (name, seq)
SELECT bands.name, band + coalesce(seq, 6) FROM bands LEFT JOIN sqlite_sequence ON sqlite_sequence.name = 'provenance';

-- The rows that move, with those that only the journal still holds.
CREATE TEMP TABLE moved (seq INTEGER PRIMARY KEY, name TEXT, band INTEGER, source TEXT, key TEXT, entity_id TEXT);
INSERT OR IGNORE INTO moved
SELECT seq, name, band, source, key, entity_id FROM (
    SELECT seq, source, key, entity_id FROM provenance
    UNION ALL SELECT seq, before ->> 'source', before ->> 'key', before ->> 'entity_id' FROM changes
    WHERE table_name = 'provenance' AND before NOTNULL AND after ISNULL
) CROSS JOIN bands ON source GLOB sources;

-- Each version of them, in its new shape. Change 0 stands for the row as it is now.
-- An imported profile or binding could hold anything, and must not keep the store from opening.
CREATE TEMP TABLE images (change INTEGER, side TEXT, name TEXT, image TEXT);
INSERT INTO images
WITH versions (change, side, seq, fields) AS (
    SELECT 0, '', seq, fields FROM moved CROSS JOIN provenance USING (seq)
    UNION ALL SELECT id, 'before', seq, before -> 'fields' FROM moved CROSS JOIN changes USING (seq) WHERE before NOTNULL
    UNION ALL SELECT id, 'after', seq, after -> 'fields' FROM moved CROSS JOIN changes USING (seq)
    WHERE before NOTNULL AND after NOTNULL
), worded AS (
    SELECT *, '[' || replace(json_quote(source), ' ', '","') || ']' AS words FROM versions JOIN moved USING (seq)
)
SELECT change, side, name, json_set(CASE name
    WHEN 'page_folders' THEN json_object(
        'id', fields ->> 'id', 'path', fields ->> 'path', 'namespace', fields ->> 'namespace',
        'status', fields ->> 'status', 'ignore', fields -> 'ignore', 'kinds', fields -> 'kinds')
    WHEN 'duplicate_verdicts' THEN json_object('key', key, 'entity_id', entity_id, 'side', CAST(fields ->> 'side' AS INTEGER))
    WHEN 'recall_profiles' THEN json_object(
        'id', key,
        'description', '' || coalesce(fields ->> 'description', ''),
        'consumer_kind', '' || coalesce(fields ->> 'consumer_kind', 'recall'),
        'lifecycle', iif(fields ->> 'lifecycle' IN ('active', 'inactive'), fields ->> 'lifecycle', 'archived'),
        'created_at', CAST(coalesce(fields ->> 'created_at', 0) AS INTEGER),
        'resets', CAST(coalesce(fields ->> 'resets', 0) AS INTEGER))
    WHEN 'recall_bindings' THEN json_object(
        'profile_id', '' || coalesce(fields ->> 'profile_id', ''),
        'actor', '' || coalesce(fields ->> 'actor', ''),
        'namespace', '' || coalesce(fields ->> 'namespace', ''),
        'consumer_kind', '' || coalesce(fields ->> 'consumer_kind', ''),
        'priority', CAST(coalesce(fields ->> 'priority', 0) AS INTEGER),
        'created_at', CAST(coalesce(fields ->> 'created_at', 0) AS INTEGER))
    ELSE json_object(
        'profile_id', words ->> 2, 'resets', CAST(coalesce(words ->> 3, 0) AS INTEGER),
        'signal', coalesce(words ->> 4, ''), 'target_id', key, 'agent', NULL)
END, '$.seq', seq + band) FROM worded;
CREATE INDEX temp.images_by_change ON images (change, side);

INSERT INTO page_folders
SELECT image ->> 'seq', image ->> 'id', image ->> 'path', image ->> 'namespace', image ->> 'status',
image -> 'ignore', image -> 'kinds' FROM images WHERE change = 0 AND name = 'page_folders';
INSERT INTO duplicate_verdicts
SELECT image ->> 'seq', image ->> 'key', image ->> 'entity_id', image ->> 'side'
FROM images WHERE change = 0 AND name = 'duplicate_verdicts';
INSERT INTO recall_profiles
SELECT image ->> 'seq', image ->> 'id', image ->> 'description', image ->> 'consumer_kind', image ->> 'lifecycle',
image ->> 'created_at', image ->> 'resets' FROM images WHERE change = 0 AND name = 'recall_profiles';
INSERT INTO recall_bindings
SELECT image ->> 'seq', image ->> 'profile_id', image ->> 'actor', image ->> 'namespace', image ->> 'consumer_kind',
image ->> 'priority', image ->> 'created_at' FROM images WHERE change = 0 AND name = 'recall_bindings';
INSERT INTO recall_feedback
SELECT image ->> 'seq', image ->> 'profile_id', image ->> 'resets', image ->> 'signal', image ->> 'target_id', NULL
FROM images WHERE change = 0 AND name = 'recall_feedback';
DELETE FROM provenance WHERE seq IN (SELECT seq FROM moved);

-- A removal keeps the whole row. An edit keeps the columns that differ, and the seq, so that it is never empty.
CREATE TEMP VIEW journaled AS
SELECT own.change, own.side, own.name, own.image ->> 'seq' AS seq, (
    SELECT json_group_object(key, own.image -> fullkey) FROM json_each(own.image)
    WHERE key = 'seq' OR own.image -> fullkey IS NOT other.image -> fullkey
) AS image
FROM images AS own LEFT JOIN images AS other ON other.change = own.change AND other.side <> own.side
WHERE own.change <> 0;
UPDATE changes SET table_name = name, seq = journaled.seq, last_seq = journaled.seq, before = image
FROM journaled WHERE change = id AND side = 'before';
UPDATE changes SET after = image FROM journaled WHERE change = id AND side = 'after';

-- A run of inserts may hold rows of several tables: it is cut wherever the table changes.
CREATE TEMP TABLE pieces AS
WITH RECURSIVE inserted (id, step, part, seq, last_seq) AS (
    SELECT id, step, part, seq, last_seq FROM changes WHERE table_name = 'provenance' AND before ISNULL
    AND EXISTS (SELECT 1 FROM moved WHERE moved.seq BETWEEN changes.seq AND changes.last_seq)
    UNION ALL SELECT id, step, part, seq + 8, last_seq FROM inserted WHERE seq < last_seq
), placed AS (
    SELECT id, step, part, coalesce(name, 'provenance') AS name, seq + coalesce(band, 0) AS seq,
    seq - 8 * row_number() OVER (PARTITION BY id, name ORDER BY seq) AS run
    FROM inserted LEFT JOIN moved USING (seq)
)
SELECT id, step, part, name, min(seq) AS seq, max(seq) AS last_seq FROM placed GROUP BY id, name, run;
DELETE FROM changes WHERE id IN (SELECT id FROM pieces);
-- A row's insert must come before the same step's edits of it. All ids between are taken, but those below 0 are free.
INSERT INTO changes (id, step, part, table_name, seq, last_seq)
SELECT iif(row_number() OVER (PARTITION BY id ORDER BY seq) = 1, id, -rowid), step, part, name, seq, last_seq FROM pieces;

DROP VIEW journaled;
DROP TABLE pieces;
DROP TABLE images;
DROP TABLE moved;
DROP TABLE bands;
