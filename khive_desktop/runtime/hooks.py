"""The hooks with which the pack that owns a kind specialises the shared verbs for it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from khive_desktop.model.errors import KhiveError
from khive_desktop.model.records import Edge, GraphRecord, Node, Note
from khive_desktop.model.values import Json

if TYPE_CHECKING:
    from khive_desktop.runtime.runtime import Runtime
    from khive_desktop.runtime.settings import RuntimeSettings
    from khive_desktop.store.reader import Reader
    from khive_desktop.store.transaction import Transaction
    from khive_desktop.store.written import Written


class Fault(NamedTuple):
    """A record that breaks a rule. `involved` are the seqs of others that it takes to break it."""

    record: GraphRecord
    error: KhiveError
    involved: Sequence[int] = ()


class KindHook:
    """Each method accepts by default, and refuses by raising `InvalidInput`.

    The plain methods run inside the write, on the writer's thread, and get records in their canonical form.
    `validate_entity_update`, `validate_note_update` and `validate_links` judge what any verb writes, and must have
    no effects: a preview asks them too, and so does the health check.
    """

    async def prepare_create(self, runtime: Runtime, args: Json) -> None:
        """May rewrite `args`, which include any that `create` itself does not know."""

    async def after_create(self, runtime: Runtime, record_id: str, args: Json) -> None:
        """Runs after the commit. A failure is logged, and the create stands."""

    def normalize_note_update(self, note: Json, patch: Json) -> None:
        """May rewrite `patch`."""

    def validate_note_update(self, note: Json, patch: Json) -> None:
        """Gets the stored note and the normalised patch. For a verb other than `update`, that is what it changed."""

    def validate_entity_update(self, entity: Json) -> None:
        """Gets the entity as the write would leave it, a new one too."""

    def validate_links(self, specs: Sequence[Json]) -> None:
        """Gets the links that a write makes at a record of this kind: `source_id`, `target_id` and `relation`."""

    def validate_proposal_entity(self, draft: Mapping[str, Any]) -> None:
        """Runs when an `add_entity` proposal is applied."""

    def validate_proposal_note(self, draft: Mapping[str, Any]) -> None:
        """Runs when an `add_note` change is proposed, and again when it is applied."""

    # The rest see stored rows, and so are for the shipped packs only.

    def settle_note(self, reader: Reader, settings: RuntimeSettings, note: Note, stored: Note | None) -> Note:
        """What a caller has given for a new note, or for the `stored` one, in the form in which it is kept."""
        return note

    def note_written(self, tx: Transaction, note: Note, stored: Note | None) -> None:
        """May write more in the same step, once a caller has added a note or edited the `stored` one."""

    def edge_written(self, tx: Transaction, edge: Edge | None, stored: Edge | None) -> None:
        """Likewise for an edge between records of any kind. `edge` is `None` if it was removed."""

    def merged_note(self, reader: Reader, merged: Note, into: Note, duplicate: Note) -> Note:
        """What the survivor of a merge becomes, where `merged` is what a note of any kind would."""
        return merged

    def follow_merge(self, tx: Transaction, gone: Node, survivor: Node) -> None:
        """Makes this kind's references to a record of any kind, which has just been merged, name its survivor."""

    def faults(self, written: Written) -> Iterable[Fault]:
        """Those that the written rows have brought, for a rule that takes other rows to judge by."""
        return ()
