"""Shows the streams that agents have written."""

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import messages as api
from khive_desktop.gui.api.messages import Stream
from khive_desktop.gui.features.agents.messages.browser import Browser, Passage
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import when
from khive_desktop.model.records import shortened

_MOST_SHOWN = 200
_LONGEST = 2000


class StreamsDialog(Browser[Stream]):
    if_empty = "No streams yet. A stream is a numbered log that a script or a trusted agent adds to with stream.append."

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Streams", "Close", pack="kg")
        self.only_informs()

    async def items(self) -> list[Stream]:
        return await api.streams(self.session)

    def key(self, item: Stream) -> tuple[str, str]:
        return item.namespace, item.name

    def row(self, item: Stream) -> Row:
        noun = "entry" if item.length == 1 else "entries"
        return Row(item.name, f"{item.length:,} {noun} in {item.namespace}")

    async def passages_of(self, item: Stream) -> list[Passage]:
        passed = max(0, item.length - _MOST_SHOWN)
        notes = await api.stream_entries(self.session, item, passing=passed, most=_MOST_SHOWN)
        passages = [
            Passage(f"Entry {number:,} · {when(note.created_at)}", shortened(note.content, _LONGEST))
            for number, note in enumerate(notes, passed + 1)
        ]
        passages.reverse()
        if passed:
            passages.append(Passage(f"stream.read gives the {passed:,} earlier ones.", ""))
        return passages
