"""Which relation the key of a link stands for, as in `cites:: [[Paper]]`, and how a page's claims name it."""

from collections.abc import Iterable

from khive_desktop.model.ontology import End, Ontology
from khive_desktop.model.own_words import Meant, word_key
from khive_desktop.model.records import Entity, Provenance
from khive_desktop.model.relations import PLAIN_LINK, relation_in_words
from khive_desktop.packs.desktop.adoption import MOST_WORDS, Adoption, meant_by, term_of
from khive_desktop.packs.desktop.pages.folders.rows import is_written_here

#: Under these a link says what the page is, and not how it stands to another.
OF_THE_PAGE = frozenset(map(word_key, ("tags", "tag", "description", "doi", "citekey", "citation_key")))
_TURNED = "<"


def claim_for(meant: Meant, target_id: str) -> str:
    return f"{_TURNED * meant.is_inverse}{term_of(meant)} {target_id}"


def target_of(claim: str) -> str:
    return claim.rpartition(" ")[2]


def written_in(claim: str) -> Meant:
    term = claim.rpartition(" ")[0]
    return meant_by(term.removeprefix(_TURNED))._replace(is_inverse=term.startswith(_TURNED))


def offer_keys(words: Adoption, rows: Iterable[Provenance]) -> None:
    """Proposes those that name no relation yet, unless they are too many for a vocabulary."""
    keys = dict.fromkeys(key for row in rows for key in _finished_keys(row))
    new = [key for key in keys if word_key(key) not in OF_THE_PAGE and not words.meant(key)]
    for key in new if len(set(map(word_key, new))) <= MOST_WORDS else ():
        words.offer("relation", key, PLAIN_LINK)


def _finished_keys(row: Provenance) -> list[str]:
    """A page is saved while it is typed, so a key that has just taken another's place may be half of a word."""
    keys = [key for _, _, key, _ in row.fields.get("links", ()) if key]
    had = {key for _, given in row.edges.values() for key in given} if is_written_here(row) else set()
    return keys if had <= set(keys) else [key for key in keys if key in had]


class Keys:
    def __init__(self, ontology: Ontology, words: Adoption) -> None:
        self._ontology = ontology
        self._words = words

    def meant(self, claim: str) -> Meant:
        """As it is today: its word may have been renamed, merged or removed."""
        written = written_in(claim)
        if written.own is None:
            return written
        now = self._words.meant(written.own) or Meant(written.base)
        return now._replace(is_inverse=written.is_inverse != now.is_inverse)

    def earlier(self, row: Provenance) -> dict[tuple[str, str], str]:
        """A key keeps to the edge that it gave, which the user may have changed. A label is promoted in the Inbox."""
        return {
            (target_of(claim), word_key(key)): claim
            for claim, (_, keys) in row.edges.items()
            for key in keys
            if not relation_in_words(key) and bool(written_in(claim).own) == bool(self.meant(claim).own)
        }

    def claim(self, key: str, earlier: str | None, source: Entity, target: Entity, target_id: str) -> str:
        meant = self.meant(earlier) if earlier else key and self._words.meant(key)
        ends = [End.of(source), End.of(target)]
        if meant and self._ontology.allows(meant.base, *(reversed(ends) if meant.is_inverse else ends)):
            return earlier or claim_for(meant, target_id)
        return claim_for(Meant(PLAIN_LINK), target_id)
