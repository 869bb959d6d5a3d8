"""Shows the streams that agents have written."""

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.agents.messages.browser import Browser
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.records import shortened
from khive_desktop.model.streams import Place
from khive_desktop.store import streams

_MOST_SHOWN, _LONGEST = 200, 2000

Head = tuple[str, Place]


class StreamsDialog(Browser[Head]):
    if_empty = "No streams yet. A stream is a numbered log that a script or a trusted agent adds to with stream.append."

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, session.store, "Streams", "Close")
        self.only_informs()

    async def items(self) -> list[Head]:
        return await self.store.read(streams.all_heads)

    def key(self, item: Head) -> tuple[str, str]:
        return item[0], item[1].stream

    def row(self, item: Head) -> Row:
        namespace, (stream, count) = item
        return Row(stream, f"{count:,} {'entry' if count == 1 else 'entries'} in {namespace}")

    async def passages_of(self, item: Head) -> list[tuple[str, str]]:
        namespace, (stream, count) = item
        passed = max(0, count - _MOST_SHOWN)
        notes = await self.store.read(lambda reader: streams.entries(reader, namespace, stream, passed, _MOST_SHOWN))
        entries = [
            (f"Entry {number:,} · {when(note.created_at)}", shortened(note.content, _LONGEST))
            for number, note in enumerate(notes, passed + 1)
        ]
        return [*reversed(entries), *[(f"stream.read gives the {passed:,} earlier ones.", "")] * bool(passed)]
