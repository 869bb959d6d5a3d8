"""Which kinds, relations, fields or properties fit at a place in an unfinished query. It knows no Qt."""

from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.gui.api.properties import Listed
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Vocabulary
from khive_desktop.model.property_types import TYPE_TITLES
from khive_desktop.model.query.fields import RETURNABLE, TESTABLE, fields_of
from khive_desktop.model.query.pattern import SUBSTRATE_LABELS, kind_of_label
from khive_desktop.model.query.tokens import Token, as_name, tokens_of
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.substrate import Substrate

_NODES = (Substrate.ENTITY, Substrate.NOTE)
_MOST_OFFERS = 200


class Offer(NamedTuple):
    """A way to finish a word, and what sort of word it is."""

    word: str
    remark: str


class Names(NamedTuple):
    """What the open store has."""

    ontology: Ontology
    vocabulary: Vocabulary
    properties: Sequence[Listed]


def offers_at(text: str, offset: int, names: Names) -> tuple[str, list[Offer]]:
    """The start of a word that has been typed before `offset`, and the ways to finish it."""
    before = tokens_of(text[:offset])
    last = before[-1] if before and before[-1].end == offset else None
    is_begun = last and (last.kind == "word" or (last.kind == "unclosed" and last.text[0] == "`"))
    typed = before.pop().text if is_begun else ""
    start = typed.lstrip("`").casefold()
    fitting = [each for each in _fitting(before, text, names) if _bare(each.word).startswith(start)]
    return typed, [] if any(each.word == typed for each in fitting) else fitting[:_MOST_OFFERS]


def _bare(word: str) -> str:
    """A property is found by its own name."""
    return word.removeprefix("properties.").lstrip("`").casefold()


def _fitting(before: list[Token], text: str, names: Names) -> list[Offer]:
    ontology, vocabulary = names.ontology, names.vocabulary
    signs = [token.keyword for token in before]
    if len(signs) < 2:
        return []
    kinds = [Offer(as_name(word.name), f"your kind of {word.base}") for word in vocabulary.kinds]
    kinds += [Offer(kind, "kind") for kind in ontology.entity_kinds]
    kinds += [Offer(kind, "kind of note") for kind in ontology.note_kinds]
    kinds += [Offer(label, f"any {label}") for label in SUBSTRATE_LABELS]
    relations = [Offer(as_name(word.name), "your relation") for word in vocabulary.relations]
    relations += [
        Offer(as_name(word.inverse), f"{word.name}, backwards") for word in vocabulary.relations if word.inverse
    ]
    relations += [Offer(name, relation.category) for name, relation in RELATIONS.items()]
    if signs[0] == "SELECT":
        if signs[-1] != ":":
            return []
        return kinds if signs[-2] == "A" else relations + _as_offers(fields_of(_NODES, TESTABLE))
    bracket = next((sign for sign in reversed(signs) if sign in set("()[]{}")), "")
    if signs[-3:] == [".", "PROPERTIES", "."] and len(signs) > 3 and signs[-5:-4] != ["."]:
        return _properties(_substrates(before[-4], tokens_of(text), names), names)
    if signs[-1] == "." and signs[-3:-2] != ["."]:
        substrates = _substrates(before[-2], tokens_of(text), names)
        fields = _as_offers(fields_of(substrates, RETURNABLE if "RETURN" in signs else TESTABLE))
        return fields + _properties(substrates, names, "properties.")
    if bracket == "{" and signs[-1] in ("{", ","):
        substrates = (Substrate.EDGE,) if signs.count("[") > signs.count("]") else _NODES
        return _as_offers(fields_of(substrates, TESTABLE)) + _properties(substrates, names)
    return {"(:": kinds, "[:": relations, "[|": relations}.get(bracket + signs[-1], [])


def _as_offers(fields: list[str]) -> list[Offer]:
    return [Offer(field, "field") for field in fields]


def _properties(substrates: tuple[Substrate, ...], names: Names, start: str = "") -> list[Offer]:
    """The commonest first."""

    def holders(each: Listed) -> int:
        counts = {Substrate.ENTITY: each.entities, Substrate.NOTE: each.notes, Substrate.EDGE: each.edges}
        return sum(counts.get(substrate, 0) for substrate in substrates)

    held = (each.property for each in sorted(filter(holders, names.properties), key=holders, reverse=True))
    return [Offer(start + as_name(each.name), TYPE_TITLES[each.type].lower()) for each in held if each.name]


def _substrates(variable: Token, tokens: list[Token], names: Names) -> tuple[Substrate, ...]:
    """Going by the place in the pattern where the variable is declared."""
    for place, token in enumerate(tokens[1:] if variable.kind == "word" else (), 1):
        if token.text == variable.text and tokens[place - 1].keyword == "[":
            return (Substrate.EDGE,)
        if token.text == variable.text and tokens[place - 1].keyword == "(":
            after = [each.value for each in tokens[place + 1 : place + 3]]
            kind = kind_of_label(after[-1], names.ontology, names.vocabulary) if after[:1] == [":"] else None
            return kind[:1] if kind else _NODES
    return ()
