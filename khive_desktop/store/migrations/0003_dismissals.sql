-- The findings of validation that the user has chosen to live with.
CREATE TABLE dismissed_findings (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    rule_id TEXT NOT NULL,
    record_id TEXT NOT NULL
) STRICT;
INSERT INTO sqlite_sequence (name, seq) VALUES ('dismissed_findings', (6 << 48) + 6);
