"""The verbs for the user's own kinds and relations."""

from collections.abc import Callable
from functools import partial

from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Sort, Word
from khive_desktop.model.relations import RELATIONS
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.long_work import CHILD_FROM_ROWS
from khive_desktop.packs.desktop.words import rewording
from khive_desktop.packs.desktop.words.first_use import use_new_word
from khive_desktop.packs.kg.new_words import NewKind, NewRelation
from khive_desktop.packs.kg.read import visible
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.store import listing
from khive_desktop.store.listing import Filter
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import EDGES, ENTITIES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import read_vocabulary

_FIELDS = {
    "kind": ("name", "base", "colour", "icon", "properties", "former_names"),
    "relation": ("name", "base", "inverse", "symmetric", "colour", "icon", "properties", "former_names"),
}


def _shown(word: Word) -> Json:
    values = {name: getattr(word, name) for name in _FIELDS[word.sort]}
    return {name: list(value) if isinstance(value, tuple) else value for name, value in values.items()}


def _counts(reader: Reader, sort: Sort, where: Filter) -> dict[str, int]:
    if sort == "kind":
        return listing.counts_by(reader, ENTITIES, "own_kind", where)
    return listing.counts_by(reader, EDGES, "own_relation", where)


@verb("desktop.define_kind", "Declaration")
async def define_kind(call: Call, params: NewKind) -> Json:
    """Adds a kind of the user's own, which refines a built-in one. Defining it again changes nothing."""
    return _shown(await call.write(partial(params.define, ontology=call.runtime.ontology)))


@verb("desktop.define_relation", "Declaration")
async def define_relation(call: Call, params: NewRelation) -> Json:
    """Adds a relation of the user's own. A pair may have one edge for each, and an entity one to itself."""
    return _shown(await call.write(partial(params.define, ontology=call.runtime.ontology)))


@verb("desktop.vocabulary", "Assertive")
async def vocabulary(call: Call, params: Params) -> Json:
    """The user's own kinds and relations, each with a `count` of its live records, and the built-in ones."""

    def read(reader: Reader) -> Json:
        words = read_vocabulary(reader)
        listed = {}
        for name, own in (("kinds", words.kinds), ("relations", words.relations)):
            counts = _counts(reader, own[0].sort, visible(call).live()) if own else {}
            listed[name] = [_shown(word) | {"count": counts.get(word.name, 0)} for word in own]
        return listed

    built_in = {"kinds": list(call.runtime.ontology.entity_kinds), "relations": list(RELATIONS)}
    return await call.read(read) | {"built_in": built_in}


class WordParams(Params):
    name: str
    """An own kind or relation."""
    sort: Sort | None = None
    """`kind` or `relation`, where both have this name."""


class ChangeParams(WordParams):
    new_name: str | None = None
    """Renames it on all its records. It still answers to the old name."""
    base: str | None = None
    """Another built-in kind or relation to refine. Entities change as in `desktop.reclassify`."""
    inverse: str | None = None
    """What a relation is called from its other end; null clears it."""
    symmetric: bool | None = None
    """Whether a relation reads the same from both ends. Two opposite edges then become one."""
    colour: str | None = None
    """Such as `#3b82f6`; null clears it."""
    icon: str | None = None
    """The name of a Material Design icon; null clears it."""
    properties: list[str] | None = None
    """Replaces the properties that its records usually have."""


class MergeParams(WordParams):
    into: str
    """The word that its records get: an own one, an inverse, or a built-in one."""


def _change(tx: Transaction, ontology: Ontology, params: ChangeParams) -> Json:
    word = rewording.word_named(read_vocabulary(tx), params.name, params.sort)
    changes = params.model_dump(include={"inverse", "colour", "icon"}, exclude_unset=True)
    changes |= params.model_dump(include={"base", "symmetric", "properties"}, exclude_none=True)
    changes |= {} if params.new_name is None else {"name": params.new_name}
    changed, outcome = rewording.change_word(tx, ontology, word, changes)
    return _shown(changed) | outcome


def _merge(tx: Transaction, ontology: Ontology, params: MergeParams) -> Json:
    word = rewording.word_named(read_vocabulary(tx), params.name, params.sort)
    return {"removed": word.name} | rewording.merge_words(tx, ontology, word, params.into)


def _remove(tx: Transaction, ontology: Ontology, params: WordParams) -> Json:
    word = rewording.word_named(read_vocabulary(tx), params.name, params.sort)
    return {"removed": word.name} | rewording.remove_word(tx, ontology, word)


async def _reword(call: Call, job: Callable[..., Json], params: WordParams) -> Json:
    def size(reader: Reader) -> int:
        word = rewording.word_named(read_vocabulary(reader), params.name, params.sort)
        return _counts(reader, word.sort, Filter().equal(f"own_{word.sort}", word.name)).get(word.name, 0)

    work = partial(job, ontology=call.runtime.ontology, params=params)
    return await call.write(work, in_child=await call.read(size) >= CHILD_FROM_ROWS)


@verb("desktop.change_word", "Declaration")
async def change_word(call: Call, params: ChangeParams) -> Json:
    """Renames an own kind or relation, or changes what is given of it."""
    if params.named().isdisjoint(("new_name", "base", "symmetric")):
        return await call.write(partial(_change, ontology=call.runtime.ontology, params=params))
    return await _reword(call, _change, params)


@verb("desktop.merge_words", "Declaration")
async def merge_words(call: Call, params: MergeParams) -> Json:
    """Gives all the records of an own word another, and removes it. Edges that then meet become one."""
    return await _reword(call, _merge, params)


@verb("desktop.remove_word", "Declaration")
async def remove_word(call: Call, params: WordParams) -> Json:
    """Removes an own word. Its records stay, with its base, and edges keep it as a label; self-edges are removed."""
    return await _reword(call, _remove, params)


HANDLERS = (define_kind, define_relation, use_new_word, vocabulary, change_word, merge_words, remove_word)
