-- A step that was all about an erased file could still bear the file's name.
UPDATE steps SET name = '(erased)' WHERE kind = 'erased' AND NOT instr(name, '(erased)');
