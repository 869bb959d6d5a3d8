"""The citations among one namespace's papers, as their PDFs give them."""

from collections.abc import Collection

import orjson

from khive_desktop.formats.references.cited import Catalogue, Cited, work
from khive_desktop.model.text import words_of
from khive_desktop.packs.desktop.suggestions.suggestion import Suggestion, from_citation
from khive_desktop.store import pdf_texts, suggestions
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES


def match_pdfs(reader: Reader, namespace: str, content_refs: Collection[str]) -> dict[str, list[Cited]]:
    papers = suggestions.papers(reader, namespace)
    catalogue = Catalogue(work(seq, title, author, orjson.loads(fields)) for seq, title, author, fields in papers)
    return {each: catalogue.cited_in(pdf_texts.texts_of(reader, each)) for each in content_refs}


class Citations:
    """Keeps what each PDF cites, until a paper changes."""

    def __init__(self, namespace: str) -> None:
        self._namespace = namespace
        self._step = -1
        self._papers = 0
        self.found: dict[str, list[Cited]] = {}

    def pdfs(self, reader: Reader) -> list[tuple[int, str]]:
        """Those that may cite something. It forgets what is out of date."""
        pdfs = suggestions.read_pdfs(reader, self._namespace)
        if pdfs and (step := suggestions.last_change_of_an_entity(reader)) != self._step:
            papers = hash(tuple(suggestions.papers(reader, self._namespace)))
            self.found = self.found if papers == self._papers else {}
            self._step, self._papers = step, papers
        return pdfs


def still_open(reader: Reader, pdfs: list[tuple[int, str]], found: dict[str, list[Cited]]) -> list[Suggestion]:
    settled = suggestions.edges_from(reader, {seq for seq, _ in pdfs}) | suggestions.rejected(reader)
    holders = set(pdfs)
    seqs = {seq for seq, _ in pdfs} | {each.seq for _, ref in pdfs for each in found[ref]}
    titles = {paper.seq: words_of(paper.name) for paper in reader.records(ENTITIES, seqs)}
    # A paper's own title and DOI stand on its pages too, and the library may have it twice.
    made = (
        from_citation(seq, ref, each)
        for seq, ref in pdfs
        for each in found[ref]
        if (each.seq, ref) not in holders and titles.get(each.seq) != titles.get(seq)
    )
    return list({each.triple: each for each in made if each.triple not in settled}.values())
