"""Reads and defines the user's own words."""

import re
from collections.abc import Sequence
from weakref import WeakKeyDictionary

from khive_desktop.model.errors import Conflict, InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Sort, Vocabulary, Word, tidy_word, word_key
from khive_desktop.model.relations import PLAIN_LINK, RELATIONS, relation_in_words
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import WORDS
from khive_desktop.store.transaction import Transaction

MAX_WORDS = 2000
DEFAULT_KIND = "concept"
_COLOUR = re.compile(r"#[0-9a-fA-F]{6}")
_ICON = re.compile(r"[a-z0-9-]{1,64}")
# Making a vocabulary costs several times what reading its rows does, and a bulk call asks for each of its records.
_last_read: WeakKeyDictionary[Reader, tuple[list[object], Vocabulary]] = WeakKeyDictionary()


def read_vocabulary(reader: Reader) -> Vocabulary:
    """One small query. A loop over many records reads it once, before."""
    rows = reader.db.execute(WORDS.select).fetchall()
    if reader not in _last_read or _last_read[reader][0] != rows:
        _last_read[reader] = rows, Vocabulary(map(WORDS.decode, rows))
    return _last_read[reader][1]


def checked_word(vocabulary: Vocabulary, ontology: Ontology, word: Word) -> Word:
    """The word as it is stored, new or changed. Refuses one that khive or another word stands in the way of."""
    word = word._replace(
        name=tidy_word(word.name),
        colour=_checked_colour(word.colour),
        properties=list(dict.fromkeys(filter(None, map(str.strip, word.properties)))),
    )
    if word.icon is not None and not _ICON.fullmatch(word.icon):
        raise InvalidInput("an icon is the name of a Material Design icon, such as flask", field="icon")
    word = _checked_kind(ontology, word) if word.sort == "kind" else _checked_relation(word)
    for field, text in (("name", word.name), ("inverse", word.inverse)):
        holder = vocabulary.holder(word.sort, text) if text else None
        if holder and holder.seq != word.seq:
            role = (
                f"a {word.sort}" if word_key(holder.name) == word_key(text or "") else f"the inverse of “{holder.name}”"
            )
            raise Conflict(f"“{text}” is {role} already", reason="word_exists", field=field)
    return word


def _checked_colour(colour: str | None) -> str | None:
    if colour is not None and not _COLOUR.fullmatch(colour):
        raise InvalidInput("a colour is written like #3b82f6", field="colour")
    return colour and colour.lower()


def _checked_kind(ontology: Ontology, word: Word) -> Word:
    if ontology.is_kind(word.name):
        raise InvalidInput(f"“{word.name}” is a built-in kind; choose another word", field="name")
    if word.inverse or word.symmetric:
        raise InvalidInput("only a relation has an inverse or is symmetric", field="inverse")
    base = ontology.find_entity_kind(word.base)
    if base is None:
        raise InvalidInput(f"unknown base {word.base!r}; valid: {', '.join(ontology.entity_kinds)}", field="base")
    bound = ontology.kinds_behind(word.name)
    if bound and base[0] not in bound:
        raise InvalidInput(f"“{word.name}” is a built-in sort of {bound[0]}, so that stays its base", field="base")
    return word._replace(base=base[0])


def _checked_relation(word: Word) -> Word:
    inverse = None if word.inverse is None else tidy_word(word.inverse, "inverse")
    for field, text in (("name", word.name), ("inverse", inverse)):
        if text and relation_in_words(word_key(text)):
            raise InvalidInput(f"“{text}” is a built-in relation; choose another word", field=field)
    base = relation_in_words(word.base.strip())
    if base is None:
        raise InvalidInput(f"unknown base {word.base!r}; valid: {', '.join(RELATIONS)}", field="base")
    if inverse and word_key(inverse) == word_key(word.name):
        return word._replace(base=base, inverse=None, symmetric=True)
    symmetric = word.symmetric or RELATIONS[base].symmetric
    if symmetric and inverse:
        raise InvalidInput("a symmetric relation reads the same from both ends, so it has no inverse", field="inverse")
    return word._replace(base=base, inverse=inverse, symmetric=symmetric)


def _defined(tx: Transaction, ontology: Ontology, word: Word) -> Word:
    vocabulary = read_vocabulary(tx)
    if len(vocabulary.words) >= MAX_WORDS:
        raise InvalidInput(f"a store holds at most {MAX_WORDS:,} own kinds and relations", field="name")
    word = checked_word(vocabulary, ontology, word)
    tx.name = f"Define the {word.sort} “{word.name}”"
    return tx.add(word._replace(seq=tx.next_seq(WORDS)))


def _named(reader: Reader, sort: Sort, name: str) -> Word | None:
    word = read_vocabulary(reader).find(sort, name)
    return word if word and word_key(word.name) == word_key(name) else None


def base_of_new_kind(ontology: Ontology, name: str, wished: str | None = None) -> str:
    """A word that khive binds to a kind refines that, whatever was `wished`."""
    bound = ontology.kinds_behind(name)
    return wished if wished and wished in (bound or ontology.entity_kinds) else next(iter(bound), DEFAULT_KIND)


def define_kind(
    tx: Transaction,
    ontology: Ontology,
    name: str,
    base: str | None = None,
    *,
    colour: str | None = None,
    icon: str | None = None,
    properties: Sequence[str] = (),
) -> Word:
    """A kind of that name is returned as it is."""
    base = base or base_of_new_kind(ontology, name)
    word = Word(0, "kind", name, base, colour=colour, icon=icon, properties=properties)
    return _named(tx, "kind", name) or _defined(tx, ontology, word)


def define_relation(
    tx: Transaction,
    ontology: Ontology,
    name: str,
    base: str | None = None,
    *,
    inverse: str | None = None,
    symmetric: bool = False,
    colour: str | None = None,
    icon: str | None = None,
    properties: Sequence[str] = (),
) -> Word:
    """A relation of that name is returned as it is."""
    word = Word(0, "relation", name, base or PLAIN_LINK, inverse, symmetric, colour, icon, properties)
    return _named(tx, "relation", name) or _defined(tx, ontology, word)
