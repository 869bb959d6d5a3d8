"""Makes sharp frames. A costly one is drawn a few milliseconds at a time, while the last one stands in for it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass

import numpy as np
from psygnal import Signal
from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QImage, QPainter
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.map.drawing.inks import Inks
from khive_desktop.gui.features.map.drawing.labels import Label, Labeller
from khive_desktop.gui.features.map.drawing.picture import paint_named_nodes, paint_picture
from khive_desktop.gui.features.map.drawing.plates import Plate, pixmap
from khive_desktop.gui.features.map.drawing.wording import choose_labels, coming_signposts
from khive_desktop.gui.features.map.projection import Projection
from khive_desktop.gui.features.map.regions import Region, find_regions
from khive_desktop.gui.state.scene import Scene

_SLICE_MOVING = 0.003
_SLICE_STILL = 0.008
# A frame that took less than this is worth drawing anew for each step of the camera.
_CHEAP = 0.014
# The picture of one that took less than this, labels and all, is worth waiting for after a change.
_CHEAP_FOR_NEWS = 0.1
_STILL_AFTER_MS = 22
_RESTED_AFTER_MS = 120


@dataclass(frozen=True)
class Order:
    """`map_key` is equal for orders whose regions are the same, and None if there should be none."""

    seen: Projection
    inks: Inks
    sharpness: float
    map_key: object


@dataclass(frozen=True)
class Frame:
    """One that `is_labelled` has its own labels, and not those left from the frame before."""

    order: Order
    image: QImage
    labels: list[Label]
    is_labelled: bool = True


class Renderer(QObject):
    """`backdrop` is the latest frame that held the whole graph; it fills in what `frame` doesn't cover.

    News is a change that is no step of a move. It is drawn first and without interruption.
    """

    finished = Signal()

    def __init__(self, current_order: Callable[[], Order], canvas: QWidget) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.frame: Frame | None = None
        self.backdrop: Frame | None = None
        self._current_order = current_order
        self._labeller = Labeller()
        self._regions: tuple[object, list[Region]] = (None, [])
        self._work: Generator[None, None, Frame] | None = None
        self._coming: Iterator[Plate] = iter(())
        self._outdated = False
        self._is_news = False
        self._cost = 0.0
        self._spent = 0.0
        self._next_slice = self._timer(0, self._continue)
        self._still = self._timer(_STILL_AFTER_MS, self._catch_up)
        self._rested = self._timer(_RESTED_AFTER_MS, self._label_again)
        self._relabel = self._timer(_STILL_AFTER_MS, self._label_again)
        self._idle = self._timer(1, self._work_ahead)

    @property
    def is_sharp(self) -> bool:
        return not (self._outdated or self._work)

    @property
    def pending(self) -> bool:
        return not self.is_sharp or self._rested.isActive() or self._relabel.isActive()

    def invalidate(self, *, moving: bool) -> None:
        """Work in hand is dropped, unless this is one step of many: then a slightly late frame beats none."""
        self._outdated = True
        if moving:
            self._still.start()
            self._rested.start()
            self._relabel.stop()
        else:
            self._is_news = True
            self._drop_work()
        self._next_slice.start()

    def forget(self) -> None:
        """The frames show something else now, so they can't stand in."""
        self.frame = None
        self.backdrop = None
        self._cost = 0.0
        self.label_afresh()
        self.invalidate(moving=False)

    def label_afresh(self) -> None:
        """When every node has moved, the sides that labels held before are no longer the best."""
        self._labeller = Labeller()
        self._rested.stop()

    def draw_if_cheap(self) -> None:
        """Just before a paint, so that it need not show a stand-in."""
        if self._is_worth_waiting_for:
            self._advance(2 * _CHEAP)

    @property
    def _is_worth_waiting_for(self) -> bool:
        return self._outdated and not self._work and self._cost < (_CHEAP_FOR_NEWS if self._is_news else _CHEAP)

    def stop(self) -> None:
        for timer in (self._next_slice, self._still, self._rested, self._relabel, self._idle):
            timer.stop()
        self._drop_work()
        self._outdated = False

    def _timer(self, milliseconds: int, slot: Callable[[], None]) -> QTimer:
        timer = QTimer(self, singleShot=True, interval=milliseconds)
        timer.timeout.connect(slot)
        return timer

    def _drop_work(self) -> None:
        if self._work:
            self._work.close()
            self._work = None

    def _catch_up(self) -> None:
        if self._outdated and not self._is_news:
            self._drop_work()

    def _label_again(self) -> None:
        """Labels that gave way during a move get another chance."""
        if not self.is_sharp:
            if self._canvas.isVisible():
                self._relabel.start()
        elif self._labeller.is_provisional and self.frame:
            self._work = self._labelled(self.frame.order, self.frame.image)
            self._next_slice.start()

    def resume(self) -> None:
        """Nothing is drawn while the canvas is out of sight."""
        self._next_slice.start()

    def _continue(self) -> None:
        if not self._canvas.isVisible():
            return
        if self._is_worth_waiting_for:
            self._advance(2 * _CHEAP)
        elif not self.is_sharp:
            self._advance(_SLICE_MOVING if self._still.isActive() and not self._is_news else _SLICE_STILL)

    def _advance(self, seconds: float) -> None:
        began = time.perf_counter()
        if not self._work:
            self._outdated = False
            self._spent = 0.0
            self._work = self._draw(self._current_order())
        try:
            shown = self.frame
            while time.perf_counter() - began < seconds and self.frame is shown:
                next(self._work)
        except StopIteration as end:
            self._work = None
            self._cost = self._spent + time.perf_counter() - began
            self._present(end.value)
        else:
            self._spent += time.perf_counter() - began
            self._cost = max(self._cost, self._spent)
        if not self.is_sharp:
            self._next_slice.start()

    def _present(self, frame: Frame) -> None:
        self.frame = frame
        self._is_news = False
        seen = frame.order.seen
        if seen.holds_everything:
            self.backdrop = frame
        self._coming = coming_signposts(seen, frame.order.inks.theme, self._regions_for(frame.order))
        self._idle.start()
        self.finished.emit()

    def _work_ahead(self) -> None:
        """Text is slow to draw the first time, so that is done while nothing else is due."""
        began = time.perf_counter()
        while self.is_sharp and self.frame and (plate := next(self._coming, None)):
            pixmap(plate, self.frame.order.sharpness)
            if time.perf_counter() - began > _SLICE_MOVING:
                self._idle.start()
                return

    def _draw(self, order: Order) -> Generator[None, None, Frame]:
        seen = order.seen
        yield
        if order.map_key is not None and seen.region_strength and order.map_key != self._regions[0]:
            self._regions = order.map_key, (yield from find_regions(seen.scene))
        width, height = (math.ceil(side * order.sharpness) for side in seen.size)
        image = QImage(width, height, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(order.sharpness)
        with QPainter(image) as painter:
            yield from paint_picture(painter, seen, order.inks, self._regions_for(order))
        if self._is_news and self.frame and self.frame.order.inks.theme is order.inks.theme:
            # The answer to a command is shown at once, under the labels that it had.
            self._present(Frame(order, image, _still_true(self.frame, seen.scene), is_labelled=False))
        return (yield from self._labelled(order, image))

    def _labelled(self, order: Order, image: QImage) -> Generator[None, None, Frame]:
        yield
        regions = self._regions_for(order)
        moving = self._rested.isActive()
        labels = yield from choose_labels(self._labeller, order.seen, order.inks.theme, regions, moving=moving)
        for label in labels:
            pixmap(label.plate, order.sharpness)
            yield
        with QPainter(image) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint_named_nodes(painter, order.seen, order.inks, labels)
        return Frame(order, image, labels)

    def _regions_for(self, order: Order) -> list[Region]:
        key, regions = self._regions
        return regions if key == order.map_key else []


def _still_true(frame: Frame, scene: Scene) -> list[Label]:
    """The frame's labels, but for those whose record has left the scene."""
    seqs = np.array([label.key[1] for label in frame.labels], np.int64)
    present = {*scene.seq[scene.nodes_of(seqs)].tolist(), *map(scene.edge_seq, scene.edges_of(seqs).tolist())}
    return [label for label in frame.labels if label.key[0] == "region" or label.key[1] in present]
