"""Finds the entity at an edge's end: among the rows at hand, those of an earlier import, or the store's names."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, filterfalse
from pathlib import Path

from khive_desktop.formats.packed_rows import column
from khive_desktop.formats.records import FileRows, NodeRow, reported
from khive_desktop.model.records import Entity, Provenance
from khive_desktop.model.values import full_id, name_key
from khive_desktop.packs.desktop.transfer.importing.claims import BriefEntity, Claim
from khive_desktop.packs.desktop.transfer.importing.ends.earlier import EarlierImports, as_whole_number
from khive_desktop.packs.desktop.transfer.importing.ends.missing import MissingEnds
from khive_desktop.packs.desktop.transfer.importing.ends.nearest import Named
from khive_desktop.packs.desktop.transfer.importing.identity.sources import of_ends
from khive_desktop.packs.desktop.transfer.importing.nodes import Nodes
from khive_desktop.packs.desktop.transfer.importing.params import EndChoice, ImportParams
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.importing.vocabulary import Vocabulary
from khive_desktop.store import transfer
from khive_desktop.store.tables import ENTITIES, PROVENANCE
from khive_desktop.store.transaction import Transaction


def _ends_of(file: FileRows) -> Iterator[str]:
    return chain.from_iterable(zip(column(file.edges, "source"), column(file.edges, "target"), strict=True))


class Ends:
    """An end that no row at hand gives is claimed by its edges' file, under its name or its entity's UUID."""

    def __init__(
        self, tx: Transaction, vocabulary: Vocabulary, nodes: Nodes, report: Report, params: ImportParams
    ) -> None:
        self._tx = tx
        self._vocabulary = vocabulary
        self._nodes = nodes
        self._report = report
        self._answers = params.ends_from
        self._node_claims = len(nodes.claims)
        self._only_edges = not report.entities.total()
        self._are_new_ends_meant = self._only_edges
        self._by_name: dict[str, list[Claim]] = defaultdict(list)
        self._named_so_far = 0
        self._unclear: dict[str, int] = {}
        self._settled: dict[tuple[str, Path, int], Claim | str] = {}
        #: The entities of the earlier imports that are used, by their ids there.
        self._known: dict[str, Entity] = {}
        self._earlier_sources: list[str] = []
        self._first_strangers: dict[int, Counter[str]] = {}
        self._made: set[str] = set()
        self.missing = MissingEnds(params, self._names)

    def look_back(self, files: Sequence[FileRows]) -> None:
        """Finds the earlier imports whose ids these files use, or raises the question of which they are."""
        wanted: set[str] = set()
        lacking: list[FileRows] = []
        for file in files:
            if self._nodes.left and not file.catalogue:
                self._claim_left_rows(file)
            if not file.catalogue and (ends := self._strangers(file)):
                wanted.update(end for end in ends if not self._stored_by_uuid(end))
                lacking.append(file)
        if not wanted:
            return
        nodes = self._nodes
        imports = EarlierImports(self._tx, wanted, nodes.by_key, nodes.sources)
        imports.choose(self._answers, may_guess=lambda: self._may_guess({file.path for file in lacking}, wanted))
        self._report.earlier_imports = imports.to_json()
        self._earlier_sources = [each.source for each in imports.used]
        rows = {end: row for each in imports.used for end, row in each.rows.items()}
        # Among ids, or among names that are nearly all known, an unknown end is a slip.
        if 10 * len(rows) >= 9 * len(wanted) or not all(each.has_names_for_ids for each in imports.used):
            self._are_new_ends_meant = False
        entity_ids = (row.entity_id for row in rows.values())
        stored = {entity.id: entity for entity in self._tx.with_ids(ENTITIES, entity_ids)}
        self._known = {end: stored[row.entity_id] for end, row in rows.items() if row.entity_id in stored}

    def _claim_left_rows(self, file: FileRows) -> None:
        """A row that has left its file keeps its entity, which edges still name by that row's id or name."""
        nodes = self._nodes
        by_id: dict[str, list[Provenance]] = defaultdict(list)
        by_name: dict[str, list[Provenance]] = defaultdict(list)
        for row in nodes.left:
            by_id[row.key].append(row)
            by_name[name_key(row.fields["name"])].append(row)
        named = {
            row.seq: row
            for end in self._strangers(file)
            for row in by_id.get(end) or by_name.get(name_key(end)) or by_id.get(as_whole_number(end)) or ()
        }
        nodes.left = [row for row in nodes.left if row.seq not in named]
        for row in named.values():
            if entity := self._stored(row.entity_id):
                claim = Claim(row, row._replace(edges=dict(row.edges)), BriefEntity.of(entity), file.path, 1)
                nodes.register(row.key, claim)

    def _may_guess(self, paths: set[Path], wanted: set[str]) -> bool:
        """Whether these files' ends are likely to be an earlier import's ids, if one has them."""
        if not self._only_edges:
            # Beside nodes, a number that names nothing is more likely a slip, and so is any id in a whole graph.
            has_nodes = any(claim.path in paths for claim in self._nodes.claims)
            return not (has_nodes or all(end.isdecimal() for end in wanted))
        # A file that was imported with its ends as names stays so.
        names = {name_key(end): {"name": end} for end in wanted}
        return 2 * sum(len(of_ends(self._tx, path, names, ())[1]) for path in paths) <= len(wanted)

    def _strangers(self, file: FileRows) -> dict[str, int]:
        """The ends that have no claim yet, each with its number of rows."""
        by_key = self._nodes.by_key
        ends = self._first_strangers.get(id(file))
        if ends is None:
            ends = self._first_strangers[id(file)] = Counter(dict.fromkeys(file.listed_ends, 0))
            ends.update(filterfalse(by_key.__contains__, _ends_of(file)))
        return {end: rows for end, rows in ends.items() if end not in by_key and not self._named(end)}

    def add_file(self, file: FileRows) -> None:
        spellings: dict[str, list[str]] = defaultdict(list)
        strangers = self._strangers(file)
        if not strangers:
            return
        lines: dict[str, int] = {}
        for row in file.edges:
            for end in filter(strangers.__contains__, (row.source, row.target)):
                lines.setdefault(end, row.line)
        for end in strangers:
            # Not by the id, which the next version of that import may give to another row.
            spellings[self._known[end].id if end in self._known else name_key(end)].append(end)
        given = {key: {"name": key if ends[0] in self._known else ends[0]} for key, ends in spellings.items()}
        source, earlier = of_ends(self._tx, file.path, given, self._nodes.sources)
        self._nodes.sources.add(source)
        is_listed = self._only_edges or bool(file.listed_ends)
        usual: EndChoice = "create" if file.listed_ends or self._are_new_ends_meant else "skip"
        progress = partial(self._tx.progress, "Finding ends")
        for key, ends in reported(spellings.items(), len(spellings), progress, every=1000):
            before = earlier.get(key)
            entity = self._stored(before.entity_id) if before else None
            if before and entity:
                current = before._replace(edges=dict(before.edges))
            elif entity := self._entity(ends[0], sum(strangers[end] for end in ends), usual):
                seq = before.seq if before else self._tx.next_seq(PROVENANCE)
                # Not the survivor's id, since a merge may be taken back.
                named = self._known.get(ends[0], entity)
                current = Provenance(seq, source, key, named.id, given[key], {})
            else:
                continue
            is_new = entity.id in self._made
            if is_listed or is_new:
                self._report.entities["added" if is_new else "unchanged"] += 1
            claim = Claim(before, current, BriefEntity.of(entity, is_new=is_new), file.path, lines.get(ends[0], 1))
            self._nodes.register(ends[0], claim, *ends[1:])
        self._nodes.write_entities()

    def _entity(self, end: str, rows: int, usual: EndChoice) -> Entity | None:
        if end in self._known:
            return self._tx.survivor(self._known[end])[0]
        stored = self._stored_as(end)
        if len(stored) > 1:
            self._unclear[name_key(end)] = len(stored)
            return None
        if stored:
            return stored[0]
        missing = self.missing.decide(end, rows, usual)
        if missing.match:
            return self._stored(missing.match.entity_id)
        if missing.choice == "skip":
            return None
        entity = self._nodes.new_entity(self._vocabulary.fields(NodeRow(0, None, end)))
        self._made.add(entity.id)
        return entity

    def _stored(self, entity_id: str) -> Entity | None:
        entity = self._tx.with_id(ENTITIES, entity_id)
        return self._tx.survivor(entity)[0] if entity else None

    def _stored_by_uuid(self, end: str) -> Entity | None:
        entity_id = full_id(end)
        return self._stored(entity_id) if entity_id else None

    def _stored_as(self, end: str) -> list[Entity]:
        if full_id(end):
            return list(filter(None, [self._stored_by_uuid(end)]))
        # A bare number is an id, and no name.
        return [] if end.isdecimal() else self._tx.entities_named(end)

    def _names(self) -> Iterator[Named]:
        """Those of the rows that the edges are about, or with no such rows, of the whole namespace."""
        tx = self._tx
        for claim in self._nodes.claims[: self._node_claims]:
            if claim.entity.is_live:
                yield Named(claim.fields["name"], claim.entity.id)
        for source in self._earlier_sources:
            yield from map(Named._make, transfer.names_from(tx, source))
        if not (self._node_claims or self._earlier_sources):
            stored = map(Named._make, transfer.names_in(tx, tx.author.namespace))
            yield from (each for each in stored if each.entity_id not in self._made)

    def _named(self, name: str) -> Sequence[Claim]:
        """Most files name their ends by id, so names are indexed only when one is asked for."""
        claims = self._nodes.claims
        if not claims:
            return []
        for claim in claims[self._named_so_far :]:
            self._by_name[name_key(claim.fields.get("name", ""))].append(claim)
        self._named_so_far = len(claims)
        return self._by_name.get(name_key(name)) or self._nodes.by_key.get(as_whole_number(name), [])

    def find(self, end: str, path: Path) -> Claim | str:
        """The claim that an end in the file at `path` names, or why there is none."""
        claims = self._nodes.by_key.get(end) or self._named(end)
        if len(claims) == 1:
            return claims[0]
        if (asked := (end, path, len(claims))) not in self._settled:
            self._settled[asked] = self._one_of(claims, end, path)
        return self._settled[asked]

    def _one_of(self, claims: Sequence[Claim], end: str, path: Path) -> Claim | str:
        # Every GraphML file counts from n0, so a file's own rows come first, and then those of its folder.
        twins = self._nodes.twins
        own = [claim for claim in claims if claim.path == path or claim is twins.get((path, end))]
        claims = own or [claim for claim in claims if claim.path.parent == path.parent] or claims
        entities = len({claim.entity.seq for claim in claims})
        if entities == 1:
            return claims[0]
        if count := entities or self._unclear.get(name_key(end)):
            return f"{end!r} could be any of {count} entities"
        return f"no entity has the id or name {end!r}"
