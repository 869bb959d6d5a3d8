-- 0 once a record's first passage has its vector, and only the others wait.
ALTER TABLE to_embed ADD COLUMN is_new INTEGER NOT NULL DEFAULT 1;
DROP INDEX to_embed_by_engine;
CREATE INDEX to_embed_by_engine ON to_embed (engine, is_new);

-- Pages that were embedded with their comments and paths wait again.
REPLACE INTO to_embed (seq, engine)
SELECT DISTINCT seq, engine FROM vectors WHERE seq IN (
    SELECT seq FROM notes WHERE properties -> '$."khive:page"' NOTNULL AND page_prose(content) != content
);
DELETE FROM vectors WHERE (seq, engine) IN (SELECT seq, engine FROM to_embed);
