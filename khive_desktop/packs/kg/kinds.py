"""Reads a `kind` argument, which may name a substrate or one specific kind."""

from collections.abc import Sequence
from typing import NamedTuple

from khive_desktop.model.errors import InvalidInput, NotFound
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.own_words import NO_WORDS, Vocabulary
from khive_desktop.model.pages import PAGE_PROPERTY, is_page_text
from khive_desktop.model.records import GraphRecord, Note, Record, quoted
from khive_desktop.model.substrate import Substrate, substrate_of
from khive_desktop.runtime.pack import Call
from khive_desktop.store.reader import GRAPH_TABLES, Reader
from khive_desktop.store.tables import EVENTS, PROPOSALS, Table
from khive_desktop.store.vocabulary import read_vocabulary

_SUBSTRATES = {
    each.label: each for each in (Substrate.ENTITY, Substrate.NOTE, Substrate.EDGE, Substrate.EVENT, Substrate.PROPOSAL)
}
ADDRESSABLE: Sequence[Table[Record]] = (*GRAPH_TABLES, EVENTS, PROPOSALS)


class Kind(NamedTuple):
    substrate: Substrate
    specific: str | None = None
    implied_type: str | None = None
    own: str | None = None
    #: Whether khive has the word as an alias of a kind, all of which it then goes on covering.
    is_alias: bool = False

    def covers(self, record: Record) -> bool:
        if self.own and not self.is_alias and self.own != getattr(record, "own_kind", None):
            return False
        return substrate_of(record.seq) == self.substrate and self.specific in (None, getattr(record, "kind", None))


def parse_kind(
    ontology: Ontology,
    kind: str,
    entity_kind: str | None = None,
    note_kind: str | None = None,
    *,
    words: Vocabulary = NO_WORDS,
) -> Kind:
    word = kind.strip().lower()
    if word in _SUBSTRATES:
        parsed = Kind(_SUBSTRATES[word])
    elif word in ontology.note_kinds:
        parsed = Kind(Substrate.NOTE, word)
    elif ontology.find_entity_kind(word) or words.kind(word):
        parsed = Kind(Substrate.ENTITY, *ontology.entity_kind_in(words, word), bool(ontology.find_entity_kind(word)))
    else:
        valid = ", ".join([*_SUBSTRATES, *ontology.entity_kinds, *ontology.note_kinds, *words.names("kind")])
        raise InvalidInput(f"unknown kind {kind!r}; valid: {valid}", field="kind")
    if entity_kind is not None:
        parsed = _narrowed(parsed, Kind(Substrate.ENTITY, *ontology.entity_kind_in(words, entity_kind)), "entity_kind")
    if note_kind is not None:
        parsed = _narrowed(parsed, Kind(Substrate.NOTE, ontology.note_kind(note_kind)), "note_kind")
    return parsed


async def kind_asked(call: Call, kind: str, entity_kind: str | None = None, note_kind: str | None = None) -> Kind:
    """As `parse_kind`, with the store's own words, which are read only if one could be meant."""
    ontology = call.runtime.ontology
    is_built_in = ontology.is_kind(kind) and entity_kind is None
    words = NO_WORDS if is_built_in else await call.read(read_vocabulary)
    return parse_kind(ontology, kind, entity_kind, note_kind, words=words)


def _narrowed(wide: Kind, narrow: Kind, field: str) -> Kind:
    if wide.substrate != narrow.substrate or wide.specific not in (None, narrow.specific):
        stated = wide.specific or wide.substrate.label
        raise InvalidInput(f"{field} {narrow.specific!r} contradicts kind {stated!r}", field=field)
    if wide.own and narrow.own and wide.own != narrow.own:
        raise InvalidInput(f"{field} {narrow.own!r} contradicts kind {wide.own!r}", field=field)
    return narrow._replace(implied_type=narrow.implied_type or wide.implied_type, own=narrow.own or wide.own)


def refuse_foreign(given: Sequence[str] | set[str], valid: Sequence[str], subject: str) -> None:
    """Refuses arguments that belong to another substrate."""
    if foreign := sorted(set(given) - set(valid)):
        raise InvalidInput(f"{foreign[0]} does not apply to {subject}; valid: {', '.join(valid)}", field=foreign[0])


def refuse_page_text(record: Record) -> None:
    if isinstance(record, Note) and is_page_text(record):
        path = (record.properties or {})[PAGE_PROPERTY]
        way = f"edit the file {path}" if path else "use desktop.save_page"
        raise InvalidInput(f"{quoted(record)} is the text of a page, and read-only: {way}, or act on its entity")


def find_editable(
    reader: Reader, ontology: Ontology, reference: str, kind: str | None, *, live: bool, by_name: bool = True
) -> GraphRecord:
    """The entity, note or edge that a write is aimed at."""
    wanted = None if kind is None else parse_kind(ontology, kind, words=read_vocabulary(reader))
    record = (reader.find_live if live else reader.find)(reference, ADDRESSABLE, by_name=by_name)
    if wanted and not wanted.covers(record):
        raise NotFound(f"{reference} is no {kind}")
    if not isinstance(record, GraphRecord):
        raise InvalidInput(f"{substrate_of(record.seq).label}s cannot be changed, merged or deleted")
    refuse_page_text(record)
    return record
