"""The hooks with which the pack that owns a kind specialises the shared verbs for it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from khive_desktop.model.records import Note
from khive_desktop.model.values import Json

if TYPE_CHECKING:
    from khive_desktop.runtime.runtime import Runtime
    from khive_desktop.store.reader import Reader
    from khive_desktop.store.transaction import Transaction


class KindHook:
    """Each method accepts by default, and refuses by raising `InvalidInput`.

    The plain methods run inside the write, on the writer's thread, and get records in their canonical form.
    """

    async def prepare_create(self, runtime: Runtime, args: Json) -> None:
        """May rewrite `args`, which include any that `create` itself does not know."""

    async def after_create(self, runtime: Runtime, record_id: str, args: Json) -> None:
        """Runs after the commit. A failure is logged, and the create stands."""

    def normalize_note_update(self, note: Json, patch: Json) -> None:
        """May rewrite `patch`."""

    def validate_note_update(self, note: Json, patch: Json) -> None:
        """Gets the stored note and the normalised patch."""

    def validate_entity_update(self, entity: Json) -> None:
        """Gets the entity as the update would leave it."""

    def validate_links(self, specs: Sequence[Json]) -> None:
        """Gets every link of the call, if one has an end of this kind: `source_id`, `target_id` and `relation`."""

    def validate_proposal_entity(self, draft: Mapping[str, Any]) -> None:
        """Runs when an `add_entity` proposal is applied."""

    def validate_proposal_note(self, draft: Mapping[str, Any]) -> None:
        """Runs when an `add_note` change is proposed, and again when it is applied."""

    # The rest see stored rows, and so are for the shipped packs only.

    def settle_note(self, reader: Reader, runtime: Runtime, note: Note, stored: Note | None) -> Note:
        """The note to write, or a refusal, on every road that makes one or edits the `stored` one."""
        return note

    def note_added(self, tx: Transaction, note: Note) -> None:
        """May write more in the same step."""

    def validate_links_in_write(self, reader: Reader, specs: Sequence[Json]) -> None:
        """As `validate_links`, with the edges that are stored to judge by."""
