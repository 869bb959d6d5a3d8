-- Gives parts to the bulk steps of earlier formats, where the order of their changes shows them.
-- Each part has a subject. Its change comes first in an edit of records, and last in a merge or a decision.
CREATE TEMP TABLE bulk AS
SELECT id AS step, substr(name, 1, length(name) - length(ltrim(name, 'ABCDEFGHIJKLMNOPQRSTUVWXYZ abcdefghijklmnopqrstuvwxyz'))) AS action,
CASE WHEN name GLOB 'Merge *' THEN 'merge' WHEN name GLOB '* proposals' THEN 'decision' WHEN name GLOB 'Add *' THEN 'addition' ELSE 'edit' END AS sort
FROM steps WHERE kind = 'change' AND name NOT GLOB '*“*' AND (
    name GLOB 'Merge [1-9]* groups of duplicates' OR name GLOB '* [1-9]* proposals' OR name GLOB 'Prune [1-9]* memories'
    OR name GLOB '* [1-9]* records' AND substr(name, 1, instr(name, ' ') - 1) IN ('Add', 'Tag', 'Untag', 'Delete', 'Restore')
);

CREATE TEMP TABLE derived (id INTEGER PRIMARY KEY, step INTEGER, subject INTEGER, part INTEGER);
INSERT INTO derived
WITH made AS (
    SELECT changes.id, step, sort, table_name, seq, table_name IN ('entities', 'notes') AS is_node,
    table_name IN ('entities', 'notes') AND after ->> 'deleted_at' NOTNULL AS is_put_away
    FROM bulk CROSS JOIN changes USING (step)
), marked AS (
    SELECT id, step, sort, CASE sort
        -- A survivor is saved right after each duplicate is put away.
        WHEN 'merge' THEN is_node AND NOT is_put_away AND (
            lag(is_put_away) OVER onwards OR lag(is_put_away, 2) OVER onwards AND lag(seq) OVER onwards = seq)
        WHEN 'decision' THEN table_name = 'proposals'
        WHEN 'addition' THEN is_node
        -- A page's text goes with its entity.
        ELSE NOT EXISTS (SELECT 1 FROM notes WHERE seq = made.seq AND properties -> '$."khive:page"' NOTNULL)
    END AS is_subject
    FROM made WINDOW onwards AS (PARTITION BY step ORDER BY id)
), led AS (
    SELECT id, step, iif(
        sort IN ('merge', 'decision'),
        min(iif(is_subject, id, NULL)) OVER (PARTITION BY step ORDER BY id DESC),
        max(iif(is_subject, id, NULL)) OVER (PARTITION BY step ORDER BY id)
    ) AS leader FROM marked
), begun AS (
    SELECT led.id, led.step, seq, seq IS NOT lag(seq) OVER (PARTITION BY led.step ORDER BY led.id) AS is_first
    FROM led JOIN changes ON changes.id = leader
)
SELECT id, step, seq, sum(is_first) OVER (PARTITION BY step ORDER BY id) FROM begun;
DELETE FROM derived WHERE step IN (SELECT step FROM derived GROUP BY step HAVING max(part) = 1);

UPDATE changes SET part = derived.part FROM derived WHERE derived.id = changes.id;
INSERT INTO step_parts (step, number, name)
SELECT step, part, action || iif(sort = 'merge', 'into ', '') || coalesce(
    (SELECT '“' || substr(name, 1, 48) || '”' FROM entities WHERE seq = subject),
    (SELECT 'the note “' || replace(substr(coalesce(name, content), 1, 48), char(10), ' ') || '”' FROM notes WHERE seq = subject),
    (SELECT 'the edge “' || replace(relation, '_', ' ') || '”' FROM edges WHERE seq = subject),
    (SELECT '“' || substr(title, 1, 48) || '”' FROM proposals WHERE seq = subject),
    'a record'
) FROM (SELECT DISTINCT step, part, subject FROM derived) JOIN bulk USING (step);

DROP TABLE derived;
DROP TABLE bulk;
