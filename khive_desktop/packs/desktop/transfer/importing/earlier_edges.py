"""Finds the edge that a row gave before under another relation: by another mapping, or as a label."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from khive_desktop.formats.records import EdgeRow
from khive_desktop.model.own_words import Meant, word_key
from khive_desktop.model.relations import PLAIN_LINK, relation_in_words
from khive_desktop.packs.desktop.adoption import meant_by
from khive_desktop.packs.desktop.transfer.importing.claims import OTHER_CLAIMS, Claim


class Earlier(NamedTuple):
    """One of `holder`'s claims, to an edge that leads to `far`."""

    holder: Claim
    far: Claim
    term: str

    @property
    def name(self) -> str:
        return f"{self.term} {self.far.seq}"

    @property
    def given(self) -> list[Any]:
        given: list[Any] = self.holder.edges[self.name]
        return given

    def has_label(self, word: str) -> bool:
        labels = (self.given[2] or {}).get("labels")
        return isinstance(labels, list) and word_key(word) in (word_key(str(label)) for label in labels)

    def is_of(self, row: EdgeRow, meant: Meant, values: list[object]) -> bool:
        """Whether this row gave it. `values` are the weight and metadata that the row gives now."""
        base, own, *_ = meant_by(self.term)
        if own:
            return word_key(row.word) == (self.given[3] if self.given[3:] else word_key(own))
        named = relation_in_words(row.word)
        if named and base not in (named, PLAIN_LINK):
            return False
        # The edges of two own words may well have the same values.
        is_alike = self.given[1:3] == values and not (meant.own and row.word)
        return is_alike or base == named or self.has_label(row.word)


class EarlierEdges:
    def __init__(self) -> None:
        self._terms: dict[str, None] = {}

    def learn(self, claims: Iterable[Claim]) -> None:
        names = (name for claim in claims if claim.stored for name in claim.stored.edges)
        self._terms |= {name.rpartition(" ")[0]: None for name in names if not name.startswith(OTHER_CLAIMS)}

    def between(self, source: Claim, target: Claim, *, either_way: bool) -> Iterator[Earlier]:
        """A symmetric edge is claimed by one of its ends, which may be the other."""
        if not source.stored or target.is_remade:
            return
        for term in self._terms:
            if f"{term} {target.seq}" in source.edges:
                yield Earlier(source, target, term)
            elif f"{term} {source.seq}" in target.edges and (either_way or meant_by(term).symmetric):
                yield Earlier(target, source, term)
