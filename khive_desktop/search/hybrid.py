"""Runs a search's two arms, by text and by meaning. Whatever goes wrong with meaning, the text arm answers."""

from __future__ import annotations

import asyncio
import logging
from typing import TYPE_CHECKING, Literal, NamedTuple

from khive_desktop.model.records import Node
from khive_desktop.search import citations, pdfs, text
from khive_desktop.search.embedders import Embedder, unit_vectors
from khive_desktop.search.hits import CANDIDATES_PER_HIT, Hit, Near, fused
from khive_desktop.search.meaning import Meaning
from khive_desktop.search.names import Names
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.store import Store
from khive_desktop.store.tables import Table

if TYPE_CHECKING:
    from khive_desktop.store.vectors import Vectors

log = logging.getLogger(__name__)

_EMBEDDED_CHARACTERS = 2000


class Arm(NamedTuple):
    status: Literal["ran", "skipped", "error"]
    candidate_count: int = 0


class Found(NamedTuple):
    hits: list[Hit]
    text: Arm
    vector: Arm
    #: Those that are highlighted in the hits.
    words: list[str]
    table: Table[Node]
    #: The seqs that have every word. It is empty unless one has them in its PDF.
    foremost: set[int]


class _Meant(NamedTuple):
    fingerprint: str
    vector: Vectors


def _embedded(embedder: Embedder, query: str) -> _Meant | Arm:
    try:
        return _Meant(embedder.fingerprint, unit_vectors(embedder, [query[:_EMBEDDED_CHARACTERS]])[0])
    except Exception as error:
        log.info("the query could not be embedded: %s", error)
        return Arm("error")


class Search:
    def __init__(self, store: Store, meaning: Meaning) -> None:
        self.store, self._meaning = store, meaning
        self.names = Names()

    async def find(
        self, table: Table[Node], query: str, where: Filter, limit: int, *, by_meaning: bool = True, in_pdfs: str = ""
    ) -> Found:
        """`in_pdfs` is what is looked for in PDFs, if that is not the whole query."""
        wanted = CANDIDATES_PER_HIT * limit
        embedder = self._meaning.embedder() if by_meaning and query.strip() else None
        by_text = self.store.read(lambda reader: text.ranked(reader, table, query, where, wanted, self.names))
        meant: _Meant | Arm
        if embedder:
            matches, meant = await asyncio.gather(by_text, asyncio.to_thread(_embedded, embedder, query))
        else:
            matches, meant = await by_text, Arm("skipped")

        def finish(reader: Reader) -> Found:
            near, arm = ([], meant) if isinstance(meant, Arm) else self._nearest(reader, table, meant, where, wanted)
            pages = pdfs.ranked(reader, table, in_pdfs or query, where, limit)
            cited = citations.cited(reader, table, query, where)
            foremost = set() if in_pdfs else pdfs.with_all_words(reader, table, query, matches, pages, cited)
            hits = fused(reader, table, query, matches, near, pages, cited, foremost, limit, in_pdfs)
            by_words = {node.seq for node in (*matches.nodes, *cited)} | {each.node.seq for each in pages}
            return Found(hits, Arm("ran", len(by_words)), arm, matches.words, table, foremost)

        return await self.store.read(finish)

    def _nearest(
        self, reader: Reader, table: Table[Node], meant: _Meant, where: Filter, limit: int
    ) -> tuple[list[Near], Arm]:
        if not self._meaning.has_vectors_of(reader, meant.fingerprint):
            return [], Arm("skipped")
        try:
            near = self._meaning.nearest(reader, table, meant.vector, where, limit)
        except Exception:
            log.exception("the vector arm of a search failed")
            return [], Arm("error")
        return near, Arm("ran", len(near))
