"""Fuses the arms of a search by reciprocal rank."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from khive_desktop.model.pages import is_page_text
from khive_desktop.model.pdfs import PdfPlace
from khive_desktop.model.records import Entity, Node, shortened
from khive_desktop.model.values import name_key
from khive_desktop.search.excerpts import Marked, excerpt, excerpt_at, marked, page_excerpt, phrase_places
from khive_desktop.search.pdfs import InPdf
from khive_desktop.search.text import Matches
from khive_desktop.store import pdf_texts
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import Table
from khive_desktop.store.vector_queue import body_of

CANDIDATES_PER_HIT = 4
#: Every text has nearest neighbours. Below this cosine they have nothing to do with it.
LEAST_SIMILARITY = 0.25
_ENTITY_K, _NOTE_K = 10, 60
_EXACT_NAME_BONUS = 0.5
# In place of the arms' ranks, and above what two of them can give. Each further work gets a little less.
_CITED_SCORE = 0.45
# Above what two arms can give to a record that lacks a word.
_ALL_WORDS_BONUS = 0.2

Source = Literal["text", "vector", "both"]


class Near(NamedTuple):
    """A candidate of the vector arm. `start` is where its nearest passage begins."""

    seq: int
    similarity: float
    start: int = 0


class Hit(NamedTuple):
    node: Node
    score: float
    source: Source
    title: Marked
    snippet: Marked
    #: The cosine, if the vector arm found it.
    similarity: float = 0.0
    #: Where the snippet is from, if that is the record's PDF.
    in_pdf: PdfPlace | None = None

    @classmethod
    def of(cls, node: Node, score: float, source: Source, words: Sequence[str] = (), near: Near | None = None) -> "Hit":
        body = body_of(node)
        snippet = (page_excerpt if is_page_text(node) else excerpt)(body, words, near.start if near else 0)
        title = marked(node.name or shortened(body, 80), words)
        return cls(node, score, source, title, snippet, near.similarity if near else 0.0)


def _words_marked(*texts: Marked) -> int:
    return len({each.text[start:end].lower() for each in texts for start, end in each.spans})


def at_its_page(reader: Reader, hit: Hit, found: InPdf, query: str, words: Sequence[str]) -> Hit:
    """The hit stays as it is if the record's own name and text have as many of the words."""
    page = pdf_texts.text_of(reader, found.file, found.page).replace("\u00ad", "")
    start = next((start for start, _ in phrase_places(page, query)), None)
    snippet = excerpt(page, words) if start is None else excerpt_at(page, start, words)
    if _words_marked(hit.title, hit.snippet) >= max(1, _words_marked(snippet)):
        return hit
    return hit._replace(snippet=snippet, in_pdf=PdfPlace(hit.node.seq, found.page, query, found.file))


def fused(
    reader: Reader,
    table: Table[Node],
    query: str,
    text: Matches,
    near: Sequence[Near],
    in_pdfs: Sequence[InPdf],
    cited: Sequence[Node],
    foremost: set[int],
    limit: int,
    phrase: str = "",
) -> list[Hit]:
    cited_rank = {node.seq: rank for rank, node in enumerate(cited, 1)}
    pdf_rank = {each.node.seq: rank for rank, each in enumerate(in_pdfs, 1)}
    pdf_by_seq = {each.node.seq: each for each in in_pdfs}
    text_rank = {node.seq: rank for rank, node in enumerate(text.nodes, 1)}
    vector_rank = {each.seq: rank for rank, each in enumerate(near, 1)}
    by_words = text_rank.keys() | pdf_rank.keys() | cited_rank.keys()
    near_by_seq = {each.seq: each for each in near}
    asked_name = name_key(query.strip())

    def score(node: Node) -> float:
        k = _ENTITY_K if isinstance(node, Entity) else _NOTE_K
        total = sum(1 / (k + arm[node.seq]) for arm in (text_rank, vector_rank) if node.seq in arm)
        if node.seq in cited_rank:
            total = _CITED_SCORE - cited_rank[node.seq] / 1000
        elif node.seq in pdf_rank:
            total += pdf_by_seq[node.seq].weight / (k + pdf_rank[node.seq])
        if isinstance(node, Entity):
            total += _EXACT_NAME_BONUS * (name_key(node.name) == asked_name)
        else:
            total *= 0.5 + 0.5 * (0.5 if node.salience is None else node.salience)
        return total + _ALL_WORDS_BONUS * (node.seq in foremost)

    def source(seq: int) -> Source:
        return "text" if seq not in vector_rank else "both" if seq in by_words else "vector"

    def hit_of(node: Node) -> Hit:
        hit = Hit.of(node, score(node), source(node.seq), text.words, near_by_seq.get(node.seq))
        return (
            at_its_page(reader, hit, pdf_by_seq[node.seq], phrase or query, text.words) if node.seq in pdf_rank else hit
        )

    nodes = [*text.nodes, *reader.records(table, (vector_rank.keys() | by_words) - text_rank.keys())]
    return list(map(hit_of, sorted(nodes, key=lambda node: (-score(node), node.id))[:limit]))
