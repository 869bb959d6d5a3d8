"""The papers that a page can cite."""

import orjson

from khive_desktop.store.reader import Reader


def papers(reader: Reader) -> list[tuple[str, str, str, str, str, str]]:
    """The id, namespace, title, citation key, authors and date of each, as texts, the newest first."""
    sql = """
        SELECT json_group_array(json_array(
            id, namespace, name,
            '' || coalesce(properties ->> 'citation_key', ''),
            '' || coalesce(properties ->> 'authors', properties ->> 'author', ''),
            '' || coalesce(properties ->> 'year', properties ->> 'date', properties ->> 'issued', '')
        )) FROM (
            SELECT * FROM entities WHERE kind = 'document' AND deleted_at ISNULL
            AND (entity_type = 'paper' OR coalesce(properties ->> 'citation_key', properties ->> 'authors') NOTNULL)
            ORDER BY seq DESC
        )
    """
    return list(map(tuple, orjson.loads(reader.db.execute(sql).fetchone()[0])))
