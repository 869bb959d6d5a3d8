-- A step that changes names reads only these, and none of the pages that it does not concern.
CREATE INDEX pages_seeking ON provenance (fields ->> 'sought') WHERE source GLOB 'page *' AND fields ->> 'sought' NOTNULL;
CREATE INDEX pages_with_verdicts ON provenance (source) WHERE source GLOB 'page *' AND fields ->> 'verdicts' NOTNULL;
