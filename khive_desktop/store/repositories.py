"""The look-ups that only a repository's history and its graph files need."""

from collections.abc import Iterable

from khive_desktop.model.records import Entity
from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import ENTITIES, dumps


def projects_with(reader: Reader, namespace: str, name: str, values: Iterable[str]) -> list[Entity]:
    """Live or not, oldest first, those whose property is one of `values`."""
    clause = f"WHERE kind = 'project' AND namespace = ? AND properties ->> ? {IN_LIST} ORDER BY seq"
    return reader.select(ENTITIES, clause, namespace, name, dumps(list(values)))


def commits_of(reader: Reader, project: Entity) -> dict[str, bool]:
    """The id of each commit note that has been tied to a project, and whether note and tie are still live."""
    sql = """
        SELECT notes.id, notes.deleted_at ISNULL AND edges.deleted_at ISNULL
        FROM edges JOIN notes ON notes.seq = edges.source_seq
        WHERE edges.target_seq = ? AND edges.relation = 'annotates' AND notes.kind = 'commit'
    """
    return dict(reader.db.execute(sql, [project.seq]))


def count_notes_on(reader: Reader, seqs: Iterable[int]) -> int:
    """How many live notes annotate any of these records."""
    sql = f"""
        SELECT count(DISTINCT notes.seq) FROM edges JOIN notes ON notes.seq = edges.source_seq
        WHERE edges.target_seq {IN_LIST} AND edges.deleted_at ISNULL AND notes.deleted_at ISNULL
    """
    count: int = reader.db.execute(sql, [dumps(list(seqs))]).fetchone()[0]
    return count
