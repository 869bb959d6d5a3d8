"""What a write does to `blocks`. It stands apart from them, so that a short command need not load NumPy."""

from collections.abc import Iterable

from khive_desktop.store.connection import Connection

#: A block covers the seqs that differ only in so many last bits.
BLOCK_BITS = 16


class Outdating:
    """Deletes the blocks of the rows that one transaction writes, each only once."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self._deleted: set[tuple[str, int]] = set()

    def written(self, table: str, seqs: Iterable[int]) -> None:
        for block in {(table, seq >> BLOCK_BITS) for seq in seqs} - self._deleted:
            self._db.execute("DELETE FROM kept_blocks WHERE table_name = ? AND block = ?", block)
            self._deleted.add(block)

    def rolled_back(self) -> None:
        self._deleted.clear()
