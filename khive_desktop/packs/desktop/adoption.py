"""Words that come from outside. Each becomes the store's own when the first record is given it."""

from contextlib import suppress

from khive_desktop.model.errors import REFUSALS, Conflict
from khive_desktop.model.ontology import KindMeant, Ontology
from khive_desktop.model.own_words import Meant, Sort, Word, word_key
from khive_desktop.model.relations import RELATIONS
from khive_desktop.store.tables import WORDS
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import MAX_WORDS, checked_word, read_vocabulary

#: A column, or a folder's keys, with more different words than this is no vocabulary.
MOST_WORDS = 100


def term_of(meant: Meant) -> str:
    """How provenance names the relation of an edge that a source gave."""
    return f"{meant.base}/{meant.own}" if meant.own else meant.base


def meant_by(term: str) -> Meant:
    base, _, own = term.partition("/")
    return Meant(base, own or None, symmetric=base in RELATIONS and RELATIONS[base].symmetric)


def reads_as_a_word(text: str) -> bool:
    """A number, an address or several lines may be a value or a label, but name no kind or relation."""
    return any(map(str.isalpha, text)) and "\n" not in text and "://" not in text


def names_by_sort(added: list[Word]) -> dict[str, list[str]]:
    """For a report, which has `new_kinds` and `new_relations` where there are any."""
    names: dict[str, list[str]] = {}
    for word in added:
        names.setdefault(f"new_{word.sort}s", []).append(word.name)
    return names


class Adoption:
    """`known` are the words that the store had before, and `added` those that have been kept since."""

    def __init__(self, tx: Transaction, ontology: Ontology) -> None:
        self._tx = tx
        self._ontology = ontology
        self.known = read_vocabulary(tx)
        self.added: list[Word] = []
        self._new: dict[tuple[Sort, str], Word] = {}
        self._settled: dict[tuple[Sort, str, str], str] = {}

    def propose(self, word: Word) -> Word:
        """As it will be stored, or an earlier proposal of that name. Refuses what cannot be a word."""
        key = word.sort, word_key(word.name)
        if key not in self._new:
            if len(self.known.words) + len(self._new) >= MAX_WORDS:
                raise Conflict(f"a store holds at most {MAX_WORDS:,} own kinds and relations", reason="too_many_words")
            if word.inverse and self._is_taken(word.sort, word.inverse):
                word = word._replace(inverse=None)
            self._new[key] = checked_word(self.known, self._ontology, word._replace(seq=0))
        return self._new[key]

    def _is_taken(self, sort: Sort, name: str) -> bool:
        return bool(self.known.holder(sort, name)) or (sort, word_key(name)) in self._new

    def offer(self, sort: Sort, text: str, base: str) -> Word | None:
        """As `propose`, for a file's word that may as well stay a tag or a label."""
        with suppress(*REFUSALS):
            if reads_as_a_word(text):
                return self.propose(Word(0, sort, text, base))
        return None

    def keep(self, sort: Sort, name: str | None) -> None:
        """A record is about to have this word. Reading a file again thus brings back no word that was removed."""
        if name and (word := self._new.get(key := (sort, word_key(name)))) and not word.seq:
            self._new[key] = self._tx.add(word._replace(seq=self._tx.next_seq(WORDS)))
            self.added.append(self._new[key])

    def agreed(self, word: Word, *, follows_renames: bool = True) -> Word:
        """The store's word for one whose base is settled, or else a proposal. Refuses one that means otherwise here."""
        found = self.known.find(word.sort, word.name)
        is_named_so = found and word_key(found.name) == word_key(word.name)
        if found and not is_named_so and follows_renames and found.base == word.base:
            is_named_so = word_key(word.name) in map(word_key, found.former_names)
        ours = found if found and is_named_so else self.propose(word)
        if ours.base != word.base:
            reason = f"“{word.name}” is a sort of {ours.base} here, and not of {word.base}; rename one of the two"
            raise Conflict(reason, reason="base_differs")
        return ours

    def name_for(self, sort: Sort, name: str | None, base: str, *, follows_renames: bool = True) -> str | None:
        """As `agreed`, for the word of one record."""
        if name is None:
            return None
        if (key := (sort, name, base)) not in self._settled:
            self._settled[key] = self.agreed(Word(0, sort, name, base), follows_renames=follows_renames).name
        return self._settled[key]

    def chosen_kind(self, text: str) -> KindMeant:
        """A kind that the user names: one that there is, or as `BASE/WORD` one that may be new."""
        base, _, name = text.partition("/")
        if not (name and (found := self._ontology.find_entity_kind(base))) or self.known.kind(text):
            return self._ontology.entity_kind_in(self.known, text)
        return KindMeant(*found, self.agreed(Word(0, "kind", name, found[0])).name)

    def meant(self, text: str) -> Meant | None:
        """A relation of khive's, of the store's, or one that has been proposed."""
        word = self._new.get(("relation", word_key(text)))
        return self.known.meant(text) or (word and Meant(word.base, word.name, symmetric=word.symmetric))

    def present_name(self, sort: Sort, name: str | None) -> str | None:
        """Of a word that a source gave, and that may have been renamed or merged since."""
        word = self.known.find(sort, name) if name else None
        return word.name if word else name

    def is_new(self, sort: Sort, name: str) -> bool:
        return (sort, word_key(name)) in self._new
