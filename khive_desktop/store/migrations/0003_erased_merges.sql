-- Earlier formats kept an erased note's text in the history of a note that it had been merged with, from where taking
-- back the take-back made it live again. Such a merge has more events than it still has duplicates.
CREATE TEMP TABLE erased_merge AS
WITH RECURSIVE merging AS (
    SELECT created_at AS at, count(*) AS duplicates FROM events WHERE kind = 'note_merged'
    GROUP BY 1 HAVING max(payload ->> 'erased')
), replay (first, step) AS (
    SELECT id, id FROM steps JOIN merging USING (at) WHERE undone AND kind = 'change' AND duplicates > (
        SELECT count(*) FROM changes WHERE step = steps.id AND table_name = 'notes' AND after ->> 'deleted_at' NOTNULL
    )
    UNION SELECT first, steps.id FROM steps JOIN replay ON target = replay.step
)
SELECT * FROM replay;

-- Edits of the survivor while it held the text.
CREATE TEMP TABLE erased_change AS
WITH gift AS (
    SELECT seq, step AS first, (SELECT max(step) FROM erased_merge WHERE first = changes.step) AS last,
    iif(
        instr(after ->> 'content', before ->> 'content') = 1,
        substr(after ->> 'content', length(before ->> 'content') + 1),
        after ->> 'content'
    ) AS words
    FROM changes WHERE step IN (SELECT first FROM erased_merge) AND table_name = 'notes' AND after ->> 'content' NOTNULL
)
SELECT id, step FROM gift JOIN changes USING (seq)
WHERE step BETWEEN first AND last AND (instr(before ->> 'content', words) OR instr(after ->> 'content', words))
UNION SELECT id, step FROM changes WHERE step IN (SELECT step FROM erased_merge);

DELETE FROM changes WHERE id IN (SELECT id FROM erased_change);
UPDATE steps SET kind = 'erased'
WHERE id IN (SELECT step FROM erased_change) AND NOT EXISTS (SELECT 1 FROM changes WHERE step = steps.id);

DROP TABLE erased_merge;
DROP TABLE erased_change;
