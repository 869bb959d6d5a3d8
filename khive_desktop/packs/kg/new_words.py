"""A kind or a relation of the user's own, as a verb or a proposal asks for it."""

from khive_desktop.model.errors import Conflict
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Word, word_key
from khive_desktop.runtime.params import Params
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import define_kind, define_relation


class NewWord(Params):
    name: str
    """Up to 64 characters. Letter case, and spaces against `_` or `-`, do not tell two words apart."""
    colour: str | None = None
    """Such as `#3b82f6`."""
    icon: str | None = None
    """The name of a Material Design icon, such as `flask`."""
    properties: list[str] | None = None
    """The properties that its records usually have."""

    def define(self, tx: Transaction, ontology: Ontology) -> Word:
        raise NotImplementedError

    def _refuse_if_otherwise(self, word: Word, **asked: object) -> Word:
        for field, value in asked.items():
            if value is not None and word_key(str(value)) != word_key(str(getattr(word, field))):
                message = f"the {word.sort} “{word.name}” is defined otherwise; desktop.change_word changes its {field}"
                raise Conflict(message, reason="word_exists", field=field)
        return word


class NewKind(NewWord):
    base: str | None = None
    """The built-in entity kind whose rules it follows: `concept`, or the kind of which its name is a subtype."""

    def define(self, tx: Transaction, ontology: Ontology) -> Word:
        look = self.model_dump(include={"colour", "icon", "properties"}, exclude_none=True)
        word = define_kind(tx, ontology, self.name, self.base, **look)
        return self._refuse_if_otherwise(word, base=self.base and ontology.entity_kind(self.base)[0], **look)


class NewRelation(NewWord):
    base: str | None = None
    """The built-in relation whose rules it follows: by default `links_to`, which joins any two entities."""
    inverse: str | None = None
    """What it is called from the other end, such as "cited by". Linking by that name turns the edge round."""
    symmetric: bool = False
    """Whether it reads the same from both ends."""

    def define(self, tx: Transaction, ontology: Ontology) -> Word:
        look = self.model_dump(include={"colour", "icon", "properties"}, exclude_none=True)
        word = define_relation(
            tx, ontology, self.name, self.base, inverse=self.inverse, symmetric=self.symmetric, **look
        )
        inverse = None if word.symmetric and word_key(self.inverse or "") == word_key(word.name) else self.inverse
        return self._refuse_if_otherwise(
            word, base=self.base, inverse=inverse, symmetric=self.symmetric or None, **look
        )
