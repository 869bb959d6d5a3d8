-- All of this is outside the journal and belongs to a blob, with which it goes. Only a live record's attachment leads
-- to it, so undo, merges and the trash need not know of it.

-- One row for each attached blob that has been looked at. pages is 0 for what is no PDF, or could not be opened.
CREATE TABLE pdf_files (blob INTEGER PRIMARY KEY, pages INTEGER NOT NULL) STRICT;

-- id is 65536 * blob + the page's number. A page without text has no row.
CREATE TABLE pdf_pages (id INTEGER PRIMARY KEY, text TEXT NOT NULL) STRICT;
CREATE VIRTUAL TABLE pdf_pages_text USING fts5(body, tokenize = 'porter ascii');
INSERT INTO pdf_pages_text (pdf_pages_text, rank) VALUES ('secure-delete', 1);

-- Where the reader was left: a page's number, with the part of it that was scrolled past. zoom is 0 for the full width.
CREATE TABLE pdf_places (blob INTEGER PRIMARY KEY, place REAL NOT NULL, zoom REAL NOT NULL, at INTEGER NOT NULL) STRICT;

CREATE INDEX attachments_by_content ON attachments (content_ref);
