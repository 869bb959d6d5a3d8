-- JSON's true or false. The state of a locked view is not written.
ALTER TABLE views ADD COLUMN locked TEXT NOT NULL DEFAULT 'false';
