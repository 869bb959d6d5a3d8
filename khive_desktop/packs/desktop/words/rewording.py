"""Changes, merges and removes own words, with the records that bear them, those in the trash too."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.other_values import OTHER_VALUES, other_values, with_other_values
from khive_desktop.model.own_words import Meant, Sort, Vocabulary, Word, word_key
from khive_desktop.model.pages import FROM_PAGE
from khive_desktop.model.records import Edge, is_live, natural_key, quoted, turned, with_labels_added
from khive_desktop.model.relations import check_metadata
from khive_desktop.model.values import Json
from khive_desktop.packs.kg.changing_kind import give_kind
from khive_desktop.packs.kg.delete import remove_edges
from khive_desktop.packs.kg.rewiring import yield_to_twin
from khive_desktop.store.regrouping import in_stored_order
from khive_desktop.store.renames import RENAMING
from khive_desktop.store.tables import EDGES, ENTITIES
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import checked_word, read_vocabulary

T = TypeVar("T")

_PROGRESS_EVERY = 2000


def word_named(words: Vocabulary, name: str, sort: Sort | None) -> Word:
    sorts: Sequence[Sort] = [sort] if sort else ["kind", "relation"]
    # A name of today goes before one that a word of the other sort once had.
    for find in (words.holder, words.find):
        found = [word for each in sorts if (word := find(each, name))]
        if len(found) > 1:
            raise InvalidInput(f"“{name}” is both a kind and a relation; say which by sort", field="sort")
        if found:
            return found[0]
    raise NotFound(f"“{name}” is not one of your own {f'{sort}s' if sort else 'kinds or relations'}", field="name")


def _reported(tx: Transaction, records: Sequence[T]) -> Iterator[T]:
    for done, record in enumerate(records, 1):
        if done % _PROGRESS_EVERY == 0:
            tx.progress("Rewording", done / len(records))
        yield record


def _reword_entities(tx: Transaction, ontology: Ontology, word: Word, base: str, own: str | None) -> Json:
    entities = tx.select(ENTITIES, "WHERE own_kind = ?", word.name)
    converted = 0
    for entity in _reported(tx, entities):
        if entity.kind == base:
            tx.save(entity, entity._replace(own_kind=own))
        else:
            converted += give_kind(tx, ontology, entity, base, own_kind=own)[1]
    return {"records": sum(map(is_live, entities)), "edges_converted": converted}


def _fold(tx: Transaction, edge: Edge, twin: Edge) -> None:
    """The twin gains the edge's labels, notes and properties. A value that differs is kept beside the twin's."""
    yield_to_twin(tx, twin, edge, fold=True)
    if is_live(edge) and edge.metadata:
        (twin,) = tx.records(EDGES, [twin.seq])
        given = {key: value for key, value in edge.metadata.items() if key not in ("labels", FROM_PAGE, OTHER_VALUES)}
        kept = with_other_values(given | (twin.metadata or {}), {key: [value] for key, value in given.items()})
        tx.save(twin, twin._replace(metadata=with_other_values(kept, other_values(edge.metadata)) or twin.metadata))


def _check_legal(tx: Transaction, ontology: Ontology, edge: Edge, changed: Edge, field: str) -> None:
    if edge.target_backend:
        raise InvalidInput(f"{quoted(edge)} leads to another backend, and must keep its relation", field=field)
    ends = tx.ends_of([changed])
    source, target = ends[changed.source_seq], ends[changed.target_seq]
    try:
        ontology.check_ends(changed.relation, source, target, changed.own_relation)
        check_metadata(changed.relation, changed.metadata)
    except InvalidInput as refusal:
        place = f"from {quoted(source)} to {quoted(target)}{'' if is_live(edge) else ', in the trash,'}"
        raise InvalidInput(f"{quoted(edge)} {place} is in the way: {refusal.reason}", field=field) from None


def _reword_edges(tx: Transaction, ontology: Ontology, word: Word, meant: Meant, field: str) -> Json:
    edges = tx.select(EDGES, "WHERE own_relation = ? ORDER BY seq", word.name)
    folded = 0
    for edge in _reported(tx, edges):
        changed = edge._replace(relation=meant.base, own_relation=meant.own)
        changed = in_stored_order(turned(changed) if meant.is_inverse else changed)
        is_bare_loop = edge.source_seq == edge.target_seq and meant.own is None
        if meant.base != edge.relation or meant.is_inverse or is_bare_loop:
            _check_legal(tx, ontology, edge, changed, field)
        twin = tx.edge_at(*natural_key(changed))
        if twin and twin.seq != edge.seq:
            _fold(tx, changed, twin)
            remove_edges(tx, [edge])
            folded += is_live(edge)
        else:
            tx.save(edge, changed)
    return {"records": sum(map(is_live, edges)), "edges_folded": folded}


def _fold_opposites(tx: Transaction, word: Word) -> int:
    """Once a relation is symmetric, the two edges that run each way between a pair are one."""
    first: dict[tuple[str, int, int], Edge] = {}
    folded = 0
    for edge in tx.select(EDGES, "WHERE own_relation = ? ORDER BY seq", word.name):
        if opposite := first.get((edge.namespace, edge.target_seq, edge.source_seq)):
            _fold(tx, edge, opposite)
            remove_edges(tx, [edge])
            folded += is_live(edge)
        else:
            first[edge.namespace, edge.source_seq, edge.target_seq] = edge
    return folded


def _remembering(word: Word, ontology: Ontology, names: Sequence[str | None], inverses: Sequence[str | None]) -> Word:
    """So that a file, a page or a program that still has a former name does not bring that word back."""

    def kept(texts: Sequence[str | None]) -> list[str]:
        current = {word_key(word.name), word_key(word.inverse or "")}
        return list({word_key(text): text for text in texts if text and word_key(text) not in current}.values())

    former_names = kept([*word.former_names, *names])
    if word.sort == "kind":
        former_names = [name for name in former_names if word.base in (ontology.kinds_behind(name) or [word.base])]
    return word._replace(former_names=former_names, former_inverses=kept([*word.former_inverses, *inverses]))


def change_word(tx: Transaction, ontology: Ontology, word: Word, changes: Json) -> tuple[Word, Json]:
    """`changes` are fields of a `Word`. Returns it as it is now, with what became of its records."""
    if changes.get("symmetric") and "inverse" not in changes:
        changes = changes | {"inverse": None}
    elif changes.get("inverse") and "symmetric" not in changes:
        changes = changes | {"symmetric": False}
    changed = checked_word(read_vocabulary(tx), ontology, word._replace(**changes))
    changed = _remembering(changed, ontology, [word.name], [word.inverse])
    outcome: Json = {}
    folded = _fold_opposites(tx, word) if changed.symmetric and not word.symmetric else 0
    if (changed.name, changed.base) != (word.name, word.base):
        if word.sort == "kind":
            outcome = _reword_entities(tx, ontology, word, changed.base, changed.name)
        else:
            outcome = _reword_edges(tx, ontology, word, Meant(changed.base, changed.name), "base")
    is_renamed = changed.name != word.name
    tx.name = (
        f"{RENAMING}the {word.sort} “{word.name}” to “{changed.name}”"
        if is_renamed
        else f"Edit the {word.sort} “{word.name}”"
    )
    return tx.save(word, changed), outcome | ({"edges_folded": folded} if folded else {})


def merge_words(tx: Transaction, ontology: Ontology, word: Word, into: str) -> Json:
    """`into` may be built in, or an inverse, which turns the edges round."""
    words = read_vocabulary(tx)
    try:
        kind = ontology.entity_kind_in(words, into) if word.sort == "kind" else None
        meant = Meant(kind.base, kind.own) if kind else words.parse_relation(into)
    except InvalidInput as refusal:
        raise InvalidInput(refusal.reason, field="into") from None
    if meant.own == word.name:
        raise InvalidInput("a word cannot be merged into itself", field="into")
    if kind:
        outcome = _reword_entities(tx, ontology, word, meant.base, meant.own)
    else:
        outcome = _reword_edges(tx, ontology, word, meant, "into")
    tx.remove_all([word])
    if survivor := words.find(word.sort, meant.own or ""):
        names, inverses = [word.name, *word.former_names], [word.inverse, *word.former_inverses]
        gaining = survivor._replace(properties=list(dict.fromkeys([*survivor.properties, *word.properties])))
        tx.save(
            survivor, _remembering(gaining, ontology, *((inverses, names) if meant.is_inverse else (names, inverses)))
        )
    tx.name = f"Merge the {word.sort} “{word.name}” into “{meant.name}”"
    return outcome | {"into": meant.name}


def remove_word(tx: Transaction, ontology: Ontology, word: Word) -> Json:
    """Its records stay, with its base. An edge keeps the word as a label; one from an entity to itself cannot stay."""
    if word.sort == "kind":
        outcome = _reword_entities(tx, ontology, word, word.base, None)
    else:
        edges = tx.select(EDGES, "WHERE own_relation = ?", word.name)
        loops = [edge for edge in edges if edge.source_seq == edge.target_seq]
        remove_edges(tx, loops)
        for edge in _reported(tx, edges):
            if edge.source_seq != edge.target_seq:
                tx.save(edge, with_labels_added(edge, [word.name]))
        outcome = _reword_edges(tx, ontology, word, Meant(word.base), "name")
        outcome["self_edges_removed"] = sum(map(is_live, loops))
    tx.remove_all([word])
    tx.name = f"Remove the {word.sort} “{word.name}”"
    return outcome
