-- Each embedding engine has vectors and a queue of its own. The default engine's name here is ''.
CREATE TABLE engines (engine TEXT PRIMARY KEY, fingerprint TEXT NOT NULL) STRICT;
INSERT INTO engines SELECT '', fingerprint FROM embedding_model;
DROP TABLE embedding_model;

ALTER TABLE vectors ADD COLUMN engine TEXT NOT NULL DEFAULT '';
DROP INDEX vectors_by_record;
CREATE INDEX vectors_by_record ON vectors (seq, engine);

CREATE TABLE to_embed (place INTEGER PRIMARY KEY, seq INTEGER NOT NULL, engine TEXT NOT NULL, UNIQUE (seq, engine)) STRICT;
CREATE INDEX to_embed_by_engine ON to_embed (engine);
INSERT INTO to_embed SELECT place, seq, '' FROM unembedded;
DROP TABLE unembedded;

-- A record that only one engine is to embed.
CREATE TABLE chosen_engines (seq INTEGER PRIMARY KEY, engine TEXT NOT NULL) STRICT;
ALTER TABLE vector_indexes ADD COLUMN engine TEXT NOT NULL DEFAULT '';
