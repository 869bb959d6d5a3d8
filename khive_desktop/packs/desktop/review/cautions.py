"""What the owner should know of a proposal before deciding on it."""

from collections.abc import Container, Iterable, Iterator, Mapping
from typing import NamedTuple

from khive_desktop.model.own_words import Sort, word_key
from khive_desktop.model.records import (
    Edge,
    Endpoint,
    Entity,
    GraphRecord,
    Proposal,
    counted,
    is_live,
    kind_word,
    quoted,
    relation_words,
    shortened,
)
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.curation.merging import doubt_about
from khive_desktop.packs.desktop.duplicates.look_alikes import look_alikes
from khive_desktop.packs.desktop.review import losses
from khive_desktop.packs.desktop.review.naming import stored_in, unwrapped
from khive_desktop.packs.kg.link import stored_order
from khive_desktop.store.merges import merged_away
from khive_desktop.store.reader import Reader
from khive_desktop.store.verdicts import kept_apart
from khive_desktop.store.vocabulary import read_vocabulary

WOULD_FAIL = "Would fail"
REMOVES = "Removes"
DOUBTFUL = "Doubtful"
OUTDATED = "Outdated"
REPEAT = "Repeat"
LOOK_ALIKE = "Look-alike"
NEW_WORD = "New word"

_MOST_CHECKED = 100
_MOST_CAUTIONS = 12
_MOST_LOSSES = 4
# Above what a typo or an acronym scores with nothing to bear it out.
_CONVINCING_SCORE = 0.75


class Caution(NamedTuple):
    """With a `flag`, it is grave enough to be shown in a list."""

    text: str
    flag: str = ""
    look_alike: Entity | None = None
    #: Which of a subgraph's entities could be swapped for `look_alike`.
    position: int | None = None
    #: Whether it keeps the proposal out of a batch until the owner has opened it.
    holds: bool = False


def new_entities(change: Json) -> list[Json]:
    return [change["entity"]] if change["kind"] == "add_entity" else list(change.get("entities") or ())


def cautions_on(reader: Reader, proposal: Proposal, changeset: Json) -> list[Caution]:
    """The gravest first. `changeset` is the proposal's own, or the owner's version of it."""
    change = unwrapped(changeset)
    stored = stored_in(reader, change)
    cautions = [*_of_stored(reader, proposal, change, stored), *_new_words(reader, change)]
    cautions += _look_alikes(reader, change)
    # A deletion is not passed on to a survivor.
    followed = (each for each in stored.values() if is_live(each) or change["kind"] != "delete_record")
    cautions += _since_proposed(reader, proposal, followed)
    return cautions[:_MOST_CAUTIONS]


def holding_caution(reader: Reader, proposal: Proposal) -> Caution | None:
    change = unwrapped(proposal.changeset)
    return next((each for each in _of_stored(reader, proposal, change, stored_in(reader, change)) if each.holds), None)


def _new_words(reader: Reader, change: Json) -> Iterator[Caution]:
    words = read_vocabulary(reader)
    sorts: tuple[Sort, ...] = ("kind", "relation")
    for sort in sorts:
        asked = [change] if change["kind"] == f"define_{sort}" else change.get(f"new_{sort}s") or ()
        if new := [_described(word) for word in asked if not words.holder(sort, word["name"])]:
            yield Caution(f"This adds to your {sort}s: {'; '.join(new)}.", NEW_WORD)


def _described(word: Json) -> str:
    said = [
        word.get("base") and f"a sort of {relation_words(word['base'])}",
        word.get("inverse") and f"“{word['inverse']}” from the other end",
        word.get("symmetric") and "symmetric",
    ]
    return ", ".join([f"“{word['name']}”", *filter(None, said)])


def stored_look_alikes(
    reader: Reader, change: Json, namespaces: Container[str] | None = None
) -> Iterator[tuple[int, str, Entity]]:
    """The place and name of each new entity that looks like a stored one, with that."""
    words = read_vocabulary(reader)
    for position, entity in enumerate(new_entities(change)[:_MOST_CHECKED]):
        own = words.kind(entity["kind"] or "")
        found = look_alikes(reader, entity["name"] or "", own.base if own else entity["kind"], _MOST_CHECKED)
        if alike := next((each for each in found if namespaces is None or each.namespace in namespaces), None):
            yield position, entity["name"], alike


def _look_alikes(reader: Reader, change: Json) -> Iterator[Caution]:
    for position, name, alike in stored_look_alikes(reader, change):
        text = f"“{shortened(name)}” looks like {quoted(alike)} ({alike.kind}), which you already have."
        yield Caution(text, LOOK_ALIKE, alike, position if change["kind"] == "add_subgraph" else None)


def _since_proposed(reader: Reader, proposal: Proposal, records: Iterable[Endpoint]) -> Iterator[Caution]:
    for record in {record.seq: record for record in records if isinstance(record, GraphRecord)}.values():
        if isinstance(record, Entity) and record.merged_into and (survivor := reader.survivor(record)[0]):
            text = f"{quoted(record)} has been merged into {quoted(survivor)}, which is used in its place."
            yield Caution(text, look_alike=survivor)
        elif is_live(record) and record.updated_at > proposal.created_at:
            yield Caution(f"{quoted(record)} was edited after this was proposed.")


