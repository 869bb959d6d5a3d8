-- See store/changes.py.
ALTER TABLE changes ADD COLUMN differences TEXT;

-- The saves of one spell of typing share this mark.
ALTER TABLE steps ADD COLUMN spell TEXT;

-- The parts of a bulk step, numbered from 1. Each can be taken back alone, by a reversal that names it.
CREATE TABLE step_parts (
    step INTEGER NOT NULL,
    number INTEGER NOT NULL,
    name TEXT NOT NULL,
    undone INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (step, number)
) STRICT, WITHOUT ROWID;
ALTER TABLE steps ADD COLUMN target_part INTEGER;
ALTER TABLE changes ADD COLUMN part INTEGER;
DROP INDEX changes_by_step;
CREATE INDEX changes_by_step ON changes (step, part);
