"""A whole page to read: with its images and formulas, and with headings, lists and callouts that fold."""

import asyncio
from collections.abc import Iterator
from typing import Any

from PySide6.QtCore import QEvent, QPoint, QRect, QSize, Qt, QTimer, QUrl
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTextBlock, QTextCursor

from khive_desktop.formats.markdown_html import anchor_name
from khive_desktop.formats.markdown_parts import FOLD_ANCHOR, Icon, Image, Picture, without_folded
from khive_desktop.gui.api.page_rendering import Rendered
from khive_desktop.gui.features.pages.gallery import MOST_BYTES, Drawn, Gallery, Look
from khive_desktop.gui.features.pages.style import inks
from khive_desktop.gui.features.pages.view import PageView
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import follow_theme
from khive_desktop.gui.state.background import Background

_ARROW = 16
_BULLET = 16
# Room for a list or a callout round a picture.
_INSET = 32
_FIRST_HELPING = 64
# Text that is shown before its pictures jumps when they come, so it waits this long for them.
_PATIENCE_SECONDS = 0.25
_REFIT_AFTER_MS = 80


class WholePageView(PageView):
    """One that `grows` shows the start of a page, and does not fold."""

    def __init__(self, name: str, gallery: Gallery, background: Background, *, grows: bool = False) -> None:
        super().__init__(name, grows=grows)
        self._gallery = gallery
        self._background = background
        self._wanted = self.rendered
        self._drawn: Drawn = {}
        # By the names that the document knows them by: each picture, and its width there.
        self._placed: dict[str, tuple[QImage, int]] = {}
        self._scaled: dict[str, QImage] = {}
        self._room = 0
        self._is_fitted = False
        # The folds that the reader has opened or closed.
        self._chosen: dict[str, bool] = {}
        self._pointer = QPoint(-1, -1)
        self._refit = QTimer(self, singleShot=True, interval=_REFIT_AFTER_MS)
        self._refit.timeout.connect(self.draw)
        if not grows:
            self.document().setDocumentMargin(_ARROW)
        follow_theme(self, lambda: background.latest(self._refit, self._load(self._wanted)))

    async def show_page(self, rendered: Rendered) -> None:
        self._wanted = rendered
        if any(not isinstance(each, Icon) for each in rendered.parts.pictures):
            loading = asyncio.ensure_future(self._load(rendered))
            self._background.latest(self._refit, loading)
            await asyncio.wait([loading], timeout=_PATIENCE_SECONDS)
        else:
            self._background.cancel(self._refit)
            self._drawn = {}
        if rendered is self._wanted:
            self.show_rendered(rendered)

    def forget_folds(self) -> None:
        """For when another page is about to be shown."""
        self._chosen = {}

    def fold_all(self, *, close: bool) -> None:
        """Callouts and lists are only ever opened."""
        folds = (key for key in self.rendered.parts.folds if not close or key.startswith(anchor_name("")))
        if changed := {key: close for key in folds if self._is_closed(key) != close}:
            self._chosen |= changed
            self.draw()

    def go_to(self, anchor: str) -> None:
        if anchor and f'name="{anchor_name(anchor)}"' not in self._unfolded():
            self.fold_all(close=False)
        super().go_to(anchor)

    def html_to_draw(self) -> str:
        self._room = self._room_for_pictures()
        self._is_fitted = False
        self._placed = {}
        html = self.rendered.parts.with_pictures(self._unfolded(), self._tag_for)
        self._scaled = {name: image for name, image in self._scaled.items() if name in self._placed}
        return html

    def loadResource(self, type: int, name: QUrl | str) -> Any:
        key = QUrl(name).toString()
        if key not in self._placed:
            return super().loadResource(type, name)
        if key not in self._scaled:
            # Qt itself would scale it coarsely.
            image, width = self._placed[key]
            pixels = round(width * self.devicePixelRatioF())
            is_sharp = abs(pixels - image.width()) <= 1 or pixels > 4 * image.width()
            smooth = Qt.TransformationMode.SmoothTransformation
            self._scaled[key] = image if is_sharp else image.scaledToWidth(pixels, smooth)
        return self._scaled[key]

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        room = self._room_for_pictures()
        if room != self._room and (self._is_fitted or any(width > room for _, width in self._placed.values())):
            self._refit.start()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        with QPainter(self.viewport()) as painter:
            for key, arrow, line in self._arrows():
                if (
                    self._is_closed(key)
                    or key.startswith("callout")
                    or line.top() <= self._pointer.y() <= line.bottom()
                ):
                    theme.icon("chevron-right" if self._is_closed(key) else "chevron-down").paint(painter, arrow)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._point_at(event.position().toPoint())

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(QPoint(-1, -1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        for key, arrow, line in self._arrows():
            target = line if key.startswith("callout") and not self.anchorAt(at) else arrow.adjusted(-4, -4, 0, 4)
            if event.button() == Qt.MouseButton.LeftButton and target.contains(at):
                self._chosen[key] = not self._is_closed(key)
                self.draw()
                return
        super().mousePressEvent(event)

    def _point_at(self, at: QPoint) -> None:
        self._pointer = at
        if self.rendered.parts.folds:
            self.viewport().update()

    def _is_closed(self, key: str) -> bool:
        return self._chosen.get(key, self.rendered.parts.folds.get(key, False))

    def _unfolded(self) -> str:
        return without_folded(self.rendered.html, set(filter(self._is_closed, self.rendered.parts.folds)))

    def _arrows(self) -> Iterator[tuple[str, QRect, QRect]]:
        """For each fold in sight: its key, the place of its arrow, and that of its first line."""
        block = self.cursorForPosition(QPoint(0, 0)).block()
        last = self.cursorForPosition(self.viewport().rect().bottomRight()).block().blockNumber()
        while self.rendered.parts.folds and block.isValid() and block.blockNumber() <= last:
            if key := _fold_at(block):
                start = self.cursorRect(QTextCursor(block))
                line = QRect(start.left(), start.top(), round(block.layout().lineAt(0).width()), start.height())
                left = (
                    line.right()
                    if key.startswith("callout")
                    else line.left() - _ARROW - _BULLET * bool(block.textList())
                )
                if key.startswith("callout") or not self.grows:
                    yield (
                        key,
                        QRect(left, line.center().y() - _ARROW // 2 + 1, _ARROW, _ARROW),
                        line.adjusted(0, 0, _ARROW, 0),
                    )
            block = block.next()

    def _room_for_pictures(self) -> int:
        """The same with a scroll bar and without, or each would bring on the other."""
        return max(self.width() - self.verticalScrollBar().sizeHint().width() - 2 * _ARROW - _INSET, 100)

    def _tag_for(self, picture: Picture, wanted: int) -> str | None:
        if isinstance(picture, Icon):
            icon = theme.icon(picture.name, inks(theme.current())[picture.colour])
            name = f"icon:{picture.name}-{icon.cacheKey()}"
            self._placed[name] = icon.pixmap(QSize(_ARROW, _ARROW), self.devicePixelRatioF()).toImage(), _ARROW
            return f'<img src="{name}" width="{_ARROW}" height="{_ARROW}" style="vertical-align: top">&nbsp;'
        if (image := self._drawn.get(picture)) is None:
            return None
        width = wanted or max(round(image.deviceIndependentSize().width()), 1)
        self._is_fitted |= width > self._room
        width = min(width, self._room)
        name = f"picture:{image.cacheKey()}-{width}"
        self._placed[name] = image, width
        height = max(round(width * image.height() / image.width()), 1)
        style = "" if isinstance(picture, Image) else ' style="vertical-align: middle"'
        return f'<img src="{name}" width="{width}" height="{height}"{style}>'

    async def _load(self, rendered: Rendered) -> None:
        """In helpings, so that the top of a long page does not wait for its end."""
        metrics = self.fontMetrics()
        look = Look(theme.current().text, self.fontInfo().pixelSize(), metrics.xHeight(), self.devicePixelRatioF())
        pictures = [each for each in dict.fromkeys(rendered.parts.pictures) if not isinstance(each, Icon)]
        earlier = {each: self._drawn[each] for each in pictures if each in self._drawn}
        drawn: Drawn = {}
        done = 0
        while done < len(pictures) and sum(image.sizeInBytes() for image in drawn.values()) < MOST_BYTES:
            helping = pictures[done : done + _FIRST_HELPING]
            done += len(helping)
            drawn |= await self._gallery.load(helping, look)
            for picture in helping:
                earlier.pop(picture, None)
            if _keys(earlier | drawn) != _keys(self._drawn):
                self._drawn = earlier | drawn
                self.rendered = rendered
                self.draw()


def _keys(drawn: Drawn) -> dict[Picture, int]:
    return {picture: image.cacheKey() for picture, image in drawn.items()}


def _fold_at(block: QTextBlock) -> str:
    """The anchor is on its first words, which may follow a picture."""
    names = [name for run in block.textFormats()[:3] for name in run.format.toCharFormat().anchorNames()]
    return next((name.removeprefix(FOLD_ANCHOR) for name in names if name.startswith(FOLD_ANCHOR)), "")
