"""Offers to promote tags and labels, in the Inbox."""

from functools import partial

from khive_desktop.gui.api import promotions as api
from khive_desktop.gui.features.inbox.promotions.pane import PromotionsPane
from khive_desktop.gui.features.inbox.rounds import Rounds
from khive_desktop.gui.features.inbox.waiting import Waiting
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell


class PromotionsFeature(Feature):
    pack = "desktop"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.offers = Waiting(self.session, partial(api.open_offers, self.session))
        self.tab = shell.places.place("Inbox", "inbox").add_tab("Words", self._build)
        self.offers.changed.connect(self._count)
        self._rounds = Rounds(self.session, self.offers.keep_up)

    def commands(self) -> list[Command]:
        return [Command("words.promote", "Promote tags and labels", self._show, menu="Curate", section="words")]

    def withdraw(self) -> None:
        self._rounds.stop()
        self.offers.watch(False)

    def _build(self) -> PromotionsPane:
        return PromotionsPane(self.session, self.offers)

    def _count(self) -> None:
        self.tab.show_count(len(self.offers.listed or ()))

    def _show(self) -> None:
        self.tab.open()
