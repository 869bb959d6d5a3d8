"""The arm of search that finds a record by the words of its PDF."""

from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.model.records import Node
from khive_desktop.model.text import indexed
from khive_desktop.search import text
from khive_desktop.store import listing, pdf_texts
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import Table, dumps

# How much a rank counts beside one in the other arms. A paper holds thousands of words, so having some of the query's
# says little, and having a sentence of it word for word says all.
_SENTENCE, _ALL_WORDS, _SOME_WORDS = 3.0, 0.9, 0.3
_SENTENCE_FROM_WORDS = 3
_MOST_WITH_SOME_WORDS = 5
_MOST_WORDS = 40
_RAREST, _COMMON_FROM_PAGES = 4, 2000
_TELLING_PREFIX = 4


class InPdf(NamedTuple):
    """A record, and the best page of its PDF."""

    node: Node
    file: str
    page: int
    weight: float

    @property
    def has_all_words(self) -> bool:
        return self.weight >= _ALL_WORDS


def _quoted(terms: Sequence[str]) -> list[str]:
    return [f'"{term}"' for term in dict.fromkeys(terms)]


def _rarest(reader: Reader, terms: list[str]) -> list[str]:
    """Ranking by the common ones too would weigh most pages of every PDF, to change little."""
    counts = {term: pdf_texts.count_pages(reader, term, _COMMON_FROM_PAGES) for term in terms}
    return sorted(filter(counts.get, terms), key=counts.__getitem__)[:_RAREST]


def ranked(reader: Reader, table: Table[Node], query: str, where: Filter, limit: int) -> list[InPdf]:
    """First pages that have the words in a row, then those that have them all, and failing both those with some."""
    typed = text.words(query)[:_MOST_WORDS]
    if not typed or not pdf_texts.has_any(reader):
        return []
    found: dict[int, InPdf] = {}

    def add(expression: str, weight: float, most: int) -> None:
        best: dict[int, pdf_texts.Match] = {}
        for match in pdf_texts.matches(reader, expression):
            best.setdefault(match.seq, match)
        ranking = listing.Ranking("SELECT value FROM json_each(?)", [dumps(list(best))])
        for node in listing.first_passing(reader, table, ranking, where, most):
            found.setdefault(node.seq, InPdf(node, best[node.seq].content_ref, best[node.seq].page, weight))

    telling = text.telling_words(typed)
    all_words = " AND ".join(_quoted(telling))
    if pdf_texts.count_pages(reader, all_words, 1):
        if len(typed) > 1:
            phrase = indexed(query[:400]).replace('"', " ").replace("\0", " ")
            add(f'"{phrase}"', _SENTENCE if len(typed) >= _SENTENCE_FROM_WORDS else _ALL_WORDS, limit)
        if len(found) < limit:
            add(all_words, _ALL_WORDS, limit)
    if not found and telling[-1] == typed[-1] and len(typed[-1]) >= _TELLING_PREFIX:
        unfinished = " OR ".join([f'"{telling[-1]}"*', *_quoted(text.completions(telling[-1]))])
        add(" AND ".join([*_quoted(telling[:-1]), f"({unfinished})"]), _ALL_WORDS, limit)
    if not found and len(telling) > 1 and (rarest := _rarest(reader, _quoted(telling))):
        add(" OR ".join(rarest), _SOME_WORDS, _MOST_WITH_SOME_WORDS)
    return list(found.values())[:limit]


def with_all_words(
    reader: Reader,
    table: Table[Node],
    query: str,
    matches: text.Matches,
    in_pdfs: Sequence[InPdf],
    cited: Sequence[Node],
) -> set[int]:
    """The seqs that go before the rest, if a PDF has all of several words. Its rank alone says nothing of that."""
    whole = {each.node.seq for each in in_pdfs if each.has_all_words}
    if not whole or len(text.telling_words(text.words(query))) < 2:
        return set()
    return whole | {work.seq for work in cited} | text.having_all_words(reader, table, query, matches.nodes)
