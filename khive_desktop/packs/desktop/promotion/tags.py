"""Gives the entities that have a tag an own kind in its place."""

from collections import Counter

from khive_desktop.formats.markdown import Page
from khive_desktop.formats.markdown_links import mark
from khive_desktop.formats.records import reported
from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import Word, word_key
from khive_desktop.model.records import Entity, Provenance, counted, shortened
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.folders.folder import all_folders, kind_for, save_folder
from khive_desktop.packs.desktop.pages.folders.rows import is_present_page, with_fields
from khive_desktop.packs.desktop.promotion.offers import takes_the_kind, usual_base
from khive_desktop.packs.kg.changing_kind import give_kind
from khive_desktop.store import folders, promotion
from khive_desktop.store.transaction import Transaction
from khive_desktop.store.vocabulary import define_kind, read_vocabulary

MOST_LISTED = 200


def promote_tag(tx: Transaction, ontology: Ontology, tag: str, name: str, base: str | None) -> Json:
    key = word_key(tag)
    spellings = {each for each, _, _ in promotion.tag_counts(tx) if word_key(each) == key}
    if not (entities := promotion.tagged(tx, spellings)):
        raise NotFound(f"no entity without an own kind has the tag “{shortened(tag)}”")
    commonest = Counter(entity.kind for entity in entities).most_common(1)[0][0]
    known = read_vocabulary(tx).kind(name)
    if known and base and ontology.entity_kind(base)[0] != known.base:
        raise InvalidInput(f"“{known.name}” is a sort of {known.base} already", field="base")
    word = known or define_kind(tx, ontology, name, base or usual_base(ontology, name, commonest))
    taken = [e for e in entities if takes_the_kind(e.kind, word.base) or (not known and e.kind == commonest)]
    pages = [row for row in folders.rows_of_entities(tx, (entity.id for entity in taken)) if is_present_page(row)]
    # A page's text goes on saying its tags.
    written = {row.entity_id for row in pages if spellings.intersection(row.fields.get("given", {}).get("tags", ()))}
    converted = 0
    for entity in reported(taken, len(taken), lambda part: tx.progress("Giving the kind", part), every=1000):
        converted += _give(tx, ontology, entity, word, set() if entity.id in written else spellings)
    _follow_in_folders(tx, key, word, pages)
    tx.name = f"Make “{word.name}” the kind of {counted(len(taken), 'entity')}"
    listed = [shortened(entity.name, 200) for entity in taken[:MOST_LISTED]]
    result = {"name": word.name, "base": word.base, "is_new": not known, "changed": len(taken), "listed": listed}
    return result | {"left": len(entities) - len(taken), "edges_converted": converted}


def _give(tx: Transaction, ontology: Ontology, entity: Entity, word: Word, dropped: set[str]) -> int:
    """Returns how many of its edges became plain links."""
    converted = 0
    if entity.kind != word.base:
        entity, converted = give_kind(tx, ontology, entity, word.base)
    tx.save(entity, entity._replace(own_kind=word.name, tags=[tag for tag in entity.tags if tag not in dropped]))
    return converted


def _follow_in_folders(tx: Transaction, key: str, word: Word, pages: list[Provenance]) -> None:
    """A rule that went by the tag gives the own kind from now on, and counts as having given it to its files."""
    kind = f"{word.base}/{word.name}"
    for folder in all_folders(tx):
        rules = [
            rule.model_copy(update={"kind": kind})
            if rule.by == "tag" and word_key(rule.value.strip("/# ")) == key
            else rule
            for rule in folder.kinds
        ]
        if rules == folder.kinds:
            continue
        save_folder(tx, folder._replace(kinds=rules))
        for row in (row for row in pages if row.source == folder.source):
            given = row.fields["given"]
            page = Page(mark(""), tags=given.get("tags", []), properties=given.get("properties", {}))
            if kind_for(rules, row.key, page) == kind:
                tx.save(row, with_fields(row, given=given | {"kind": word.base, "own_kind": word.name}))
