-- Journaled: the types that the user has set. Any other property's type is inferred from its values.
CREATE TABLE property_types (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    type TEXT NOT NULL
) STRICT;
INSERT INTO sqlite_sequence (name, seq) VALUES ('property_types', (8 << 48) + 6);
