"""All bibliographies share one source for their authors, and so one person for each spelling."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from khive_desktop.formats.records import EdgeRow
from khive_desktop.model.records import Entity, Provenance, is_live
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.transfer.importing.claims import SOURCE_PREFIX, Claim
from khive_desktop.packs.desktop.transfer.importing.identity.names import Naming, naming
from khive_desktop.packs.desktop.transfer.importing.identity.sources import Continued
from khive_desktop.packs.desktop.transfer.importing.identity.traits import Traits
from khive_desktop.store.tables import ENTITIES, PROVENANCE
from khive_desktop.store.transaction import Transaction

_BY = "introduced_by"


def recognise_authors(
    tx: Transaction, given: Mapping[str, Json], papers: Mapping[str, Claim], bylines: Sequence[EdgeRow]
) -> tuple[Continued, dict[str, Entity]]:
    """What the rows gave before, and the stored people that others stand for. `bylines` lead from `papers` to them."""
    source = f"{SOURCE_PREFIX}{tx.author.namespace} authors"
    earlier = {row.key: row for row in tx.given_under(given) if row.source == source}
    known = {key: person for key, row in given.items() if key not in earlier and (person := _stored(tx, key, row))}
    new = {key: row for key, row in given.items() if key not in earlier and key not in known}
    # The papers that were imported before, and that now have a new spelling, with its position in each.
    places: dict[str, list[tuple[Claim, object]]] = defaultdict(list)
    for edge in bylines if new else ():
        if edge.target in new and (paper := papers.get(edge.source)) and paper.stored:
            places[edge.target].append((paper, edge.properties.get("position")))
    used = {row.seq for row in earlier.values()}
    for key, held in places.items():
        row = _author_at(tx, *held[0])
        if row and row.seq not in used and _is_corrected(tx, row, new[key], {paper.entity.seq for paper, _ in held}):
            earlier[key] = row
            used.add(row.seq)
    return Continued(source, earlier), known


def _stored(tx: Transaction, key: str, row: Json) -> Entity | None:
    """The one person or organisation whose name or alias has just that spelling."""
    if key.count("\n") > 1:
        # The second author of one name in one paper is not the first.
        return None
    found = [
        entity
        for entity in tx.entities_named(row["name"])
        if entity.kind in ("person", "org")
        and entity.namespace == tx.author.namespace
        and row["name"] in (entity.name, *(entry["alias"] for entry in entity.aliases))
    ]
    found = [entity for entity in found if entity.kind == row["kind"]] or found
    return found[0] if len(found) == 1 else None


def _author_at(tx: Transaction, paper: Claim, position: object) -> Provenance | None:
    for claimed, given in paper.edges.items():
        relation, _, seq = claimed.partition(" ")
        if relation == _BY and (given[2] or {}).get("position") == position:
            return next(iter(tx.records(PROVENANCE, [int(seq)])), None)
    return None


def _is_corrected(tx: Transaction, old: Provenance, given: Json, paper_seqs: set[int]) -> bool:
    """A name that is only put in another order is. Any other correction must be made in all of the person's papers."""
    was = Traits("", old.fields, is_paper=False)
    now = Traits("", given, is_paper=False)
    if _is_rearranged(was.name, now.name):
        return True
    person = tx.with_id(ENTITIES, old.entity_id)
    if not (person and is_live(person)) or naming(was, now) > Naming.CORRECTED:
        return False
    edges = tx.edges_touching([person.seq])
    return all(edge.source_seq in paper_seqs for edge in edges if edge.relation == _BY and is_live(edge))


def _is_rearranged(old: str, new: str) -> bool:
    """The same words in another order, or run together."""
    return sorted(old.replace(" ", "")) == sorted(new.replace(" ", "")) and all(word in new for word in old.split())