def _of_stored(reader: Reader, proposal: Proposal, change: Json, stored: Mapping[str, Endpoint]) -> Iterator[Caution]:
    """About what it would do to records that are there."""

    def live(key: str) -> Endpoint | None:
        return _live(reader, stored.get(change[key]))

    if change["kind"] == "update_entity" and isinstance(entity := live("id"), Entity):
        yield from _of_patch(proposal, entity, change["patch"])
    elif change["kind"] == "add_edge" and (edge := stored_edge(reader, proposal.namespace, change, stored)):
        yield from _removing(losses.by_relinking(edge, change.get("weight")), REMOVES, " of the edge that you have")
        yield Caution("You have this edge already.", REPEAT)
    elif change["kind"] == "delete_record" and (record := stored.get(change["id"])) and is_live(record):
        yield _of_deletion(reader, record)
    elif change["kind"] == "change_kind" and isinstance(entity := live("id"), Entity):
        yield from _of_new_kind(reader, entity, change["to"])
    elif change["kind"] == "merge_entities":
        into = live("into")
        duplicate = live("from")
        if isinstance(into, Entity) and isinstance(duplicate, Entity) and into.seq != duplicate.seq:
            if doubt := _doubt(reader, into, duplicate):
                yield Caution(doubt, DOUBTFUL, holds=True)
            yield from _removing(losses.by_merge(into, duplicate), REMOVES)


def _removing(lost: Iterable[str], flag: str, of: str = "") -> Iterator[Caution]:
    if listed := list(lost):
        more = f" and {len(listed) - _MOST_LOSSES:,} more" if len(listed) > _MOST_LOSSES else ""
        yield Caution(f"This removes {', '.join(listed[:_MOST_LOSSES])}{more}{of}.", flag, holds=True)


def _of_patch(proposal: Proposal, entity: Entity, patch: Json) -> Iterator[Caution]:
    is_outdated = entity.updated_at > proposal.created_at
    yield from _removing(
        losses.by_patch(entity, patch), OUTDATED if is_outdated else REMOVES, f" from {quoted(entity)}"
    )
    if is_outdated and patch.get("name") not in (None, entity.name):
        yield Caution(f"This renames {quoted(entity)}, which has changed since.", OUTDATED)


def _live(reader: Reader, record: Endpoint | None) -> Endpoint | None:
    record = reader.live_survivor(record) if isinstance(record, Entity) else record
    return record if record and is_live(record) else None


def stored_edge(reader: Reader, namespace: str, asked: Json, stored: Mapping[str, Endpoint]) -> Edge | None:
    """The live edge with the `source`, `relation` and `target` that are asked for."""
    source, target = (_live(reader, stored.get(asked[end])) for end in ("source", "target"))
    if not (source and target and (meant := read_vocabulary(reader).meant(asked["relation"]))):
        return None
    source, target = stored_order(meant.base, *((target, source) if meant.is_inverse else (source, target)))
    edge = reader.edge_at(namespace, source.seq, target.seq, meant.base, meant.own)
    return edge if edge and is_live(edge) else None


def _of_deletion(reader: Reader, record: Endpoint) -> Caution:
    edges = [edge for edge in reader.edges_touching([record.seq]) if is_live(edge)]
    ends = reader.ends_of(edges)
    shown = sum(all(is_live(ends[seq]) for seq in (e.source_seq, e.target_seq) if seq in ends) for e in edges)
    along = f", with its {counted(shown, 'edge')}" if shown else ""
    return Caution(f"This sends {quoted(record)} to the trash{along}.", REMOVES, holds=True)


def _of_new_kind(reader: Reader, entity: Entity, kind: str) -> Iterator[Caution]:
    if word_key(kind) != word_key(kind_word(entity)):
        text = f"This takes the kind “{kind_word(entity)}” from {quoted(entity)}."
        if any(is_live(edge) and edge.relation != PLAIN_LINK for edge in reader.edges_touching([entity.seq])):
            text += " Edges that the new kind cannot have become plain links."
        yield Caution(text, REMOVES, holds=True)


def _doubt(reader: Reader, into: Entity, duplicate: Entity) -> str | None:
    # Imported late, so that starting the program does not load numpy and scipy.
    from khive_desktop.packs.desktop.duplicates.pair import match_of

    members = {into.id, duplicate.id, *merged_away(reader, [into.id, duplicate.id])}
    if any(sum(not members.isdisjoint(side) for side in sides) > 1 for sides in kept_apart(reader)):
        return "You have marked these two as not duplicates."
    if doubt := doubt_about(into, duplicate):
        return f"{doubt[0].upper()}{doubt[1:]}."
    match = match_of(reader, into, duplicate)
    if match is None:
        return f"The search for duplicates would not take {quoted(into)} and {quoted(duplicate)} for the same."
    if match.score < _CONVINCING_SCORE:
        return f"{quoted(into)} and {quoted(duplicate)} may not be the same: {', '.join(match.reasons)}."
    return None
