"""The sidebar, the places, and at the right the inspector or a drawer. Widths, and what is put away, are remembered."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QSplitter, QWidget

from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, bind_key, column, configured, holder, icon_button, label, row
from khive_desktop.gui.shell.places import Places
from khive_desktop.host.settings import Settings

W = TypeVar("W", bound=QWidget)

SIDEBAR = "sidebar"
INSPECTOR = "inspector"
_WIDTHS = [180, 900, 320]
_DRAWER_WIDTH = 420
# Beside the sidebar and two places, it must still fit a screen of 1280.
_LEAST_DRAWER_WIDTH = 370
# From this width on, even a wide tab leaves room for the inspector.
_AMPLE_WIDTH = 1800


class Drawer(QWidget, Generic[W]):
    """Stands in for the inspector while it is open. Its pane is built when it is first wanted."""

    toggled = Signal()

    def __init__(self, title: str, build: Callable[[], W]) -> None:
        super().__init__()
        self.title = title
        self.is_open = False
        self.built: W | None = None
        self._build = build
        close = icon_button(f"Close {title}", "close", self.put_away)
        header = holder(row(GAP_M, label(title, "strong"), STRETCH, close, gap=0, margin=GAP_S))
        self._column = column(configured(header, role="top"), gap=0)
        self.setLayout(self._column)
        self.setMinimumWidth(_LEAST_DRAWER_WIDTH)
        self.setMaximumWidth(_DRAWER_WIDTH)
        bind_key(self, "Esc", self.put_away, f"Close {title}", within=True)

    @property
    def pane(self) -> W:
        if self.built is None:
            self.built = self._build()
            self._column.addWidget(self.built, 1)
        return self.built

    def open(self) -> W:
        pane = self.pane
        self.is_open = True
        self.toggled.emit()
        pane.setFocus()
        return pane

    def put_away(self) -> None:
        self.is_open = False
        self.toggled.emit()

    def toggle(self) -> None:
        if self.is_open:
            self.put_away()
        else:
            self.open()


class Panels(QSplitter):
    """Its three parts are filled by the workbench and the features."""

    def __init__(self, settings: Settings, sidebar: QWidget, places: Places) -> None:
        super().__init__(handleWidth=1, childrenCollapsible=False)
        self.drawers: list[Drawer[QWidget]] = []
        self._settings = settings
        self._places = places
        self._sidebar = sidebar
        self._middle = column(places, gap=0)
        self._middle.setStretchFactor(places, 1)
        self._inspecting = column()
        self.inspector = holder(self._inspecting)
        middle = holder(self._middle)
        middle.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        for part in (sidebar, middle, self.inspector):
            self.addWidget(part)
        self.setStretchFactor(1, 1)
        self.splitterMoved.connect(self._remember_widths)
        places.changed.connect(self.arrange)

    @property
    def shown(self) -> list[QWidget]:
        """From left to right."""
        panes = [self._sidebar, *self._places.shown, self.inspector, *self.drawers]
        return [pane for pane in panes if pane.isVisible()]

    @property
    def has_room_for_inspector(self) -> bool:
        is_split = self._places.is_split
        is_wide = any(tab.wide and not (is_split and tab.folds) for tab in self._places.shown_tabs)
        is_taken = is_wide or any(each.is_open for each in self.drawers)
        return self.width() >= _AMPLE_WIDTH or not is_taken

    def add_above_places(self, bar: QWidget) -> None:
        self._middle.insertWidget(self._middle.indexOf(self._places), bar)

    def set_inspector(self, inspector: QWidget) -> None:
        self._inspecting.addWidget(inspector)

    def add_drawer(self, title: str, build: Callable[[], W]) -> Drawer[W]:
        drawer = Drawer(title, build)
        self.drawers.append(drawer)  # type: ignore[arg-type]
        self.addWidget(drawer)
        drawer.hide()
        drawer.toggled.connect(self.arrange)
        return drawer

    def show_inspector(self) -> None:
        """Whatever has taken its room gives way."""
        places = self._places
        if not self.has_room_for_inspector:
            for drawer in self.drawers:
                drawer.put_away()
            narrow = [tab for tab in places.shown_tabs if not tab.wide] or places.tabs[:1]
            places.show_tabs(narrow, narrow[0])
        self.want(INSPECTOR, True)

    def is_wanted(self, name: str) -> bool:
        return name not in self._settings.hidden_panes

    def want(self, name: str, is_wanted: bool) -> None:
        others = [each for each in self._settings.hidden_panes if each != name]
        self._settings.hidden_panes = others if is_wanted else [*others, name]
        self.arrange()

    def reset(self) -> None:
        self._settings.hidden_panes = []
        self._settings.pane_widths = []
        self.arrange()

    def arrange(self) -> None:
        wanted: dict[QWidget, bool] = {
            self._sidebar: self.is_wanted(SIDEBAR),
            self.inspector: self.is_wanted(INSPECTOR) and self.has_room_for_inspector,
        }
        wanted |= {drawer: drawer.is_open for drawer in self.drawers}
        focused = self.window().focusWidget()
        for pane, is_wanted in wanted.items():
            if not is_wanted and focused and pane.isAncestorOf(focused):
                self._places.focus()
            pane.setVisible(is_wanted)
        self.setSizes([*self._widths, *(_DRAWER_WIDTH for _ in self.drawers)])

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if (event.size().width() >= _AMPLE_WIDTH) != (event.oldSize().width() >= _AMPLE_WIDTH):
            self.arrange()

    @property
    def _widths(self) -> list[int]:
        """A width that cannot be right, in a settings file that was edited, gives way to the usual one."""
        kept = self._settings.pane_widths + _WIDTHS[len(self._settings.pane_widths) :]
        return [width if 0 < width < 10_000 else usual for width, usual in zip(kept, _WIDTHS, strict=False)]

    def _remember_widths(self) -> None:
        self._settings.pane_widths = [now or before for now, before in zip(self.sizes(), self._widths, strict=False)]
