-- A Zotero data folder or a bibliography is followed like a folder of pages.
ALTER TABLE page_folders ADD COLUMN holds TEXT NOT NULL DEFAULT 'pages';
