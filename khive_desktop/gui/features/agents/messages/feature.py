"""Joins messages and streams to the workbench."""

from khive_desktop.gui.features.agents.messages.streams import StreamsDialog
from khive_desktop.gui.features.agents.messages.threads import MessagesDialog
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature


class MessagesFeature(Feature):
    pack = "kg"

    def commands(self) -> list[Command]:
        def show_messages() -> None:
            MessagesDialog(self.shell.parent, self.session).open()

        def show_streams() -> None:
            StreamsDialog(self.shell.parent, self.session).open()

        messages = Command("messages.show", "Messages…", show_messages, "View", "messages", icon="message-text-outline")
        streams = Command("streams.show", "Streams…", show_streams, "View", "messages", icon="format-list-numbered")
        return [messages, streams] if self.session.has_pack("comm") else [streams]
