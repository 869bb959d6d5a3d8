-- Names and links are read differently now, so each file is taken in again. See packs/desktop/folders/disk.py.
UPDATE folder_files SET stamp = stamp || '!';
