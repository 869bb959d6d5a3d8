"""The text of attached PDFs, a row for each page, and its index. It belongs to the blob, whoever has that attached."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from khive_desktop.store.reader import IN_LIST, Reader
from khive_desktop.store.tables import dumps
from khive_desktop.store.transaction import Transaction

_PAGE_BITS = 16
_LAST_PAGE = 2**_PAGE_BITS - 1
_OF_BLOB = f"BETWEEN ?1 << {_PAGE_BITS} AND (?1 << {_PAGE_BITS}) + {_LAST_PAGE}"
# Securely deleting a page rewrites a part of the index for each of its words. See text_index.py.
_REWRITE_FROM_PAGES = 500
#: The seqs of the records whose PDFs match an expression of FTS5's.
HOLDERS_OF_A_MATCH = f"""SELECT record_seq FROM blobs CROSS JOIN attachments USING (content_ref)
    WHERE blobs.id IN (SELECT rowid >> {_PAGE_BITS} FROM pdf_pages_text WHERE pdf_pages_text MATCH ?)"""


class Match(NamedTuple):
    """A page of a PDF that the record with this seq has attached."""

    seq: int
    content_ref: str
    page: int


def _blob(reader: Reader, content_ref: str) -> int | None:
    row = reader.db.execute("SELECT id FROM blobs WHERE content_ref = ?", [content_ref]).fetchone()
    return row[0] if row else None


def waiting(reader: Reader) -> list[str]:
    """The attached blobs that have not been looked at, the newest first."""
    sql = """SELECT content_ref FROM blobs WHERE id NOT IN (SELECT blob FROM pdf_files)
        AND content_ref IN (SELECT content_ref FROM attachments) ORDER BY id DESC"""
    return [content_ref for (content_ref,) in reader.db.execute(sql)]


def page_count(reader: Reader, content_ref: str) -> int | None:
    """None until it has been looked at, and 0 if it could not be opened as a PDF."""
    row = reader.db.execute("SELECT pages FROM pdf_files WHERE blob = ?", [_blob(reader, content_ref)]).fetchone()
    return row[0] if row else None


def add(tx: Transaction, content_ref: str, pages: Sequence[tuple[str, str]]) -> None:
    """Each page's text and its indexed form. A blob that has its text, or has been erased meanwhile, is passed over."""
    blob = _blob(tx, content_ref)
    if blob is None or not tx.db.execute("INSERT OR IGNORE INTO pdf_files VALUES (?, ?)", (blob, len(pages))).rowcount:
        return
    rows = [((blob << _PAGE_BITS) + number, page) for number, page in enumerate(pages, 1) if page[0].strip()]
    tx.db.executemany("INSERT INTO pdf_pages VALUES (?, ?)", ((id_, text) for id_, (text, _) in rows))
    tx.db.executemany(
        "INSERT INTO pdf_pages_text (rowid, body) VALUES (?, ?)", ((id_, body) for id_, (_, body) in rows)
    )


def forget(tx: Transaction, blobs: Collection[int]) -> None:
    """All that is kept of these."""
    _forget_text(tx, blobs)
    tx.db.execute(f"DELETE FROM pdf_places WHERE blob {IN_LIST}", [dumps(list(blobs))])


def forget_all_text(tx: Transaction) -> None:
    """So that each PDF is read again."""
    _forget_text(tx, [blob for (blob,) in tx.db.execute("SELECT blob FROM pdf_files")])


def _forget_text(tx: Transaction, blobs: Collection[int]) -> None:
    """A backup of an older format has no pages, and no index either."""
    ids = [id_ for blob in blobs for (id_,) in tx.db.execute(f"SELECT id FROM pdf_pages WHERE id {_OF_BLOB}", [blob])]
    if ids:
        rewrite = len(ids) >= _REWRITE_FROM_PAGES
        set_secure = "INSERT INTO pdf_pages_text (pdf_pages_text, rank) VALUES ('secure-delete', ?)"
        tx.db.execute(set_secure, [int(not rewrite)])
        tx.db.execute(f"DELETE FROM pdf_pages_text WHERE rowid {IN_LIST}", [dumps(ids)])
        tx.db.execute(f"DELETE FROM pdf_pages WHERE id {IN_LIST}", [dumps(ids)])
        if rewrite:
            tx.db.execute("INSERT INTO pdf_pages_text (pdf_pages_text) VALUES ('optimize')")
            tx.db.execute(set_secure, [1])
    tx.db.execute(f"DELETE FROM pdf_files WHERE blob {IN_LIST}", [dumps(list(blobs))])


def texts_of(reader: Reader, content_ref: str) -> dict[int, str]:
    """By the page's number. A hyphen that ends a line is a soft hyphen there."""
    sql = f"SELECT id & {_LAST_PAGE}, text FROM pdf_pages WHERE id {_OF_BLOB}"
    return dict(reader.db.execute(sql, [_blob(reader, content_ref)]))


def text_of(reader: Reader, content_ref: str, page: int) -> str:
    sql = f"SELECT text FROM pdf_pages WHERE id = (? << {_PAGE_BITS}) + ?"
    row = reader.db.execute(sql, (_blob(reader, content_ref), page)).fetchone()
    return row[0] if row else ""


def has_any(reader: Reader) -> bool:
    return bool(reader.db.execute("SELECT 1 FROM pdf_pages LIMIT 1").fetchone())


def count_pages(reader: Reader, expression: str, most: int) -> int:
    sql = "SELECT count(*) FROM (SELECT 1 FROM pdf_pages_text WHERE pdf_pages_text MATCH ? LIMIT ?)"
    return int(reader.db.execute(sql, (expression, most)).fetchone()[0])


def matches(reader: Reader, expression: str) -> list[Match]:
    """The best page of each PDF, best first, for each record that has it, live or not. `expression` is FTS5's."""
    sql = f"""
        SELECT record_seq, content_ref, page FROM (
            SELECT rowid >> {_PAGE_BITS} AS blob, rowid & {_LAST_PAGE} AS page, min(rank) AS best
            FROM pdf_pages_text WHERE pdf_pages_text MATCH ? GROUP BY 1
        ) CROSS JOIN blobs ON blobs.id = blob CROSS JOIN attachments USING (content_ref) ORDER BY best, record_seq
    """
    return list(map(Match._make, reader.db.execute(sql, [expression])))
