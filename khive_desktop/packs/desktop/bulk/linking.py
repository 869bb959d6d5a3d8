"""Verbs that link many records: all to one, or each to the entities that a column names."""

import re
from collections import Counter
from functools import partial

from khive_desktop.model.columns import Column, texts_in
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.pages import is_from_page, taken_over
from khive_desktop.model.records import Endpoint, Entity, GraphRecord, counted, is_live, node_name, quoted, shortened
from khive_desktop.model.relations import IMPLIED_DEPENDENCY_KINDS
from khive_desktop.model.text import folded
from khive_desktop.model.values import Json, name_key, new_id
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.desktop.bulk.batch import Batch, BatchParams, run_batch
from khive_desktop.packs.desktop.bulk.cells import ColumnParams
from khive_desktop.packs.desktop.bulk.patterns import Search
from khive_desktop.packs.desktop.bulk.words import kind_meant, relation_meant
from khive_desktop.packs.kg.link import Link, new_edge, stored_order
from khive_desktop.runtime.pack import Call, verb
from khive_desktop.runtime.params import Params
from khive_desktop.runtime.rules import edge_written
from khive_desktop.store.reader import NODE_TABLES
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction

_WIKILINK = re.compile(r"\[\[([^\[\]|#]+)[^\[\]]*\]\]")


class RelationParams(Params):
    relation: str = "links_to"
    """One of the 20 relations, an own one or its inverse."""
    reverse: bool = False
    """Makes the edges end at these records, where they would start there."""
    define: bool = False
    """Makes an unknown word an own word, in the same step."""


class LinkAllParams(RelationParams, BatchParams):
    target: str
    """The record to link to, by id or exact name."""


class ToEntitiesParams(RelationParams, ColumnParams):
    kind: str = "concept"
    """Of the entities. One of this kind that has the value as its name or alias is used, and else one is made."""
    separator: str | None = None
    """Splits each text. The items of a list are values anyway."""
    regex: bool = False
    """Reads `separator` as a regular expression."""
    clear: bool = False
    """Clears each cell once it is linked."""


class _Linker:
    """Makes the edges of one relation. One that is there already keeps its weight and properties."""

    def __init__(self, tx: Transaction, ontology: Ontology, params: RelationParams) -> None:
        self._tx = tx
        self._ontology = ontology
        self._meant = relation_meant(tx, ontology, params.relation, define=params.define)
        self._is_reversed = params.reverse != self._meant.is_inverse
        self.made = 0

    def checked(self, record: Endpoint, other: Endpoint) -> Link:
        source, target = (other, record) if self._is_reversed else (record, other)
        relation, own = self._meant.base, self._meant.own
        self._ontology.check_ends(relation, source, target, own)
        metadata = None
        if relation == "depends_on" and isinstance(source, Entity) and isinstance(target, Entity):
            implied = IMPLIED_DEPENDENCY_KINDS.get((source.kind, target.kind))
            metadata = {"dependency_kind": implied} if implied else None
        return Link(source, target, relation, metadata=metadata, own_relation=own)

    def write(self, link: Link, namespace: str) -> bool:
        """Whether that changed anything. A link that only a page claims becomes the user's own."""
        tx = self._tx
        source, target = stored_order(link.relation, link.source, link.target)
        found = tx.edge_at(namespace, source.seq, target.seq, link.relation, link.own_relation)
        if found and is_live(found) and not is_from_page(found):
            return False
        if found:
            edge = tx.save(found, taken_over(found)._replace(deleted_at=None))
        else:
            edge = tx.add(new_edge(tx, link)._replace(namespace=namespace))
        edge_written(tx, edge, found)
        self.made += 1
        return True


def _link_all(batch: Batch, ontology: Ontology, params: LinkAllParams) -> None:
    target = batch.tx.find_live(params.target, NODE_TABLES, by_name=True)
    linker = _Linker(batch.tx, ontology, params)

    def link(record: GraphRecord) -> None:
        if record.seq == target.seq:
            raise InvalidInput("it is the record that the others are linked to")
        if linker.write(linker.checked(record, target), record.namespace):
            batch.count(record, {}, {"links": [node_name(target)]})

    batch.each(link)
    batch.tx.name = f"Link {batch.records_changed} to {quoted(target)}"


@verb("desktop.link_all", "Commissive")
async def link_all(call: Call, params: LinkAllParams) -> Json:
    """Links many records to one. An edge that is there already stays as it is."""
    change = partial(_link_all, ontology=call.runtime.ontology, params=params)
    return await run_batch(call, change, params.ids, dry_run=params.dry_run)


def _key(name: str) -> str:
    return " ".join(name_key(name).split())


