"""The list of pages and the backlinks: beside the page where there is room, and otherwise called up in its place."""

from functools import partial

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from khive_desktop.gui.kit.widgets import STRETCH, bind_key, icon_button, row

_LIST_WIDTH = 220
_BACKLINKS_WIDTH = 270
_LEAST_PAGE_WIDTH = 520
_ANY_WIDTH = 10_000


class Side:
    """It stands beside the page when the whole is at least `room_needed` wide, unless the user has put it away."""

    def __init__(self, panel: QWidget, width: int, room_needed: int) -> None:
        self.panel = panel
        self.width = width
        self.room_needed = room_needed
        self.is_put_away = False


class Sides(QWidget):
    """Its two buttons are for the pane to place. The `sheet` is hidden, not squeezed, so its text stays as it was."""

    def __init__(self, listing: QWidget, sheet: QWidget, backlinks: QWidget) -> None:
        super().__init__()
        self._sheet = sheet
        self._called_up: Side | None = None
        self._listing = Side(listing, _LIST_WIDTH, room_needed=_LIST_WIDTH + _LEAST_PAGE_WIDTH)
        self._backlinks = Side(backlinks, _BACKLINKS_WIDTH, room_needed=self._listing.room_needed + _BACKLINKS_WIDTH)
        self.list_button = icon_button("List of pages", "file-tree-outline", partial(self._toggle, self._listing))
        self.backlinks_button = icon_button("Backlinks", "link-variant", partial(self._toggle, self._backlinks))
        self.list_button.setCheckable(True)
        self.backlinks_button.setCheckable(True)
        layout = row(listing, STRETCH, sheet, STRETCH, backlinks, gap=0)
        for part in (listing, sheet, backlinks):
            layout.setStretchFactor(part, 1000)
        self.setLayout(layout)
        # Its width decides what is shown, and not the other way round.
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Expanding)
        for panel in (listing, backlinks):
            bind_key(panel, "Esc", self._return_to_page, "Return to the page", within=True)
        self._arrange()

    def uncover_page(self) -> None:
        """What was called up in its place goes, and hands it the keyboard if it had that."""
        if self._called_up:
            self._called_up = None
            self._arrange()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._called_up and self._has_room_for(self._called_up):
            self._called_up = None
        self._arrange()

    def _has_room_for(self, side: Side) -> bool:
        return self.width() >= side.room_needed

    def _toggle(self, side: Side) -> None:
        if self._has_room_for(side):
            side.is_put_away = not side.is_put_away
        else:
            self._called_up = None if self._called_up is side else side
        self._arrange()
        if side.panel.isVisible():
            side.panel.setFocus()

    def _return_to_page(self) -> None:
        self.uncover_page()
        self._sheet.setFocus()

    def _arrange(self) -> None:
        focused = self.window().focusWidget()
        for side, button in ((self._listing, self.list_button), (self._backlinks, self.backlinks_button)):
            is_called_up = side is self._called_up
            is_shown = is_called_up or (self._has_room_for(side) and not side.is_put_away)
            side.panel.setMinimumWidth(0 if is_called_up else side.width)
            side.panel.setMaximumWidth(_ANY_WIDTH if is_called_up else side.width)
            side.panel.setVisible(is_shown)
            button.setChecked(is_shown)
        self._sheet.setVisible(self._called_up is None)
        self.setFocusProxy(self._called_up.panel if self._called_up else self._sheet)
        if focused and self.isAncestorOf(focused) and not focused.isVisibleTo(self):
            self.setFocus()
