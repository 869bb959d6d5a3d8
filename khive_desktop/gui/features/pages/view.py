"""Shows rendered Markdown. It loads no resource, and a link does something only when it is clicked."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QByteArray, QPoint, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QTextBrowser

from khive_desktop.formats.markdown_html import WEB_ADDRESS, anchor_name
from khive_desktop.gui.api.page_rendering import Destination, Rendered
from khive_desktop.gui.features.pages.style import style_sheet
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import as_tooltip, follow_theme
from khive_desktop.gui.state.page_position import Spot
from khive_desktop.model.pdfs import place_at


class PageView(QTextBrowser):
    """`followed` gives the `Destination` of a clicked link. One that `grows` is as tall as its text.

    `spot` is where it is being read, which stays put when the text is drawn again or wraps at another width.
    """

    followed = Signal(object)

    def __init__(self, name: str, *, grows: bool = False) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QTextBrowser { background: transparent; }")
        self.rendered = Rendered()
        self.spot: Spot | None = None
        self.grows = grows
        self._is_spot_held = False
        self.document().setIndentWidth(20)
        self.document().setDocumentMargin(6 if grows else theme.GAP_M)
        if grows:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.document().documentLayout().documentSizeChanged.connect(self._fit)
        else:
            self.verticalScrollBar().valueChanged.connect(self._scrolled)
            # Qt lays a long text out bit by bit, and only then lets it scroll that far.
            self.verticalScrollBar().rangeChanged.connect(lambda: self.return_to(self.spot))
        self.anchorClicked.connect(self._follow)
        self.highlighted.connect(self._name_address)
        follow_theme(self, self.draw)

    def show_rendered(self, rendered: Rendered) -> None:
        is_same = rendered.html == self.rendered.html
        self.rendered = rendered
        if not is_same:
            self.draw()

    def go_to(self, anchor: str) -> None:
        self.return_to(None)
        if anchor:
            self.scrollToAnchor(anchor_name(anchor))

    def return_to(self, spot: Spot | None) -> None:
        """With no spot, to the top."""
        self.spot = spot
        bar = self.verticalScrollBar()
        with self._holding_spot():
            if spot is None:
                bar.setValue(0)
            else:
                cursor = QTextCursor(self.document())
                cursor.setPosition(min(spot.character, self.document().characterCount() - 1))
                line = self.cursorRect(cursor)
                height = min(spot.height, self.viewport().height() - line.height())
                bar.setValue(bar.value() + line.top() - height)

    def loadResource(self, type: int, name: QUrl | str) -> Any:
        # Given nothing, Qt would go on to look for the file itself.
        return QByteArray(b" ")

    def focusNextPrevChild(self, next: bool) -> bool:
        """Going back from a link that begins the text, Qt finds that one again for ever."""
        cursor = self.textCursor()
        if next or not (self.hasFocus() and cursor.hasSelection() and cursor.selectionStart() == 0):
            return super().focusNextPrevChild(next)
        cursor.clearSelection()
        self.setTextCursor(cursor)
        return self.window().focusNextPrevChild(next)

    def resizeEvent(self, event: QResizeEvent) -> None:
        with self._holding_spot():
            super().resizeEvent(event)
        self.return_to(self.spot)
        self._fit()

    @contextmanager
    def _holding_spot(self) -> Iterator[None]:
        """Scrolling inside is not the reader's."""
        was_held = self._is_spot_held
        self._is_spot_held = True
        try:
            yield
        finally:
            self._is_spot_held = was_held

    def _scrolled(self, distance: int) -> None:
        if not self._is_spot_held:
            self.spot = self._spot_of(self.cursorForPosition(QPoint(0, 0))) if distance else None

    def _spot_of(self, cursor: QTextCursor) -> Spot:
        return Spot(cursor.position(), self.cursorRect(cursor).top())

    def html_to_draw(self) -> str:
        return self.rendered.html

    def draw(self) -> None:
        self.document().setDefaultStyleSheet(style_sheet(theme.current(), self.font().pointSizeF()))
        with self._holding_spot():
            self.setHtml(self.html_to_draw())
        self.return_to(self.spot)
        self._fit()

    def _fit(self) -> None:
        if self.grows:
            self.setFixedHeight(int(self.document().size().height()) + 1)

    def _name_address(self, url: QUrl) -> None:
        self.setToolTip(as_tooltip(url.toString()) if WEB_ADDRESS.match(url.toString()) else "")

    def _follow(self, url: QUrl) -> None:
        if url.scheme() == "go":
            # The link stays under the pointer if the map opens beside it and the text narrows.
            if not self.grows and self.viewport().rect().intersects(self.cursorRect()):
                self.spot = self._spot_of(self.textCursor())
            self.followed.emit(self.rendered.destinations[int(url.path())])
        elif place := place_at(url.toString()):
            self.followed.emit(Destination(None, pdf=place))
        elif WEB_ADDRESS.match(url.toString()):
            QDesktopServices.openUrl(url)
