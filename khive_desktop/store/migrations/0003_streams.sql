-- A stream's entries, in order. It is not unique, because store/streams.py refuses a clash in a person's words.
CREATE INDEX stream_entries ON notes (namespace, key) WHERE key GLOB 'khive:stream *';
