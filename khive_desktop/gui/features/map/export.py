"""Writes a view as a PNG or SVG picture. It needs a Qt application, but no window."""

from __future__ import annotations

from collections.abc import Generator
from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, QSize
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgGenerator

from khive_desktop.gui.features.map.drawing import legend
from khive_desktop.gui.features.map.drawing.inks import Inks, faded
from khive_desktop.gui.features.map.drawing.labels import Labeller, boxes_of
from khive_desktop.gui.features.map.drawing.picture import paint_named_nodes, paint_picture
from khive_desktop.gui.features.map.drawing.wording import choose_labels
from khive_desktop.gui.features.map.projection import Projection
from khive_desktop.gui.features.map.regions import find_regions
from khive_desktop.gui.features.map.slices import finish
from khive_desktop.gui.kit import theme
from khive_desktop.gui.state.camera import Camera
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import InvalidInput

_LONGEST_SIDE = 16_384


def render_to_file(view: GraphView, path: Path | str, size: tuple[int, int] = (1600, 1000)) -> None:
    """Draws what the view's camera sees, or everything if it has none. Call `lay_out_now` first for a fresh view."""
    finish(exporting(view, Path(path), size))


def exporting(
    view: GraphView, path: Path, size: tuple[int, int], sharpness: float = 1.0
) -> Generator[None, None, None]:
    """`render_to_file` in slices. A PNG has `sharpness` pixels to each unit of `size`."""
    suffix = path.suffix.lower()
    if suffix not in (".png", ".svg"):
        raise InvalidInput(f"a picture's name must end in .png or .svg, and {path.name!r} does not", field="path")
    if not all(0 < side * sharpness <= _LONGEST_SIDE for side in size):
        raise InvalidInput(f"each side of a picture must be 1 to {_LONGEST_SIDE:,} pixels", field="size")
    written = QBuffer()
    written.open(QBuffer.OpenModeFlag.WriteOnly)
    if suffix == ".png":
        image = QImage(QSize(*size) * sharpness, QImage.Format.Format_RGB32)
        image.setDevicePixelRatio(sharpness)
        with QPainter(image) as painter:
            yield from _paint(painter, view, size)
        image.save(written, "PNG")  # type: ignore[call-overload]
    else:
        drawing = QSvgGenerator()
        drawing.setOutputDevice(written)
        drawing.setSize(QSize(*size))
        drawing.setViewBox(QRect(0, 0, *size))
        drawing.setResolution(96)
        with QPainter(drawing) as painter:
            yield from _paint(painter, view, size)
    path.write_bytes(written.data().data())


def _paint(painter: QPainter, view: GraphView, size: tuple[int, int]) -> Generator[None, None, None]:
    scene = view.scene
    colours = theme.current()
    camera = view.camera or Camera.fitting(scene.xy, size)
    if view.camera:
        camera = Camera(camera.x, camera.y, camera.scale * min(size[0] / view.viewport[0], size[1] / view.viewport[1]))
    seen = Projection(scene, camera, size, [(0, size[1] - legend.HEIGHT, *size)])
    regions = (yield from find_regions(scene)) if seen.region_strength and view.arrangement.by_force else []
    inks = Inks.of(scene, colours)
    yield from paint_picture(painter, seen, inks, regions)
    labels = yield from choose_labels(Labeller(), seen, colours, regions, moving=False)
    paint_named_nodes(painter, seen, inks, labels)
    for label, (left, top, _, _) in zip(labels, boxes_of(labels, camera, size).round().tolist(), strict=True):
        painter.translate(left, top)
        label.plate.paint(painter)
        painter.translate(-left, -top)
        yield
    painter.translate(0, size[1] - legend.HEIGHT)
    painter.fillRect(0, 0, size[0], legend.HEIGHT, faded(colours.canvas, 0.9))
    legend.Legend.of(scene, colours).paint(painter, size[0])
