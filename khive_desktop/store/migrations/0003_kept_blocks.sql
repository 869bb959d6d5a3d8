-- Outside the journal: columns of live rows, ready to be read as arrays. See store/blocks.py.
-- A block covers 65536 seqs, and goes as soon as any row among them changes.
CREATE TABLE kept_blocks (
    table_name TEXT NOT NULL,
    block INTEGER NOT NULL,
    recipe TEXT NOT NULL,
    texts TEXT NOT NULL,
    numbers BLOB NOT NULL,
    PRIMARY KEY (table_name, block, recipe)
) STRICT;

CREATE TRIGGER entity_edited AFTER UPDATE ON entities
BEGIN DELETE FROM kept_blocks WHERE table_name = 'entities' AND block = old.seq >> 16; END;
CREATE TRIGGER entity_removed AFTER DELETE ON entities
BEGIN DELETE FROM kept_blocks WHERE table_name = 'entities' AND block = old.seq >> 16; END;
CREATE TRIGGER note_edited AFTER UPDATE ON notes
BEGIN DELETE FROM kept_blocks WHERE table_name = 'notes' AND block = old.seq >> 16; END;
CREATE TRIGGER note_removed AFTER DELETE ON notes
BEGIN DELETE FROM kept_blocks WHERE table_name = 'notes' AND block = old.seq >> 16; END;
CREATE TRIGGER edge_edited AFTER UPDATE ON edges
BEGIN DELETE FROM kept_blocks WHERE table_name = 'edges' AND block = old.seq >> 16; END;
CREATE TRIGGER edge_removed AFTER DELETE ON edges
BEGIN DELETE FROM kept_blocks WHERE table_name = 'edges' AND block = old.seq >> 16; END;
