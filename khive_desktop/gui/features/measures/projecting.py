"""Asks which kind to keep and which to share, and opens that projection as a new view."""

import asyncio
from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.theme import GAP_L
from khive_desktop.gui.kit.widgets import label, row, show_text
from khive_desktop.gui.state.saved_views import SavedViews
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.two_kinds import Ties, TwoKinds, linked_kinds
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted

_PURPOSE = "Ties the entities of one kind by those of another that they share, as authors are tied by their papers."


class ProjectDialog(Dialog):
    reopened_by = "view.project"

    def __init__(self, parent: QWidget, session: Session, views: SavedViews, show_map: Callable[[], object]) -> None:
        super().__init__(parent, "Project two kinds", "Make the view", 480)
        self._session = session
        self._views = views
        self._show_map = show_map
        self._pairs: list[TwoKinds] = []
        self._ties: Ties | None = None
        self.kept = ChoiceBox(lambda _kind: self._choose())
        self.shared = ChoiceBox(lambda _kind: self._choose())
        self.name = QLineEdit()
        self._account = label(wrap=True)
        self.body.addWidget(label(_PURPOSE, "muted", wrap=True))
        self.body.addLayout(row(self.field("Show", self.kept), self.field("Tied by shared", self.shared), gap=GAP_L))
        self.body.addLayout(self.field("Name of the view", self.name, "name"))
        self.body.addWidget(self._account)
        self.submit_button.setEnabled(False)
        self.kept.setFocus()
        self.background.spawn(self._offer_kinds())

    async def submit(self) -> bool:
        if self._ties:
            await self._views.save_projection(self.name.text(), self._ties)
            self._show_map()
        return True

    async def _offer_kinds(self) -> None:
        self._pairs = await asyncio.to_thread(linked_kinds, self._session.graph)
        if not self._pairs:
            raise InvalidInput("no edge joins entities of two different kinds")
        self.kept.offer({pair.kept: pair.kept for pair in self._pairs}, None)
        self._choose()

    def _choose(self) -> None:
        kept = self.kept.currentData()
        self.shared.offer(
            {pair.shared: pair.shared for pair in self._pairs if pair.kept == kept}, self.shared.currentData()
        )
        kinds = TwoKinds(kept, self.shared.currentData())
        if not self.name.isModified():
            self.name.setText(f"{kept[:1].upper()}{kept[1:]} by {kinds.shared}")
        self._ties = None
        self._account.hide()
        self.submit_button.setEnabled(False)
        self.clear_refusals()
        self.background.latest("ties", self._count(kinds))

    async def _count(self, kinds: TwoKinds) -> None:
        self._ties = ties = await Ties.of(self._session.graph, kinds)
        count = counted(len(ties.sharing.source), "tie")
        show_text(self._account, f"{count}. They follow the store, and are not added to it.")
        self.submit_button.setEnabled(True)
