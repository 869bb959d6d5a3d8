"""The rows of an export that are stored entities."""

from collections import defaultdict
from functools import partial

from khive_desktop.formats.cells import split_list
from khive_desktop.formats.packed_rows import column
from khive_desktop.formats.records import FileRows, NodeRow, reported
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.own_words import Word
from khive_desktop.model.records import Entity, quoted
from khive_desktop.model.values import full_id
from khive_desktop.model.workspaces import fitted_to
from khive_desktop.packs.desktop.fates import Fate
from khive_desktop.packs.desktop.transfer.importing.own_exports.cells import (
    Cells,
    Edits,
    of_properties,
    take_column,
    with_properties,
)
from khive_desktop.packs.desktop.transfer.importing.own_exports.merging import Merging
from khive_desktop.packs.desktop.transfer.importing.own_exports.taking import Taking
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.importing.vocabulary import Vocabulary
from khive_desktop.packs.kg.changing_kind import change_kind
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction

_FIELDS = ("name", "kind", "own_kind", "entity_type", "description", "tags", "aliases")


def take_entities(tx: Transaction, vocabulary: Vocabulary, file: FileRows, report: Report) -> None:
    """Leaves the other rows in `file.nodes`."""
    ids = [key.lower() for key in column(file.nodes, "key") if key and len(key) == 36 and full_id(key)]
    stored = {each.id: each for each in tx.with_ids(ENTITIES, ids) if each.namespace == tx.author.namespace}
    if stored:
        _Entities(tx, vocabulary, file, report, stored).run()


def _cells(entity: Entity) -> Cells:
    lists = {"tags": [*entity.tags], "aliases": [each["alias"] for each in entity.aliases], "keys": [*entity.keys]}
    return {name: getattr(entity, name) for name in _FIELDS} | lists | of_properties(entity.properties)


class _Entities(Taking[Entity, NodeRow]):
    listed = "entities"

    def _rows(self) -> dict[str, tuple[NodeRow, Edits]]:
        """Of a row and its copies, the least edited is the entity. A copy under another name is a new row."""
        file = self._file
        others = []
        found: dict[str, list[tuple[NodeRow, Edits]]] = defaultdict(list)
        for row in reported(file.nodes, len(file.nodes), partial(self._tx.progress, "Looking for edits")):
            self._sheet.restore_headers(row.properties)
            if entity := self._stored.get((row.key or "").lower()):
                found[entity.id].append((row, self._edits(entity, row)))
            else:
                others.append(row)
        for copies in found.values():
            copies.sort(key=lambda each: ("name" in each[1].edited, len(each[1].edited)))
            first, first_edits = copies[0]
            for row, edits in copies[1:]:
                if edits.edited == first_edits.edited:
                    self._report.entities["folded"] += 1
                elif row.name == first.name:
                    self._skip(row, f"the id {row.key!r} is already used on line {first.line}, by a different row")
                else:
                    row.key = None
                    row.properties.pop("source_id", None)
                    others.append(row)
        for row in others:
            for name in ("created_at", "updated_at"):
                take_column(row.properties, name, None)
        file.nodes = sorted(others, key=lambda row: row.line)
        return self._without_swapped({entity_id: copies[0] for entity_id, copies in found.items()})

    def _without_swapped(self, rows: dict[str, tuple[NodeRow, Edits]]) -> dict[str, tuple[NodeRow, Edits]]:
        """A column that is sorted alone would make each entity another."""
        given_up = {edits.base["name"] for _, edits in rows.values() if "name" in edits.edited}
        kept = {}
        for entity_id, (row, edits) in rows.items():
            if edits.edited.get("name") in given_up:
                cause = f"its id is that of {edits.base['name']!r}, and its name another row's"
                self._skip(row, f"{cause}; were the rows sorted without their ids?")
            else:
                kept[entity_id] = row, edits
        return kept

    def _edits(self, entity: Entity, row: NodeRow) -> Edits:
        said: Cells = {name: getattr(row, name) for name in _FIELDS if name in self._sheet.roles}
        # No entity is without a name or a kind, so a blank there says nothing.
        if row.name == row.key:
            said.pop("name", None)
        if not row.kind:
            said.pop("kind", None)
        keys = take_column(row.properties, "keys", entity.properties)
        if self._sheet.has_column("keys") and (keys or "keys" not in (entity.properties or {})):
            try:
                said["keys"] = split_list(str(keys or ""), "keys")
            except InvalidInput as refusal:
                self._report.warnings.append(f"{self._file.path.name}, line {row.line:,}: {refusal.reason}")
        take_column(row.properties, "created_at", entity.properties)
        stamp = take_column(row.properties, "updated_at", entity.properties)
        return self._sheet.edits(entity, said | of_properties(row.properties), stamp, _cells)

    def _take(self, exported: Entity, row: NodeRow, merging: Merging) -> Fate:
        tx = self._tx
        entity = tx.live_survivor(exported)
        if entity is None:
            raise InvalidInput(f"{exported.name!r} has been deleted since the export; it stays deleted")
        if not merging.may_change(exported.id):
            return "unchanged"
        # The row of an entity that was merged into this one may have changed it.
        [entity] = tx.records(ENTITIES, [entity.seq])
        changed = merging.changes(exported.id, _cells(entity), row.line, quoted(entity))
        kind = self._kind(entity, changed)
        with tx.savepoint():
            saved = self._saved(entity, kind, changed)
            merging.remember(exported.id, exported.id)
        self._report.note_rename(self._file.path, row.line, entity, saved)
        return "unchanged" if saved is entity else "updated"

    def _kind(self, entity: Entity, changed: Cells) -> str | None:
        """The one that it is to have, if the row has changed that. A new own kind refines the row's kind."""
        kind: str | None = changed.get("kind")
        if "own_kind" not in changed:
            return kind
        base = self._ontology.entity_kind(kind)[0] if kind else entity.kind
        if not (said := changed["own_kind"]):
            return base
        word = self._words.known.kind(said) or self._words.propose(Word(0, "kind", said, base))
        self._words.keep("kind", word.name)
        return word.name

    def _saved(self, entity: Entity, kind: str | None, changed: Cells) -> Entity:
        if kind:
            entity = change_kind(self._tx, self._ontology, entity, kind)[0]
        subtype = changed.get("entity_type")
        if subtype and not (subtype := self._ontology.types.find(entity.kind, subtype)):
            raise InvalidInput(f"{changed['entity_type']!r} is no subtype of {entity.kind}")
        name = changed.get("name", entity.name)
        held = {entry["alias"]: entry for entry in entity.aliases}
        aliases = [held.get(alias, {"alias": alias, "origin": "caller"}) for alias in changed.get("aliases", held)]
        edited = entity._replace(
            name=name,
            entity_type=subtype if "entity_type" in changed else entity.entity_type,
            description=changed.get("description", entity.description),
            tags=changed.get("tags", entity.tags),
            keys=changed.get("keys", entity.keys),
            aliases=tidy_aliases(name, [*aliases, {"alias": entity.name, "origin": "rename"}]),
            properties=fitted_to(entity.kind, with_properties(entity.properties, changed)),
        )
        return self._tx.save(entity, edited)
