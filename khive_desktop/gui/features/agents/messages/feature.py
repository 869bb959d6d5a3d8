"""The commands that show messages and streams."""

from functools import partial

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

        declare = partial(Command, menu="View", section="messages")
        messages = declare("messages.show", "Messages…", show_messages, icon="message-text-outline")
        streams = declare("streams.show", "Streams…", show_streams, icon="format-list-numbered")
        return [messages, streams] if self.session.has_pack("comm") else [streams]
