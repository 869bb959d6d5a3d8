"""The user's own kinds and relations. Each refines one of khive's, its base, and follows that one's rules."""

import re
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.relations import RELATIONS, known_relation, relation_in_words
from khive_desktop.model.values import name_key, normalized

Sort = Literal["kind", "relation"]
MAX_WORD_LENGTH = 64
_JOINTS = re.compile(r"[\s_-]+")
_NAMED_IN_A_REFUSAL = 30


class Word(NamedTuple):
    """`properties` are those that a kind's records usually have. It still answers to its former names."""

    seq: int
    sort: Sort
    name: str
    base: str
    inverse: str | None = None
    symmetric: bool = False
    colour: str | None = None
    icon: str | None = None
    properties: Sequence[str] = ()
    former_names: Sequence[str] = ()
    former_inverses: Sequence[str] = ()


class Meant(NamedTuple):
    """What the name of a relation stands for. By its inverse name, the edge runs from the second end to the first."""

    base: str
    own: str | None = None
    is_inverse: bool = False
    symmetric: bool = False

    @property
    def name(self) -> str:
        return self.own or self.base


def word_key(text: str) -> str:
    """The form in which words are compared: "Cited by" and `cited_by` are one."""
    return _JOINTS.sub(" ", name_key(text)).strip()


def tidy_word(text: str, field: str = "name") -> str:
    """The text as a word is stored. Refuses what cannot be one."""
    word = " ".join(normalized(text).split())
    if not word_key(word):
        raise InvalidInput(f"{field} must not be blank", field=field)
    if len(word) > MAX_WORD_LENGTH:
        raise InvalidInput(f"a kind or relation has at most {MAX_WORD_LENGTH} characters", field=field)
    if re.search(r"[\x00-\x1f\x7f]", word):
        raise InvalidInput("a kind or relation cannot hold a control character", field=field)
    return word


def _built_in(relation: str) -> Meant:
    return Meant(relation, symmetric=RELATIONS[relation].symmetric)


class Vocabulary:
    """The own words of a store at one moment, each sort in the order of names."""

    def __init__(self, words: Iterable[Word] = ()) -> None:
        self.words = tuple(sorted(words, key=lambda word: word_key(word.name)))
        self.kinds = tuple(word for word in self.words if word.sort == "kind")
        self.relations = tuple(word for word in self.words if word.sort == "relation")
        # The names of today come last, and so win over former ones.
        self._kinds = {word_key(name): word for word in self.kinds for name in word.former_names}
        self._kinds |= {word_key(word.name): word for word in self.kinds}
        spellings = [
            *((name, word, False) for word in self.relations for name in word.former_names),
            *((name, word, True) for word in self.relations for name in word.former_inverses),
            *((word.inverse, word, True) for word in self.relations if word.inverse),
            *((word.name, word, False) for word in self.relations),
        ]
        self._relations = {word_key(name): (word, is_inverse) for name, word, is_inverse in spellings}

    def kind(self, text: str) -> Word | None:
        return self._kinds.get(word_key(text)) if self._kinds else None

    def relation(self, text: str) -> Word | None:
        """By its name or its inverse."""
        return self._relations.get(word_key(text), (None,))[0]

    def find(self, sort: Sort, text: str) -> Word | None:
        return self.kind(text) if sort == "kind" else self.relation(text)

    def holder(self, sort: Sort, text: str) -> Word | None:
        """As `find`, without former names."""
        word = self.find(sort, text)
        return word if word and word_key(text) in (word_key(word.name), word_key(word.inverse or "")) else None

    def meant(self, text: str) -> Meant | None:
        """Any relation: khive's, an own one, or an own one's inverse."""
        if relation := known_relation(text):
            return _built_in(relation)
        if found := self._relations.get(word_key(text)):
            word, is_inverse = found
            return Meant(word.base, word.name, is_inverse and not word.symmetric, word.symmetric)
        return _built_in(relation) if (relation := relation_in_words(text.strip())) else None

    def parse_relation(self, text: str) -> Meant:
        if meant := self.meant(text):
            return meant
        valid = ", ".join([*RELATIONS, *self.names("relation")])
        raise InvalidInput(f"unknown relation {text!r}; valid: {valid}", field="relation")

    def names(self, sort: Sort) -> list[str]:
        """As many as a refusal has room for."""
        names = [word.name for word in self.words if word.sort == sort]
        return names if len(names) <= _NAMED_IN_A_REFUSAL else [*names[:_NAMED_IN_A_REFUSAL], "…"]

    def is_symmetric(self, relation: str, own: str | None = None) -> bool:
        word = self.relation(own) if own else None
        return word.symmetric if word else RELATIONS[relation].symmetric


NO_WORDS = Vocabulary()
