"""The notes that an import gives: an entity's observations, and what a file says of its graph as a whole."""

import hashlib
from collections.abc import Sequence

from khive_desktop.formats.objects import cell_text
from khive_desktop.formats.records import FileRows
from khive_desktop.model.records import Edge, Note
from khive_desktop.model.values import new_id
from khive_desktop.packs.desktop.transfer.importing.claims import NOTE_PREFIX, Claim
from khive_desktop.packs.kg.link import edge_joining
from khive_desktop.store.tables import NOTES
from khive_desktop.store.transaction import Transaction


class Notes:
    """A claim remembers each text that it has given, so that none is given twice, or again once it is deleted."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._notes: list[Note] = []
        self._edges: list[Edge] = []

    def observe(self, claim: Claim, texts: Sequence[str]) -> bool:
        """Whether any of them is new."""
        new = [text for text in texts if _claimed(text) not in claim.edges and claim.entity.is_live]
        for text in new:
            note = self._add(claim, "observation", text, None)
            self._edges.append(edge_joining(self._tx, note, claim.entity, "annotates"))
        return bool(new)

    def describe(self, file: FileRows, claims: Sequence[Claim]) -> None:
        """A file has no provenance of its own, so any one of its `claims` remembers this note."""
        text = "\n".join(f"{name}: {cell_text(value)}" for name, value in file.about.items())
        claimed = _claimed(text)
        if claims and not any(claimed in claim.edges for claim in claims):
            self._add(claims[0], "reference", text, f"About {file.path.name}")

    def write(self) -> int:
        self._tx.add_all(self._notes)
        self._tx.add_all(self._edges)
        return len(self._notes)

    def _add(self, claim: Claim, kind: str, text: str, name: str | None) -> Note:
        tx = self._tx
        self._notes.append(
            note := Note(tx.next_seq(NOTES), new_id(), tx.author.namespace, kind, text, tx.now, tx.now, name)
        )
        claim.edges[_claimed(text)] = note.id
        return note


def _claimed(text: str) -> str:
    return NOTE_PREFIX + hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
