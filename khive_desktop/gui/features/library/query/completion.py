"""Which kinds, relations or fields fit at a place in an unfinished query. It knows no Qt."""

from typing import NamedTuple

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.query.fields import RETURNABLE, TESTABLE, fields_of
from khive_desktop.model.query.pattern import SUBSTRATE_LABELS, kind_of_label
from khive_desktop.model.query.tokens import Token, tokens_of
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.substrate import Substrate

_NODES = (Substrate.ENTITY, Substrate.NOTE)


class Offer(NamedTuple):
    """A way to finish a word, and what sort of word it is."""

    word: str
    remark: str


def offers_at(text: str, offset: int, ontology: Ontology) -> tuple[str, list[Offer]]:
    """The start of a word that has been typed before `offset`, and the ways to finish it."""
    before = tokens_of(text[:offset])
    typed = before.pop().text if before and before[-1].kind == "word" and before[-1].end == offset else ""
    fitting = [each for each in _fitting(before, text, ontology) if each.word.startswith(typed.lower())]
    return typed, [] if any(each.word == typed for each in fitting) else fitting


def _fitting(before: list[Token], text: str, ontology: Ontology) -> list[Offer]:
    signs = [token.keyword for token in before]
    if len(signs) < 2:
        return []
    kinds = [Offer(kind, "kind") for kind in ontology.entity_kinds]
    kinds += [Offer(kind, "kind of note") for kind in ontology.note_kinds]
    kinds += [Offer(label, f"any {label}") for label in SUBSTRATE_LABELS]
    relations = [Offer(name, relation.category) for name, relation in RELATIONS.items()]
    if signs[0] == "SELECT":
        if signs[-1] != ":":
            return []
        return kinds if signs[-2] == "A" else relations + _as_offers(fields_of(_NODES, TESTABLE))
    bracket = next((sign for sign in reversed(signs) if sign in set("()[]{}")), "")
    if signs[-1] == "." and signs[-3:-2] != ["."]:
        substrates = _substrates(before[-2], tokens_of(text), ontology)
        return _as_offers(fields_of(substrates, RETURNABLE if "RETURN" in signs else TESTABLE))
    if bracket == "{" and signs[-1] in ("{", ","):
        return _as_offers(fields_of(_NODES, TESTABLE))
    return {"(:": kinds, "[:": relations, "[|": relations}.get(bracket + signs[-1], [])


def _as_offers(fields: list[str]) -> list[Offer]:
    return [Offer(field, "field") for field in fields]


def _substrates(variable: Token, tokens: list[Token], ontology: Ontology) -> tuple[Substrate, ...]:
    """Going by the place in the pattern where the variable is declared."""
    for place, token in enumerate(tokens[1:] if variable.kind == "word" else (), 1):
        if token.text == variable.text and tokens[place - 1].keyword == "[":
            return (Substrate.EDGE,)
        if token.text == variable.text and tokens[place - 1].keyword == "(":
            after = [each.value for each in tokens[place + 1 : place + 3]]
            kind = kind_of_label(after[-1], ontology) if after[:1] == [":"] else None
            return kind[:1] if kind else _NODES
    return ()
