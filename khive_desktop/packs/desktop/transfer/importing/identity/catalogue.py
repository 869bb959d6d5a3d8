"""A paper is the same in whichever bibliography it appears, so a new row may stand for a stored entity."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence

from khive_desktop.model.merging import tidy_aliases
from khive_desktop.model.records import Entity
from khive_desktop.model.three_way import carry_over_set
from khive_desktop.model.values import Json, fits_as_alias
from khive_desktop.packs.desktop.transfer.importing.identity.likeness import (
    Hint,
    Likeness,
    Scales,
    Verdict,
    has_long_title,
)
from khive_desktop.packs.desktop.transfer.importing.identity.names import Naming
from khive_desktop.packs.desktop.transfer.importing.identity.traits import Traits, letters
from khive_desktop.store import transfer
from khive_desktop.store.transaction import Transaction

_SCALES = Scales(is_rare=lambda what, value: True)
# Of the chapters that share a DOI or the entries that share a key, only so many are tried under other titles.
_MOST_TRIED = 8


def stored_papers(
    tx: Transaction, given: Mapping[str, Json], taken: Container[str]
) -> tuple[dict[str, Entity], dict[str, str]]:
    """By a row's key, the paper that has its title and an identifier or key of it; and the id of one that is in doubt.

    Two libraries may well have different papers called `smith2020`, and the chapters of a book one DOI. No paper goes
    to two rows, or to any if it is `taken`: duplicates within one file are for the user to merge.
    """
    weighed = []
    for key, holders in _holders(tx, given).items():
        row = Traits(key, given[key], is_paper=True)
        for holder in holders:
            paper = tx.live_survivor(holder)
            if paper and paper.id not in taken and (likeness := _likeness(holder, row)):
                weighed.append((likeness, key, paper))
    found: dict[str, Entity] = {}
    doubted: dict[str, str] = {}
    used: set[str] = set()
    for likeness, key, paper in sorted(weighed, key=lambda each: each[0], reverse=True):
        if key in found or paper.id in used:
            continue
        if likeness.verdict == Verdict.SAME:
            found[key] = paper
            used.add(paper.id)
        elif likeness.verdict == Verdict.DOUBT:
            doubted.setdefault(key, paper.id)
    return found, doubted


def _holders(tx: Transaction, given: Mapping[str, Json]) -> dict[str, list[Entity]]:
    """By a row's key, the documents that have its DOI, its citation key or its title."""
    namespace = tx.author.namespace
    if not (given and transfer.has_documents(tx, namespace)):
        return {}
    found: dict[str, dict[int, Entity]] = defaultdict(dict)
    for name in ("doi", "citation_key"):
        wanted = {key: value for key, row in given.items() if (value := row.get("properties", {}).get(name))}
        holders: dict[str, list[Entity]] = defaultdict(list)
        for entity in transfer.documents_with(tx, namespace, name, wanted.values()):
            holders[(entity.properties or {})[name]].append(entity)
        for key, value in wanted.items():
            found[key] |= {entity.seq: entity for entity in holders[value][:_MOST_TRIED]}
    for key, row in given.items():
        named = [e for e in tx.entities_named(row["name"]) if (e.kind, e.namespace) == ("document", namespace)]
        found[key] |= {entity.seq: entity for entity in named[:_MOST_TRIED]}
    return {key: list(holders.values()) for key, holders in found.items() if holders}


def _likeness(stored: Entity, row: Traits) -> Likeness | None:
    """None if they share neither an identifier nor a key."""
    paper = Traits.of_paper(stored)
    if row.label in map(letters, paper.other_names):
        # The user has renamed it since.
        paper.label = row.label
    key = row.properties.get("citation_key")
    has_key = bool(key) and (paper.properties.get("citation_key") == key or f"@{key}" in paper.other_names)
    likeness = _SCALES.weigh(paper, row, Hint.SAME if has_key else Hint.SILENT)
    if not (has_key or likeness.is_identified):
        return None
    ours = paper.work_identifiers.get("doi")
    theirs = row.work_identifiers.get("doi")
    titles_agree = -likeness.closeness <= Naming.MISSPELT
    # One author writes many an "Editorial" in a year, and each library gives the first the same key.
    is_another_issue = not (likeness.is_identified or has_long_title(row)) and likeness.consistency < 0
    if titles_agree and not is_another_issue and (ours == theirs or not (ours and theirs)):
        return likeness
    return likeness._replace(verdict=min(likeness.verdict, Verdict.DOUBT))


def filled_in(entity: Entity, given: Json) -> Entity:
    """With what only the row has. Another citation key becomes an alias, by which a page can link to it."""
    ours = entity.properties or {}
    theirs = given.get("properties", {})
    aliases = [*entity.aliases, *given.get("aliases", ())]
    if (key := theirs.get("citation_key")) and ours.get("citation_key", key) != key and fits_as_alias(f"@{key}"):
        aliases.append({"alias": f"@{key}", "origin": "caller"})
    return entity._replace(
        description=entity.description or given.get("description"),
        tags=carry_over_set(entity.tags, (), given.get("tags", ())),
        properties=ours | {name: value for name, value in theirs.items() if name not in ours} or entity.properties,
        aliases=tidy_aliases(entity.name, aliases),
    )


def with_key_moved(aliases: Sequence[dict[str, str]], before: Json, now: Json) -> list[dict[str, str]]:
    """A library that is not the paper's first has its key as an alias, which follows when that key changes."""
    old, new = (fields.get("properties", {}).get("citation_key") for fields in (before, now))
    return [entry | {"alias": f"@{new}"} if new and entry["alias"] == f"@{old}" else entry for entry in aliases]


def citation_key(fields: Json) -> str | None:
    key = fields.get("properties", {}).get("citation_key")
    return key if isinstance(key, str) else None


def without_key(properties: Json, key: str) -> Json:
    return {name: value for name, value in properties.items() if (name, value) != ("citation_key", key)}


def no_longer_cited_as(paper: Entity, key: str) -> Entity:
    return paper._replace(
        properties=paper.properties and without_key(paper.properties, key),
        aliases=tidy_aliases(paper.name, [entry for entry in paper.aliases if entry["alias"] != f"@{key}"]),
    )
