"""Links that could mean several entities, in the Inbox."""

from functools import partial

from khive_desktop.gui.api import open_links as api
from khive_desktop.gui.features.inbox.links.pane import LinksPane
from khive_desktop.gui.features.inbox.rounds import Rounds
from khive_desktop.gui.features.inbox.waiting import Waiting
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell


class OpenLinksFeature(Feature):
    pack = "desktop"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.links = Waiting(self.session, partial(api.in_doubt, self.session))
        self.tab = shell.places.place("Inbox", "inbox").add_tab("Links", self._build)
        self.links.changed.connect(self._count)
        self._rounds = Rounds(self.session, self.links.keep_up)
        shell.requests.ask_about_link.connect(self._ask_about)

    def commands(self) -> list[Command]:
        return [Command("links.choose", "Choose where links lead", self._show, menu="Curate", section="review")]

    def withdraw(self) -> None:
        self._rounds.stop()
        self.links.watch(False)

    def _build(self) -> LinksPane:
        return LinksPane(self.session, self.links, self.shell.search.ask)

    def _count(self) -> None:
        self.tab.show_count(len(self.links.listed or ()))

    def _show(self) -> None:
        self.tab.open()

    def _ask_about(self, placeholder_seq: int) -> None:
        self.session.background.spawn(self.tab.open(beside=True).turn_to(placeholder_seq))
