"""The sidebar's list of views."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.dialog import LineDialog
from khive_desktop.gui.kit.rows import TwoLines
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, column, configured, follow_theme, icon_button, label, popup_menu, row
from khive_desktop.gui.state.saved_views import SavedViews
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import View
from khive_desktop.store.arrays import OVERVIEW

_ROWS_SHOWN = 8


class ViewsPanel(QWidget):
    def __init__(self, session: Session, views: SavedViews) -> None:
        super().__init__()
        self._session, self._views = session, views
        self._listed: list[View | None] = []
        self.save_button = icon_button("Save view as…", "plus", self.ask_to_save)
        self.list = configured(QListWidget(), accessibleName="Views")
        self.list.setItemDelegate(TwoLines(self.list))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.list.customContextMenuRequested.connect(self._offer)
        self.list.itemClicked.connect(self._open)
        self.list.itemActivated.connect(self._open)
        heading = row(GAP_S, label("Views", "heading"), STRETCH, self.save_button, gap=0)
        self.setLayout(column(GAP_S, heading, self.list, gap=0))
        self.setContentsMargins(GAP_S, 0, GAP_S, GAP_M)
        session.changed.subscribe(self._refresh)
        views.switched.subscribe(self._refresh)
        follow_theme(self, self._refresh)
        self._refresh()

    def ask_to_save(self) -> None:
        LineDialog(self, "Save this view", "Save", "Name", "", self._views.save_as).open()

    def ask_to_rename(self, view: View | None = None) -> None:
        if named := view or self._views.named:

            async def rename(name: str) -> None:
                await self._session.do("desktop.name_view", id=named.id, name=name)

            LineDialog(self, "Rename the view", "Rename", "Name", named.name, rename).open()

    def delete_open_view(self) -> None:
        if named := self._views.named:
            self._delete(named)

    def _delete(self, view: View) -> None:
        self._session.background.spawn(self._session.do("desktop.delete_view", id=view.id))

    def _open(self, item: QListWidgetItem) -> None:
        view = self._listed[self.list.row(item)]
        if view is None and self._views.current == OVERVIEW and not self._session.view.shows_everything:
            self._session.view.show_everything()
        self._session.background.spawn(self._views.open(view.seq if view else OVERVIEW))

    def _offer(self, at: QPoint) -> None:
        place, menu = self.list.indexAt(at).row(), popup_menu(self)
        menu.addAction("Save view as…", self.ask_to_save)
        if place >= 0 and (view := self._listed[place]):
            menu.addAction("Rename…", lambda: self.ask_to_rename(view))
            menu.addAction("Delete", lambda: self._delete(view))
        menu.popup(self.list.mapToGlobal(at))
        self._refresh()

    def _refresh(self) -> None:
        self._listed = [None, *self._session.standing.views]
        self.list.clear()
        for view in self._listed:
            QListWidgetItem(
                theme.icon("bookmark-outline" if view else "earth"), view.name if view else "Overview", self.list
            )
        self.list.setCurrentRow(self._listed.index(self._views.named))
        self.list.setFixedHeight(min(len(self._listed), _ROWS_SHOWN) * self.list.sizeHintForRow(0))
