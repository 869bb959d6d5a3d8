"""Joins messages and streams to the workbench."""

from __future__ import annotations

from typing import TYPE_CHECKING

from khive_desktop.gui.features.agents.messages.streams import StreamsDialog
from khive_desktop.gui.features.agents.messages.threads import MessagesDialog
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature
from khive_desktop.model.records import GraphRecord, Note
from khive_desktop.model.streams import place_of
from khive_desktop.packs.comm.messages import MESSAGE

if TYPE_CHECKING:
    from khive_desktop.gui.shell.workbench import Workbench


class MessagesFeature(Feature):
    pack = "kg"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        bench.inspector.page.showing.connect(self._lock_if_fixed)

    def commands(self) -> list[Command]:
        def show_messages() -> None:
            MessagesDialog(self.bench, self.session).open()

        def show_streams() -> None:
            StreamsDialog(self.bench, self.session).open()

        messages = Command("messages.show", "Messages…", show_messages, "View", "messages", icon="message-text-outline")
        streams = Command("streams.show", "Streams…", show_streams, "View", "messages", icon="format-list-numbered")
        return [messages, streams] if self.session.has_pack("comm") else [streams]

    def _lock_if_fixed(self, record: GraphRecord) -> None:
        """A stream's entry cannot change, and an edit to one copy of a message would part it from the other."""
        is_fixed = isinstance(record, Note) and (record.kind == MESSAGE or place_of(record) is not None)
        page = self.bench.inspector.page
        for field in (page.name, page.text, page.tags):
            field.edit.setReadOnly(is_fixed)
        page.sections["properties"].setEnabled(not is_fixed)
