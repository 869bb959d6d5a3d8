"""The communities of the view, the largest first."""

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListView, QWidget

from khive_desktop.gui.features.measures.communities import Communities
from khive_desktop.gui.kit import marks, theme
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.listing import Row, RowsModel
from khive_desktop.gui.kit.rows import TwoLines
from khive_desktop.gui.kit.widgets import button, configured, label
from khive_desktop.gui.state.communities import Summary, summaries
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted


class CommunitiesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, acts: Communities) -> None:
        super().__init__(parent, "Communities", "List its members", 620)
        self._session = session
        self._acts = acts
        self.model = RowsModel(self._row, self)
        self.list = configured(QListView(), uniformItemSizes=True, accessibleName="Communities", minimumHeight=320)
        self.list.setModel(self.model)
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.doubleClicked.connect(self.submit_button.click)
        self.list.selectionModel().currentChanged.connect(self._name_buttons)
        self._account = label("Finding them…", "muted", wrap=True)
        self._fold = button("Fold", self._toggle_fold)
        self._buttons = [button("Select", self._select), button("Rename…", self._rename), self._fold]
        for place, each in enumerate(self._buttons):
            self.footer.insertWidget(place, each)
        self.cancel_button.setText("Close")
        self.body.addWidget(self._account)
        self.body.addWidget(self.list, 1)
        self.list.setFocus()
        self._name_buttons()
        session.view.communities_changed.connect(self._reload)
        self.finished.connect(lambda: session.view.communities_changed.disconnect(self._reload))
        session.measures.find_missing_communities()
        self._reload()

    @property
    def _current(self) -> list[int]:
        line = self.list.currentIndex().row()
        return [self.model.items[line].number] if line >= 0 else []

    async def submit(self) -> bool:
        await self._acts.tabulate(self._current)
        return True

    def _reload(self) -> None:
        self.background.latest("list", self._load())

    async def _load(self) -> None:
        view = self._session.view
        titles = await self._session.measures.community_titles()
        found = await asyncio.to_thread(summaries, view.mapped, view.places.community.copy(), titles)
        was = self._current
        self.model.replace(found)
        self.list.setCurrentIndex(
            self.model.index(next((n for n, each in enumerate(found) if [each.number] == was), 0))
        )
        meaning = "of three or more entities that are linked more among themselves than to the rest"
        self._account.setText(f"{counted(len(found), 'group')} {meaning}.")
        self._name_buttons()

    def _row(self, each: Summary) -> Row:
        is_folded = each.number in self._session.view.arrangement.folded
        dot = theme.icon("circle", marks.hue(each.number, theme.current()))
        return Row(
            each.title, " · ".join(each.leaders), "folded, " * is_folded + counted(each.size, "entity"), icon=dot
        )

    def _name_buttons(self) -> None:
        current = self._current
        for each in (*self._buttons, self.submit_button):
            each.setEnabled(bool(current))
        self._fold.setText("Unfold" if self._session.view.arrangement.folded.intersection(current) else "Fold")

    def _select(self) -> None:
        self._acts.select(self._current)
        self.accept()

    def _rename(self) -> None:
        self._acts.ask_to_rename(self._current[0], self)

    def _toggle_fold(self) -> None:
        self._acts.toggle_fold(self._current)
        self.model.reword()
        self._name_buttons()
