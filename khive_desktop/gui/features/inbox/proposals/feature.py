"""Agents' proposals, in the Inbox."""

from khive_desktop.gui.features.inbox.proposals.pane import ProposalsPane
from khive_desktop.gui.shell.feature import Feature, Shell


class ProposalsFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.tab = shell.places.place("Inbox", "inbox").add_tab("Proposals", self._build, keys="Ctrl+3", wide=True)
        self.session.changed.connect(self._count)
        self._count()

    def _build(self) -> ProposalsPane:
        pane = ProposalsPane(self.session)
        pane.chosen.connect(self.shell.requests.show_record)
        return pane

    def _count(self) -> None:
        self.tab.show_count(self.session.standing.undecided_proposals)