class _Targets:
    """The entity of one kind that each name stands for."""

    def __init__(self, tx: Transaction, ontology: Ontology, params: ToEntitiesParams) -> None:
        self._tx = tx
        self._kind = kind_meant(tx, ontology, params.kind, define=params.define)
        self._known: dict[tuple[str, str], list[Entity]] = {}
        self._unstored: set[int] = set()
        self.created: set[int] = set()
        self.reused: set[int] = set()

    def named(self, name: str, record: GraphRecord) -> Entity:
        """A new one is not stored until it is `used`."""
        place = record.namespace, _key(name)
        if place not in self._known:
            self._known[place] = self._stored(name, record.namespace) or [self._new(name, record.namespace)]
        found = self._known[place]
        if len(found) > 1:
            edges = filter(is_live, self._tx.edges_touching([record.seq]))
            linked = {seq for edge in edges for seq in (edge.source_seq, edge.target_seq)}
            found = [each for each in found if each.seq in linked - {record.seq}] or found
        if len(found) > 1:
            raise InvalidInput(f"{len(found)} entities are named “{shortened(name)}”; merge or rename them first")
        if found[0].seq == record.seq:
            raise InvalidInput(f"“{shortened(name)}” is its own name")
        return found[0]

    def used(self, entity: Entity) -> None:
        if entity.seq in self._unstored:
            self._unstored.remove(entity.seq)
            self.created.add(self._tx.add(entity).seq)
        elif entity.seq not in self.created:
            self.reused.add(entity.seq)

    def _stored(self, name: str, namespace: str) -> list[Entity]:
        """Another kind's is another thing: the journal Evolution is not the concept."""
        base, _, own = self._kind
        clause = "JOIN entity_names USING (seq) WHERE folded = ? AND kind = ? AND namespace = ?"
        close = self._tx.select(ENTITIES, clause, folded(name), base, namespace)
        # An author is a person, but nearly anything can be a sort of concept.
        fitting = [each for each in close if each.own_kind == own or (own is None and base != "concept")]
        return [each for each in fitting if _key(each.name) == _key(name)] or [
            each for each in fitting if any(_key(entry["alias"]) == _key(name) for entry in each.aliases)
        ]

    def _new(self, name: str, namespace: str) -> Entity:
        tx = self._tx
        base, subtype, own = self._kind
        made = Entity(tx.next_seq(ENTITIES), new_id(), namespace, base, name, tx.now, tx.now, subtype)
        self._unstored.add(made.seq)
        return made._replace(properties=fitted_to(base, None), own_kind=own)


def _names_in(record: GraphRecord, column: Column, search: Search | None) -> list[str]:
    names = []
    for text in texts_in(column.read(record)):
        for part in search.split(text) if search else [text.strip()]:
            link = _WIKILINK.fullmatch(part)
            names.append(" ".join((link[1] if link else part).split()))
    return list(filter(None, names))


def _to_entities(batch: Batch, ontology: Ontology, column: Column, params: ToEntitiesParams) -> None:
    tx = batch.tx
    search = Search(params.separator, "separator", is_regex=params.regex) if params.separator else None
    linker, targets = _Linker(tx, ontology, params), _Targets(tx, ontology, params)

    # A new entity gets the commonest spelling of its name.
    counts = Counter(name for record in batch.read_ahead() for name in _names_in(record, column, search))
    spellings: dict[str, str] = {}
    for name, _ in counts.most_common():
        spellings.setdefault(_key(name), name)

    def link(record: GraphRecord) -> None:
        value = column.read(record)
        if any(isinstance(item, dict) for item in (value if isinstance(value, list) else [value])):
            raise InvalidInput(f"{column.quoted} holds more than text")
        found = [targets.named(spellings[_key(name)], record) for name in _names_in(record, column, search)]
        links = [(target, linker.checked(record, target)) for target in found]
        emptied = column.written(record, None) if params.clear and found else record
        if emptied is not record:
            batch.save(record, emptied)
        gained = []
        for target, checked in links:
            targets.used(target)
            if linker.write(checked, record.namespace):
                gained.append(target.name)
        if gained or emptied is not record:
            batch.count(record, {column.reference: value}, {"links": gained})

    # Records share the entities that are made, so none can be taken back alone.
    batch.each(link, in_parts=False)
    batch.facts = {"created": len(targets.created), "reused": len(targets.reused), "linked": linker.made}
    tx.name = f"Turn {column.quoted} into {counted(len(targets.created) + len(targets.reused), 'entity')}"


@verb("desktop.column_to_entities", "Commissive")
async def column_to_entities(call: Call, params: ToEntitiesParams) -> Json:
    """Links each record to an entity for each value in a column. A second run adds nothing."""
    change = partial(_to_entities, ontology=call.runtime.ontology, column=Column.named(params.column), params=params)
    return await run_batch(call, change, params.ids, dry_run=params.dry_run)


HANDLERS = (link_all, column_to_entities)
