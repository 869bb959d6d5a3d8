"""Shows rendered Markdown. It loads no resource, and a link does something only when it is clicked."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from PySide6.QtCore import QByteArray, QPoint, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QResizeEvent, QTextCursor
from PySide6.QtWidgets import QFrame, QTextBrowser

from khive_desktop.formats.markdown_html import WEB_ADDRESS, anchor_name
from khive_desktop.gui.api.page_rendering import Rendered
from khive_desktop.gui.features.pages.passage import Spot
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import as_tooltip, follow_theme


def _style_sheet(colours: theme.Theme, points: float) -> str:
    return f"""
        p {{ margin-top: 0; margin-bottom: 8px; }}
        p, li {{ line-height: 112%; }}
        .heading {{ margin-top: 12px; margin-bottom: 6px; font-weight: 600; }}
        .H1 {{ font-size: {1.5 * points}pt; }} .H2 {{ font-size: {1.25 * points}pt; }}
        .H3 {{ font-size: {1.1 * points}pt; }}
        ul, ol {{ margin-top: 0; margin-bottom: 8px; }}
        pre {{ white-space: pre-wrap; margin: 0; }}
        code, pre {{ font-family: monospace; }} code {{ background: {colours.hover}; }}
        a.link {{ color: {colours.accent}; text-decoration: none; }}
        a.unresolved {{ color: {colours.muted}; text-decoration: underline; }}
        .attachment {{ color: {colours.muted}; font-style: italic; }}
        .tag {{ color: {colours.accent}; background: {colours.selection}; }}
        .mark {{ background: {colours.note}; color: {colours.caution}; }}
        .callout {{ font-weight: 600; }} .footnote {{ color: {colours.muted}; }}
        .box, .grid {{ margin-top: 4px; margin-bottom: 8px; border-collapse: collapse; }}
        .code, .head {{ background: {colours.hover}; }}
        .quote {{ background: {colours.hover}; border-left: 3px solid {colours.accent}; }}
        .embed {{ border-left: 2px solid {colours.border}; }}
        .cell {{ border: 1px solid {colours.border}; }}
        .properties {{ margin-bottom: 14px; }} td.value p {{ margin-bottom: 0; }}
        .key {{ color: {colours.muted}; padding-right: 16px; white-space: nowrap; }}
        p.source {{ margin-top: 6px; margin-bottom: 1px; font-weight: 600; }}
        p.mention {{ margin-bottom: 3px; color: {colours.muted}; }} .words {{ color: {colours.text}; }}
    """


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
        self._grows = grows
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
        follow_theme(self, self._draw)

    def show_rendered(self, rendered: Rendered) -> None:
        is_same = rendered.html == self.rendered.html
        self.rendered = rendered
        if not is_same:
            self._draw()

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

    def _draw(self) -> None:
        self.document().setDefaultStyleSheet(_style_sheet(theme.current(), self.font().pointSizeF()))
        with self._holding_spot():
            self.setHtml(self.rendered.html)
        self.return_to(self.spot)
        self._fit()

    def _fit(self) -> None:
        if self._grows:
            self.setFixedHeight(int(self.document().size().height()) + 1)

    def _name_address(self, url: QUrl) -> None:
        self.setToolTip(as_tooltip(url.toString()) if WEB_ADDRESS.match(url.toString()) else "")

    def _follow(self, url: QUrl) -> None:
        if url.scheme() == "go":
            # The link stays under the pointer if the map opens beside it and the text narrows.
            if not self._grows and self.viewport().rect().intersects(self.cursorRect()):
                self.spot = self._spot_of(self.textCursor())
            self.followed.emit(self.rendered.destinations[int(url.path())])
        elif WEB_ADDRESS.match(url.toString()):
            QDesktopServices.openUrl(url)
