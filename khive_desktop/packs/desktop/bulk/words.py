"""The kind or relation that a bulk change names, which may be a new word of the user's."""

from collections.abc import Iterator
from contextlib import contextmanager

from khive_desktop.model.errors import REFUSALS
from khive_desktop.model.ontology import KindMeant, Ontology
from khive_desktop.model.own_words import Meant
from khive_desktop.model.values import check_not_blank
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import define_kind, define_relation, read_vocabulary


@contextmanager
def given_as(field: str) -> Iterator[None]:
    """Lays a refusal at the argument that held the word."""
    try:
        yield
    except REFUSALS as error:
        error.details["field"] = field
        raise


def kind_meant(tx: Transaction, ontology: Ontology, text: str, *, define: bool, base: str | None = None) -> KindMeant:
    """A new word refines `base`, unless khive binds it to another kind."""
    if define and not (ontology.find_entity_kind(text) or read_vocabulary(tx).kind(text)):
        with given_as("kind"):
            define_kind(tx, ontology, check_not_blank(text, "kind"), None if ontology.kinds_behind(text) else base)
    return ontology.entity_kind_in(read_vocabulary(tx), text)


def relation_meant(tx: Transaction, ontology: Ontology, text: str, *, define: bool) -> Meant:
    if define and not read_vocabulary(tx).meant(text):
        with given_as("relation"):
            define_relation(tx, ontology, check_not_blank(text, "relation"))
    return read_vocabulary(tx).parse_relation(text)
