"""Hands a library's new and changed entries to the importer, which keeps what the user has changed in them."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import chain

from khive_desktop.formats.records import FileRows
from khive_desktop.formats.references.identifiers import identifiers
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Entity
from khive_desktop.model.values import Json, name_key
from khive_desktop.packs.desktop.fates import Fate
from khive_desktop.packs.desktop.transfer.importing.claims import SOURCE_PREFIX, Claim
from khive_desktop.packs.desktop.transfer.importing.edges import Edges
from khive_desktop.packs.desktop.transfer.importing.ends.finding import Ends
from khive_desktop.packs.desktop.transfer.importing.identity import catalogue
from khive_desktop.packs.desktop.transfer.importing.identity.sources import Continued
from khive_desktop.packs.desktop.transfer.importing.identity.traits import letters
from khive_desktop.packs.desktop.transfer.importing.nodes import Nodes
from khive_desktop.packs.desktop.transfer.importing.notes import Notes
from khive_desktop.packs.desktop.transfer.importing.params import ImportParams
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.importing.vocabulary import Vocabulary
from khive_desktop.packs.desktop.transfer.libraries.ledger import Ledger, key_of
from khive_desktop.packs.kg.delete import set_deleted
from khive_desktop.store.folders import rows_of_source
from khive_desktop.store.tables import ENTITIES
from khive_desktop.store.transaction import Transaction

_PAPERS = "WHERE kind = 'document' AND namespace = ? AND deleted_at ISNULL"


class _Entries(Nodes):
    """With a `source`, the rows' keys never change, and the rows need not be all that it has."""

    source: str | None
    ledger: Ledger

    def identify(self, file: FileRows, fields: Mapping[str, Json]) -> tuple[Continued, dict[str, Entity]]:
        if file.catalogue != "papers":
            return super().identify(file, fields)
        continued, known = _by_key(self._tx, self.source, fields) if self.source else super().identify(file, fields)
        for paper in self.ledger.taken_away(row.entity_id for row in continued.earlier.values()):
            set_deleted(self._tx, paper, deleted=False)
        # An entry is given whole, so a field that it no longer has was cleared.
        before = (chain(row.fields, row.fields.get("properties", ())) for row in continued.earlier.values())
        file.columns = tuple({*file.columns, *chain.from_iterable(before)})
        return continued, known


def _by_key(tx: Transaction, source: str, given: Mapping[str, Json]) -> tuple[Continued, dict[str, Entity]]:
    """Another data folder may have given the same item, and a bibliography the same paper."""
    rows = [row for row in tx.given_under(given) if row.source.startswith(f"{SOURCE_PREFIX}{tx.author.namespace} ")]
    earlier = {row.key: row for row in rows if row.source == source}
    keys = {row.entity_id: row.key for row in rows if row.key not in earlier}
    known = {keys[each.id]: paper for each in tx.with_ids(ENTITIES, keys) if (paper := tx.live_survivor(each))}
    new = {key: row for key, row in given.items() if key not in earlier and key not in known}
    # Duplicates within the library are for the user to merge.
    taken = {paper.id for paper in known.values()}
    taken |= {row.entity_id for row in rows_of_source(tx, source)} if new else set()
    identified, doubted = catalogue.stored_papers(tx, new, taken)
    taken |= {paper.id for paper in identified.values()}
    known |= identified | _same_works(tx, {key: row for key, row in new.items() if key not in identified}, taken)
    return Continued(source, earlier, {key: other for key, other in doubted.items() if key not in known}), known


def _same_works(tx: Transaction, given: Mapping[str, Json], taken: set[str]) -> dict[str, Entity]:
    """Zotero makes up citation keys as it exports, so a work with no DOI is known by its title, year and authors."""
    if not given:
        return {}
    stored = defaultdict(list)
    for paper in tx.scan(ENTITIES, _PAPERS, tx.author.namespace):
        if paper.id not in taken:
            stored[_work(paper.name, paper.properties or {})].append(paper)
    works = {key: _work(row["name"], row.get("properties", {})) for key, row in given.items()}
    rivals = Counter(works.values())
    return {
        key: stored[work][0]
        for key, work in works.items()
        if work and rivals[work] == len(stored[work]) == 1 and _agree(stored[work][0], given[key]["properties"])
    }


def _work(title: str, properties: Json) -> tuple[str, ...] | None:
    people, year = properties.get("authors") or properties.get("editor"), properties.get("year")
    if not (people and letters(title)):
        return None
    return letters(title), letters(str(people)), str(year), name_key(str(properties.get("volume", "")))


def _agree(paper: Entity, properties: Json) -> bool:
    """One author may write an "Editorial" for every issue."""
    ours, theirs = identifiers(paper.properties or {}), identifiers(properties)
    for facts, held in ((ours, paper.properties or {}), (theirs, properties)):
        facts |= {name: re.sub(r"\W", "", str(held[name])) for name in ("pages", "edition") if name in held}
    return all(theirs.get(name, value) == value for name, value in ours.items())


def give_papers(
    tx: Transaction, ontology: Ontology, ledger: Ledger, sheets: list[FileRows], report: Report, source: str | None
) -> tuple[dict[str, Claim], Counter[Fate]]:
    """Returns the papers' claims by their keys, and what became of them. The `report` counts the authors too."""
    papers, authors = sheets
    vocabulary = Vocabulary(tx, ontology, "document", {}, {})
    nodes = _Entries(tx, vocabulary, Notes(tx), report)
    nodes.source, nodes.ledger = source, ledger
    nodes.add_file(papers)
    claims = {claim.key: claim for claim in nodes.claims}
    fates = report.entities.copy()
    nodes.add_file(authors)
    ends = Ends(tx, vocabulary, nodes, report, ImportParams(paths=[str(papers.path)]))
    ends.add_file(papers)
    edges = Edges(tx, vocabulary, nodes, report)
    edges.add_file(papers, ends)
    edges.write()
    nodes.record_provenance()
    return claims, fates


def note_papers(
    tx: Transaction, ledger: Ledger, claims: Mapping[str, Claim], digests: Mapping[str, str], own: str
) -> None:
    """`own` is how the importer's sources for this library begin."""
    were_found = {row.entity_id: "found" in row.fields for row in ledger.of_sort("paper")}
    for own_key, claim in claims.items():
        key, entity_id = key_of("paper", own_key), claim.entity_id
        if (before := ledger.rows.get(key)) and before.entity_id != entity_id:
            ledger.set_aside(before)
        is_ours = claim.entity.created_at == tx.now or (claim.stored and claim.source.startswith(own))
        fields: Json = {"digest": digests[own_key], "source": claim.source}
        if were_found.get(entity_id, not is_ours):
            fields["found"] = True
        ledger.put(key, entity_id, fields, digests[own_key])
