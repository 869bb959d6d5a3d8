"""The entities and notes that one transaction has written, until the text index and the table of names follow."""

import marshal
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, cast

from khive_desktop.model.records import Entity, Node
from khive_desktop.model.substrate import SEQ_STRIDE
from khive_desktop.store import text_index
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES, NOTES
from khive_desktop.store.write_behind import Insertion

#: An entity as it was, and as it is. Either is None if there was or is none.
EntityWrite = tuple[Entity | None, Entity | None]


class _Forgotten(NamedTuple):
    """New entities whose text is indexed already."""

    first_seq: int
    last_seq: int
    #: Their rows for the table of names, marshalled.
    names: bytes


class Indexing:
    def __init__(self) -> None:
        # Each node's seq, the node as it was, and as it now is.
        self._written: list[tuple[int, Node | None, Node | None]] = []
        self._forgotten: list[_Forgotten] = []
        # How many of each the table of names has followed.
        self._named = self._forgotten_named = 0

    def __len__(self) -> int:
        return len(self._written)

    def note(self, seq: int, old: Node | None, new: Node | None) -> None:
        self._written.append((seq, old, new))

    def note_forgotten(self, entities: Sequence[Entity]) -> None:
        names = marshal.dumps(list(text_index.name_rows(entities)))
        self._forgotten.append(_Forgotten(entities[0].seq, entities[-1].seq, names))

    def way_back(self) -> Callable[[], None]:
        """What to call once the transaction has been rolled back to this moment."""
        return partial(self._go_back, len(self._written), len(self._forgotten), self._named, self._forgotten_named)

    def _go_back(self, written: int, forgotten: int, named: int, forgotten_named: int) -> None:
        del self._written[written:], self._forgotten[forgotten:]
        self._named, self._forgotten_named = named, forgotten_named

    def entities(self, reader: Reader) -> Iterator[EntityWrite]:
        for first, last, _ in self._forgotten:
            yield from ((None, each) for each in reader.scan(ENTITIES, "WHERE seq BETWEEN ? AND ?", first, last))
        yield from self._kept_entities(0)

    def _kept_entities(self, since: int) -> list[EntityWrite]:
        pairs = [(old, new) for seq, old, new in self._written[since:] if seq % SEQ_STRIDE == ENTITIES.substrate]
        return cast("list[EntityWrite]", pairs)

    def refresh_names(self, reader: Reader, progress: Callable[[float], None]) -> None:
        waiting = self._forgotten[self._forgotten_named :]
        for done, batch in enumerate(waiting):
            if done:
                progress(done / len(waiting))
            Insertion("entity_names", ("seq", "folded"), marshal.loads(batch.names)).run(reader.db)
        written = self._kept_entities(self._named)
        renamed = {each.seq: new for old, new in written if (each := old or new) and text_index.is_renamed(old, new)}
        text_index.refresh_names(reader.db, renamed)
        self._named, self._forgotten_named = len(self._written), len(self._forgotten)

    def refresh_text(self, reader: Reader, watched: Callable[[Sequence[Node]], Iterable[Node]]) -> None:
        for table in (ENTITIES, NOTES):
            written = [entry for entry in self._written if entry[0] % SEQ_STRIDE == table.substrate]
            if written:
                stale = sorted({seq for seq, old, _ in written if old})
                latest = {seq: node for seq, _, node in written}
                text_index.refresh(reader.db, table.name, stale, filter(None, latest.values()), watched)
