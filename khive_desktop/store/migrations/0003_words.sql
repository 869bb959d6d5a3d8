-- model/text.py now says what a word is, so the index is made again from the records, as text_index.py would make it.
DROP TABLE entities_text;
DROP TABLE notes_text;
-- secure-delete must be on from the start, or erased words would linger in the index.
CREATE VIRTUAL TABLE entities_text USING fts5(name, body, tokenize = 'porter ascii');
INSERT INTO entities_text (entities_text, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE notes_text USING fts5(name, body, tokenize = 'porter ascii');
INSERT INTO notes_text (notes_text, rank) VALUES ('secure-delete', 1);

INSERT INTO entities_text (rowid, name, body)
SELECT
    seq,
    index_form(concat_ws(char(10), name, (SELECT group_concat(value ->> 'alias', char(10)) FROM json_each(aliases)))),
    index_form(concat_ws(
        char(10),
        description,
        entity_type,
        (SELECT group_concat(value, char(10)) FROM json_each(tags)),
        (SELECT group_concat(atom, char(10)) FROM json_tree(properties) WHERE iif(type = 'text', NOT is_file_path(atom), 0))
    ))
FROM entities WHERE deleted_at ISNULL ORDER BY seq;

INSERT INTO notes_text (rowid, name, body)
SELECT
    seq,
    index_form(coalesce(name, '')),
    index_form(concat_ws(char(10), iif(properties -> '$."khive:page"' ISNULL, content, page_prose(content)), (
        SELECT group_concat(atom, char(10)) FROM json_each(properties, '$.tags')
        WHERE type = 'text' AND typeof(json_each.key) = 'integer'
    )))
FROM notes WHERE deleted_at ISNULL ORDER BY seq;

DELETE FROM entity_names;
INSERT OR IGNORE INTO entity_names
WITH named (seq, name) AS (
    SELECT seq, name FROM entities WHERE deleted_at ISNULL
    UNION ALL
    SELECT seq, value ->> 'alias' FROM entities, json_each(aliases) WHERE deleted_at ISNULL
)
SELECT seq, fold(name) FROM named UNION ALL SELECT seq, fold(link_key(name)) FROM named;
