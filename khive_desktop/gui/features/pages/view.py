"""Shows rendered Markdown. It loads no resource, and a link does something only when it is clicked."""

from typing import Any

from PySide6.QtCore import QByteArray, Qt, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QResizeEvent
from PySide6.QtWidgets import QFrame, QTextBrowser

from khive_desktop.formats.markdown_html import WEB_ADDRESS, anchor_name
from khive_desktop.gui.features.pages.rendering import Rendered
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
    """`followed` gives the `Destination` of a clicked link. One that `grows` is as tall as its text."""

    followed = Signal(object)

    def __init__(self, name: str, *, grows: bool = False) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setStyleSheet("QTextBrowser { background: transparent; }")
        self.rendered, self._grows = Rendered(), grows
        self.document().setIndentWidth(20)
        self.document().setDocumentMargin(6 if grows else theme.GAP_M)
        if grows:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
            self.document().documentLayout().documentSizeChanged.connect(self._fit)
        self.anchorClicked.connect(self._follow)
        self.highlighted.connect(self._name_address)
        follow_theme(self, self._draw)

    def show_rendered(self, rendered: Rendered) -> None:
        is_same, self.rendered = rendered.html == self.rendered.html, rendered
        if not is_same:
            self._draw()

    def go_to(self, anchor: str) -> None:
        self.verticalScrollBar().setValue(0)
        if anchor:
            self.scrollToAnchor(anchor_name(anchor))

    def loadResource(self, type: int, name: QUrl | str) -> Any:
        # Given nothing, Qt would go on to look for the file itself.
        return QByteArray(b" ")

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def _draw(self) -> None:
        place = self.verticalScrollBar().value()
        self.document().setDefaultStyleSheet(_style_sheet(theme.current(), self.font().pointSizeF()))
        self.setHtml(self.rendered.html)
        self.verticalScrollBar().setValue(place)
        self._fit()

    def _fit(self) -> None:
        if self._grows:
            self.setFixedHeight(int(self.document().size().height()) + 1)

    def _name_address(self, url: QUrl) -> None:
        self.setToolTip(as_tooltip(url.toString()) if WEB_ADDRESS.match(url.toString()) else "")

    def _follow(self, url: QUrl) -> None:
        if url.scheme() == "go":
            self.followed.emit(self.rendered.destinations[int(url.path())])
        elif WEB_ADDRESS.match(url.toString()):
            QDesktopServices.openUrl(url)
