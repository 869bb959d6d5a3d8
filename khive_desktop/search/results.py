"""Every result of a typed search, in order. There may be many, so a passage is made only when it is to be seen."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Node
from khive_desktop.search import citations, pdfs, text
from khive_desktop.search.hits import Hit, at_its_page
from khive_desktop.search.hybrid import Search
from khive_desktop.search.line import Typed
from khive_desktop.search.pages import as_pages, in_turns
from khive_desktop.search.pdfs import InPdf
from khive_desktop.search.scopes import Scope, scopes_of
from khive_desktop.search.typed import best_hits
from khive_desktop.store import listing, search_conditions
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.search_conditions import as_phrase
from khive_desktop.store.tables import ENTITIES, NOTES

_FUSED = 50
_ALL = 2**30
_MOST_WORDS_COMPARED = 40


@dataclass
class Results:
    """The `best` are ranked by words and meaning, the rest of `seqs` by words. A page stands for its entity."""

    typed: Typed
    best: dict[int, Hit] = field(default_factory=dict)
    seqs: list[int] = field(default_factory=list)
    #: Those to mark.
    words: list[str] = field(default_factory=list)
    #: Those of `seqs` that have some of the words, and those that have them all.
    with_words: set[int] = field(default_factory=set)
    with_all_words: set[int] = field(default_factory=set)
    _page_texts: dict[int, int] = field(default_factory=dict)
    _in_pdfs: dict[int, InPdf] = field(default_factory=dict)

    def hits(self, reader: Reader, seqs: Sequence[int]) -> dict[int, Hit]:
        rest = [seq for seq in seqs if seq not in self.best]
        texts = [self._page_texts[seq] for seq in rest if seq in self._page_texts]
        nodes: list[Node] = [*reader.records(ENTITIES, rest), *reader.records(NOTES, [*rest, *texts])]
        hits = in_turns(as_pages(reader, [self._hit_of(reader, node) for node in nodes], self.words))
        return {hit.node.seq: hit for hit in hits} | {seq: self.best[seq] for seq in seqs if seq in self.best}

    def _hit_of(self, reader: Reader, node: Node) -> Hit:
        hit = Hit.of(node, 0, "text", self.words)
        if found := self._in_pdfs.get(node.seq):
            return at_its_page(reader, hit, found, self.typed.phrase or self.typed.words, self.words)
        return hit

    def add_the_rest(self, reader: Reader, search: Search, scopes: Sequence[Scope]) -> None:
        rankings = [ranking for scope in scopes for ranking in self._rankings(reader, search, scope)]
        by_words = list(filter(None, chain.from_iterable(zip_longest(*rankings))))
        self.with_words = set(by_words)
        self.with_all_words |= self._having_all_words(reader, by_words) if self.typed.words else self.with_words
        by_words.sort(key=lambda seq: seq not in self.with_all_words)
        self.seqs = list(dict.fromkeys([*self.best, *by_words]))

    def _rankings(self, reader: Reader, search: Search, scope: Scope) -> list[list[int]]:
        table, where = scope
        query = self.typed.words
        if query:
            seqs, words = text.ranked_seqs(reader, table, query, where, _ALL, search.names)
            self.words = list(dict.fromkeys([*self.words, *words]))
        else:
            seqs = listing.seqs_passing(reader, table, where)
        if table is NOTES:
            owners = search_conditions.owners_of_pages(reader, seqs)
            self._page_texts |= {owner: note for note, owner in reversed(owners.items())}
            seqs = [owners.get(seq, seq) for seq in seqs]
        in_pdfs = {each.node.seq: each for each in pdfs.ranked(reader, table, self.typed.phrase or query, where, _ALL)}
        self._in_pdfs |= in_pdfs
        cited = [work.seq for work in citations.cited(reader, table, query, where)]
        self.with_all_words.update(cited)
        return [cited, seqs, list(in_pdfs)]

    def _having_all_words(self, reader: Reader, seqs: Sequence[int]) -> set[int]:
        telling = text.telling_words(text.words(self.typed.words))[:_MOST_WORDS_COMPARED]
        if len(telling) < 2:
            return set(seqs)
        having: set[int] = set()
        for table in (ENTITIES, NOTES):
            where = Filter()
            for word in telling:
                where.meeting(search_conditions.holding(table, as_phrase(word) + "*" * (word == telling[-1])))
            having.update(listing.seqs_passing(reader, table, where))
        return having.intersection(seqs)


async def every_result(search: Search, ontology: Ontology, typed: Typed) -> Results:
    words, scopes = await search.store.read(lambda reader: scopes_of(reader, ontology, typed))
    typed = typed._replace(words=words)
    best = await best_hits(search, typed, scopes, _FUSED, by_meaning=True)
    results = Results(typed, {hit.node.seq: hit for hit in best})
    await search.store.read(lambda reader: results.add_the_rest(reader, search, scopes))
    return results
