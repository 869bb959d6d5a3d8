-- Outside the journal: columns of live rows, ready to be read as arrays. See store/blocks.py.
CREATE TABLE kept_blocks (
    table_name TEXT NOT NULL,
    block INTEGER NOT NULL,
    recipe TEXT NOT NULL,
    texts TEXT NOT NULL,
    numbers BLOB NOT NULL,
    PRIMARY KEY (table_name, block, recipe)
) STRICT;
