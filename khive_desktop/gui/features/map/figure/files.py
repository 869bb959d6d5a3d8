"""A figure as a PNG, SVG or PDF. It needs a Qt application, but no window."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QBuffer, QMarginsF, QRectF, QSize, QSizeF
from PySide6.QtGui import QImage, QPageSize, QPainter, QPdfWriter
from PySide6.QtSvg import QSvgGenerator

from khive_desktop.gui.features.map.figure.figure import Figure, compose
from khive_desktop.gui.features.map.figure.sheet import MM_AN_INCH, SCREEN_DPI, Sheet
from khive_desktop.gui.features.map.slices import finish
from khive_desktop.gui.kit import theme
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.model.errors import InvalidInput

FORMATS = {"png": "PNG picture", "svg": "SVG drawing", "pdf": "PDF document"}
_LONGEST_SIDE = 16_384
_MOST_PIXELS = 100_000_000


def format_of(path: Path) -> str:
    if (name := path.suffix.lower()[1:]) not in FORMATS:
        raise InvalidInput(f"a picture's name must end in .png, .svg or .pdf, and {path.name!r} does not", field="path")
    return name


def check_pixels(sheet: Sheet) -> None:
    width, height = sheet.pixels
    if not (0 < width <= _LONGEST_SIDE and 0 < height <= _LONGEST_SIDE and width * height <= _MOST_PIXELS):
        limits = f"1 to {_LONGEST_SIDE:,} pixels, with at most {_MOST_PIXELS // 10**6} million in all"
        raise InvalidInput(f"each side of a PNG must be {limits}", field="dpi")


def render_to_file(view: GraphView, path: Path | str, size: tuple[int, int] = (1600, 1000)) -> None:
    """Draws what the view's camera sees, or everything if it has none. Call `lay_out_now` first for a fresh view."""
    name = format_of(Path(path))
    sheet = replace(Sheet.of_screen(size), is_dark=theme.current().is_dark, has_region_titles=True)
    check_pixels(sheet)
    figure = finish(compose(view, sheet))
    content = as_png(finish(as_image(figure))) if name == "png" else finish(as_drawing(figure, name))
    Path(path).write_bytes(content)


def as_image(figure: Figure, size: QSize | None = None) -> Generator[None, None, QImage]:
    """By default, at the sheet's resolution."""
    sheet = figure.sheet
    image = QImage(size or QSize(*sheet.pixels), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(image.width() / sheet.units[0])
    with QPainter(image) as painter:
        yield from figure.paint(painter)
    image.setDevicePixelRatio(1)
    image.setDotsPerMeterX(round(1000 * sheet.dpi / MM_AN_INCH))
    image.setDotsPerMeterY(image.dotsPerMeterX())
    return image


def as_png(image: QImage) -> bytes:
    """Any thread may call it."""
    written = QBuffer()
    written.open(QBuffer.OpenModeFlag.WriteOnly)
    image.save(written, "PNG")  # type: ignore[call-overload]
    return bytes(written.data().data())


def as_drawing(figure: Figure, name: str) -> Generator[None, None, bytes]:
    """An SVG or a PDF, whose labels are text."""
    sheet = figure.sheet
    written = QBuffer()
    written.open(QBuffer.OpenModeFlag.WriteOnly)
    device: QSvgGenerator | QPdfWriter
    if name == "svg":
        device, scale = QSvgGenerator(), 1.0
        device.setOutputDevice(written)
        device.setTitle("Figure")
        device.setDescription("Made with khive desktop")
        device.setResolution(SCREEN_DPI)
        device.setSize(QSize(*replace(sheet, dpi=SCREEN_DPI).pixels))
        device.setViewBox(QRectF(0, 0, *sheet.units))
    else:
        device = QPdfWriter(written)
        device.setCreator("khive desktop")
        exactly = QPageSize.SizeMatchPolicy.ExactMatch
        device.setPageSize(QPageSize(QSizeF(sheet.width, sheet.height), QPageSize.Unit.Millimeter, "", exactly))
        device.setPageMargins(QMarginsF())
        scale = device.width() / sheet.units[0]
    with QPainter(device) as painter:
        painter.scale(scale, scale)
        yield from figure.paint(painter)
    return bytes(written.data().data())
