"""Says what a proposal would change, against the graph as it is now. It knows no Qt."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.gui.api.proposals import WOULD_FAIL, Caution, Named, NewKind, NewWord, changesets
from khive_desktop.gui.features.inbox.proposals.draft import LISTS, Draft, Part, Path
from khive_desktop.gui.state.words import Line, flat_fields, when
from khive_desktop.model.merging import merged_entity
from khive_desktop.model.records import (
    ACCEPTED_WITH_EDITS,
    Endpoint,
    Entity,
    Event,
    Node,
    Proposal,
    counted,
    is_live,
    kind_word,
    node_name,
    quoted,
    relation_words,
    shortened,
)
from khive_desktop.model.values import Json, full_id

_FITS_A_LINE = 40
_PART_TITLES = {"entities": "Entity", "edges": "Edge", "notes": "Note"}
_HEADLINES = {
    "add_entity": "Adds an entity",
    "add_note": "Adds a note",
    "add_edge": "Adds an edge",
    "define_kind": "Adds a kind",
    "define_relation": "Adds a relation",
    "update_entity": "Edits an entity",
    "merge_entities": "Merges two entities",
    "change_kind": "Changes an entity's kind",
    "delete_record": "Deletes a record",
    "supersede_entity": "Marks an entity as replaced",
}
_REVIEWS = {
    "approve": "approved",
    "reject": "rejected",
    "request_changes": "requested changes",
    "comment": "commented",
    "proposal_withdrawn": "withdrew it",
    "proposal_reverted": "took that back",
}


class Account(NamedTuple):
    """What a proposal would change: in a few words, and field by field."""

    headline: str
    lines: list[Line]


def status_of(proposal: Proposal) -> tuple[str, str]:
    """The word for its state, and the name of the theme's colour for it."""
    if proposal.last_decision == ACCEPTED_WITH_EDITS:
        return "Accepted with edits", "success"
    return {
        "open": ("Waiting", "muted"),
        "changes_requested": ("Changes requested", "caution"),
        "approved": ("Failed", "danger"),
        "applied": ("Applied", "success"),
    }.get(proposal.status, (proposal.status.capitalize(), "muted"))


def flag_of(caution: Caution) -> tuple[str, str]:
    """With the name of the theme's colour for it."""
    return caution.flag, "danger" if caution.flag == WOULD_FAIL else "caution"


def stored_as(named: Named, reference: str) -> Endpoint | None:
    return named.get(full_id(reference) or "")


def _end(named: Named, field: str, record_id: str) -> Line:
    record = stored_as(named, record_id)
    if record is None:
        return Line(field, f"{record_id} (not in the store)")
    name = f"{node_name(record)} ({kind_word(record)})" if isinstance(record, Node) else quoted(record)
    if is_live(record):
        return Line(field, name, seq=record.seq)
    return Line(field, f"{name}, now {'merged' if isinstance(record, Entity) and record.merged_into else 'deleted'}")


def _new(fields: Json) -> list[Line]:
    return [Line(path[-1], text) for path, text in flat_fields(fields).items() if text]


def _edits(named: Named, change: changesets.UpdateEntity, *, applied: bool) -> list[Line]:
    entity = stored_as(named, change.id)
    wanted = flat_fields(change.patch.given())
    now = flat_fields(entity._asdict()) if entity and not applied else {}
    lines = [Line(path[-1], text or "(nothing)", now.get(path) or None) for path, text in wanted.items()]
    return [_end(named, "Entity", change.id), *lines]


def headline_of(changeset: Json) -> str:
    draft = Draft(changeset)
    if not draft.parts:
        return _HEADLINES.get(draft.original["kind"], "Changes nothing")
    counts = Counter(name for name, _ in draft.parts)
    return "Adds " + ", ".join(
        counted(counts[name], noun)
        for name, noun in zip(LISTS, ("entity", "edge", "note"), strict=True)
        if counts[name]
    )


def _word_lines(word: NewWord) -> list[Line]:
    title = "New kind" if isinstance(word, NewKind) else "New relation"
    said = word.model_dump(include={"base", "inverse", "symmetric", "colour", "icon"}, exclude_defaults=True)
    return [Line(title, word.name), *_new(said | {"usual properties": word.properties})]


def _lines(named: Named, proposal: Proposal) -> list[Line]:
    change = changesets.parse_changeset(proposal.changeset)
    return [*_brought_words(change), *_own_lines(named, proposal, change)]


def _brought_words(change: changesets.Changeset) -> list[Line]:
    words = [*change.new_kinds, *change.new_relations] if isinstance(change, changesets.WithNewWords) else []
    return [line for word in words for line in _word_lines(word)]


def _own_lines(named: Named, proposal: Proposal, change: changesets.Changeset) -> list[Line]:
    match change:
        case changesets.AddEntity():
            return _new({"name": None, "kind": None} | change.entity.model_dump())
        case changesets.DefineKind() | changesets.DefineRelation():
            return _word_lines(change)
        case changesets.AddNote():
            return _new(change.note.model_dump())
        case changesets.UpdateEntity():
            return _edits(named, change, applied=proposal.status == "applied")
        case changesets.AddEdge():
            weight = [] if change.weight is None else [Line("Weight", f"{change.weight:g}")]
            relation = Line("Relation", relation_words(change.relation))
            return [_end(named, "From", change.source), relation, _end(named, "To", change.target), *weight]
        case changesets.MergeEntities():
            return [
                _end(named, "Keep", change.into),
                _end(named, "Fold in", change.duplicate),
                *_gains(named, change),
            ]
        case changesets.ChangeKind():
            entity = stored_as(named, change.id)
            was = kind_word(entity) if isinstance(entity, Entity) and proposal.status != "applied" else None
            return [_end(named, "Entity", change.id), Line("Kind", change.to, was)]
        case changesets.DeleteRecord():
            return [_end(named, "Delete", change.id), *_held_by(stored_as(named, change.id))]
        case changesets.SupersedeEntity():
            return [_end(named, "Old", change.old), _end(named, "New", change.new)]
        case changesets.AddSubgraph():
            # The list of parts has one line for each, and nobody should approve a text that they could not read.
            texts = [(each.name, each.description or "") for each in change.entities]
            texts += [(each.name or each.kind.capitalize(), each.content) for each in change.notes]
            return [Line(name, text) for name, text in texts if len(text) > _FITS_A_LINE]
    return []


