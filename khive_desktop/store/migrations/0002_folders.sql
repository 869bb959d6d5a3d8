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
