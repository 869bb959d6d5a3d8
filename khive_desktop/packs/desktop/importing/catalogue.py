"""Papers and authors are the same in whichever bibliography they appear, so a new row may stand for a stored entity."""

from collections.abc import Container, Mapping

from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.records import Entity
from khive_desktop.model.three_way import carry_over_set
from khive_desktop.model.values import Json, fits_as_alias, name_key
from khive_desktop.store import transfer
from khive_desktop.store.transaction import Transaction


def stored_papers(tx: Transaction, given: Mapping[str, Json], taken: Container[str]) -> dict[str, Entity]:
    """By a row's key, the paper that has its DOI, or else its citation key and title.

    Two libraries may well have different papers called `smith2020`. No paper goes to two rows, or to any if it is
    `taken`: duplicates within one file are for the user to merge.
    """
    found: dict[str, Entity] = {}
    used: set[str] = set()
    for name in ("doi", "citation_key"):
        wanted = {key: value for key, row in given.items() if (value := row["properties"].get(name))}
        holders: dict[str, list[Entity]] = {}
        for entity in transfer.documents_with(tx, tx.author.namespace, name, wanted.values()):
            holders.setdefault((entity.properties or {})[name], []).append(entity)
        for key, value in wanted.items():
            for holder in () if key in found else holders.get(value, ()):
                paper = tx.live_survivor(holder)
                is_free = paper and paper.id not in taken and paper.id not in used
                if paper and is_free and (name == "doi" or _is_same_work(holder, given[key])):
                    found[key] = paper
                    used.add(paper.id)
                    break
    return found


def _is_same_work(stored: Entity, given: Json) -> bool:
    dois = {(stored.properties or {}).get("doi") or None, given["properties"].get("doi")} - {None}
    return name_key(stored.name) == name_key(given["name"]) and len(dois) < 2


def stored_authors(tx: Transaction, given: Mapping[str, Json]) -> dict[str, Entity]:
    """By a row's key, the one person whose name or alias has just that spelling."""
    found = {}
    for key, row in given.items():
        people = [
            person
            for person in tx.entities_named(row["name"])
            if (person.kind, person.namespace) == (row["kind"], tx.author.namespace)
            and row["name"] in (person.name, *(entry["alias"] for entry in person.aliases))
        ]
        if len(people) == 1:
            found[key] = people[0]
    return found


def filled_in(entity: Entity, given: Json) -> Entity:
    """With what only the row has. Another citation key becomes an alias, by which a page can link to it."""
    ours, theirs = entity.properties or {}, given.get("properties", {})
    aliases = entity.aliases
    if (key := theirs.get("citation_key")) and ours.get("citation_key", key) != key and fits_as_alias(f"@{key}"):
        aliases = tidy_aliases(entity.name, [*aliases, {"alias": f"@{key}", "origin": "caller"}])
    return entity._replace(
        description=entity.description or given.get("description"),
        tags=carry_over_set(entity.tags, (), given.get("tags", ())),
        properties=ours | {name: value for name, value in theirs.items() if name not in ours} or entity.properties,
        aliases=aliases,
    )