def _held_by(record: Endpoint | None) -> list[Line]:
    if not isinstance(record, Node):
        return []
    shown = ("description", "content", "tags", "properties")
    return _new({name: value for name, value in record._asdict().items() if name in shown})


def _gains(named: Named, change: changesets.MergeEntities) -> list[Line]:
    into = stored_as(named, change.into)
    duplicate = stored_as(named, change.duplicate)
    if not (isinstance(into, Entity) and isinstance(duplicate, Entity) and is_live(duplicate)):
        return []
    shown = ("description", "tags", "aliases", "properties")
    merged = merged_entity(into, duplicate, "prefer_into", "append")
    was, now = (flat_fields({name: getattr(entity, name) for name in shown}) for entity in (into, merged))
    return [Line(path[-1], text, was.get(path, "")) for path, text in now.items() if text != was.get(path, "")]


def account_of(named: Named, proposal: Proposal) -> Account:
    return Account(headline_of(proposal.changeset), _lines(named, proposal))


def part_words(named: Named, draft: Draft) -> dict[Part, tuple[str, str]]:
    """Each part's name, and all else that it holds."""
    parts = draft.parts

    def name(part: Part) -> str:
        swapped = draft.swaps.get(part)
        return swapped.name if swapped else parts[part].get("name") or parts[part].get("content") or "an edge"

    names = {each["ref"]: name(part) for part, each in parts.items() if each.get("ref")}

    def end(reference: str) -> str:
        record = None if reference in names else stored_as(named, reference)
        return shortened(node_name(record) if isinstance(record, Node) else names.get(reference, "an edge"), 40)

    def words(part: Part, each: Json) -> tuple[str, str]:
        if part in draft.swaps:
            return name(part), f"yours, in place of the new “{each['name']}”"
        if part[0] == "edges":
            said = [relation_words(each["relation"]), *(each.get("labels") or ())]
            weight = [] if each.get("weight") is None else [f"weight {each['weight']:g}"]
            return f"{end(each['source'])} → {end(each['target'])}", ", ".join(said + weight)
        rest = flat_fields(
            {key: each.get(key) for key in ("description", "content", "entity_type", "tags", "properties")}
        )
        said = [
            text if len(path) == 1 else f"{path[1]}: {text}"
            for path, text in rest.items()
            if text not in ("", name(part))
        ]
        about = [f"on {', '.join(map(end, each['annotates']))}"] if each.get("annotates") else []
        return name(part), " · ".join([each["kind"], *about, *said])

    return {part: words(part, each) for part, each in parts.items()}


def lines_in_a_batch(named: Named, proposal: Proposal, draft: Draft) -> list[Line]:
    """As its account, but of the reviewer's version, and with a line for each part of a subgraph."""
    if not draft.parts:
        return _lines(named, proposal._replace(changeset=draft.changeset()))
    out = draft.left_out
    return _brought_words(changesets.parse_changeset(draft.changeset())) + [
        Line(_PART_TITLES[part[0]], f"{name}: {detail}", "")
        for part, (name, detail) in part_words(named, draft).items()
        if part not in out
    ]


def place_names(named: Named, draft: Draft) -> dict[Path, str]:
    """Headings for the fields of each part, or of a lone edge."""
    if draft.original["kind"] == "change_kind":
        return {(): _end(named, "", draft.original["id"]).value}
    if draft.original["kind"] == "add_edge":
        return {(): " → ".join(_end(named, "", draft.original[end]).value for end in ("source", "target"))}
    return {
        part: shortened(name, 60) if part[0] == "notes" else name
        for part, (name, _) in part_words(named, draft).items()
    }


def end_names(named: Named, draft: Draft) -> dict[str, str]:
    """What an edge may be aimed at without a search, by ref, or by id as the changeset writes it."""
    out, parts = draft.left_out, draft.parts
    edges = [each for part, each in parts.items() if part[0] == "edges"] or [draft.original]
    written = (edge[end] for edge in edges for end in ("source", "target") if end in edge)
    stored = {each: _end(named, "", each).value for each in written if stored_as(named, each)}
    return stored | {
        parts[part]["ref"]: name if part in draft.swaps else f"{name} (new)"
        for part, (name, _) in part_words(named, draft).items()
        if parts[part].get("ref") and part not in out
    }


def reviews_of(events: Sequence[Event]) -> list[str]:
    said = []
    for event in events:
        payload = event.payload
        if payload.get("accepted_as_id"):
            said.append(f"You accepted it with edits, {when(event.created_at)}")
        elif verb := _REVIEWS.get(payload.get("decision") or event.kind):
            who = payload.get("reviewer") or payload.get("by") or "local"
            comment = payload.get("comment") or payload.get("reason")
            line = f"{'You' if who == 'local' else who} {verb}, {when(event.created_at)}"
            said.append(f"{line}: {comment}" if comment else line)
    return said
