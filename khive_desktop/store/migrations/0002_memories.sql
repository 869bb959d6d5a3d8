-- Recall tells a memory from the other notes that match its words without fetching their rows.
CREATE INDEX live_memories ON notes (seq, namespace) WHERE kind = 'memory' AND deleted_at ISNULL;
CREATE INDEX memories_by_key ON notes (namespace, key) WHERE kind = 'memory' AND key NOTNULL;
