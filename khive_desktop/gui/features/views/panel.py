"""The sidebar's list of views."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.api import views as views_api
from khive_desktop.gui.api.views import OVERVIEW
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.dialog import LineDialog
from khive_desktop.gui.kit.rows import TwoLines
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, column, configured, follow_theme, icon_button, label, popup_menu, row
from khive_desktop.gui.state.saved_views import SavedViews
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import View

_ROWS_SHOWN = 8
_LOCKED = "Locked: what you change while looking is not saved"


class ViewsPanel(QWidget):
    """`show` brings into sight the tab named, or any that shows the view. Commands act on the open view by default."""

    def __init__(
        self, session: Session, views: SavedViews, show: Callable[[str], None], is_in_table: Callable[[], bool]
    ) -> None:
        super().__init__()
        self._session = session
        self._views = views
        self._show = show
        self._is_in_table = is_in_table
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
        session.changed.connect(self._refresh)
        views.switched.connect(self._refresh)
        follow_theme(self, self._refresh)
        self._refresh()

    def ask_to_save(self) -> None:
        save = partial(self._views.save_as, from_table=self._is_in_table())
        LineDialog(self, "Save this view", "Save", "Name", "", save).open()

    def ask_to_rename(self, view: View | None = None) -> None:
        if named := view or self._views.named:
            rename = partial(views_api.rename, self._session, named)
            LineDialog(self, "Rename the view", "Rename", "Name", named.name, rename).open()

    def toggle_lock(self, view: View | None = None) -> None:
        if named := view or self._views.named:
            self._session.background.spawn(self._views.set_locked(named, not named.locked))

    def delete(self, view: View | None = None) -> None:
        if named := view or self._views.named:
            self._session.background.spawn(views_api.delete(self._session, named))

    def _open(self, item: QListWidgetItem) -> None:
        self._open_in("", self._listed[self.list.row(item)])

    def _open_in(self, tab: str, view: View | None) -> None:
        if view is None and self._views.current == OVERVIEW and not self._session.view.shows_everything:
            self._session.view.show_everything()
        opening = self._views.open(view.seq if view else OVERVIEW, partial(self._show, tab))
        self._session.background.latest(self, opening)

    def _offer(self, at: QPoint) -> None:
        place = self.list.indexAt(at).row()
        menu = popup_menu(self)
        if place >= 0:
            menu.addAction("Open on the Map", partial(self._open_in, "map", self._listed[place]))
            menu.addAction("Open in the Library", partial(self._open_in, "table", self._listed[place]))
            menu.addSeparator()
        menu.addAction("Save view as…", self.ask_to_save)
        if place >= 0 and (view := self._listed[place]):
            menu.addAction("Unlock" if view.locked else "Lock", lambda: self.toggle_lock(view))
            menu.addAction("Rename…", lambda: self.ask_to_rename(view))
            menu.addAction("Delete", lambda: self.delete(view))
        menu.popup(self.list.mapToGlobal(at))
        self._refresh()

    def _refresh(self) -> None:
        self._listed = [None, *self._session.standing.views]
        self.list.clear()
        for view in self._listed:
            self.list.addItem(_item(view))
        self.list.setCurrentRow(self._listed.index(self._views.named))
        self.list.setFixedHeight(min(len(self._listed), _ROWS_SHOWN) * self.list.sizeHintForRow(0))


def _item(view: View | None) -> QListWidgetItem:
    if view is None:
        return QListWidgetItem(theme.icon("earth"), "Overview")
    item = QListWidgetItem(theme.icon("lock-outline" if view.locked else "bookmark-outline"), view.name)
    if view.locked:
        item.setToolTip(_LOCKED)
        item.setData(Qt.ItemDataRole.AccessibleDescriptionRole, _LOCKED)
    return item
