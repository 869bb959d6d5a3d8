"""Turns a file's bytes into a picture or a text, in memory. It is slow, and runs off the GUI thread."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from PySide6.QtCore import QBuffer, QByteArray, QIODevice, QSize, Qt, QXmlStreamReader, QXmlStreamWriter
from PySide6.QtGui import QImage, QImageReader

MOST_PIXELS = 50_000_000
MOST_CHARACTERS = 20_000
_MOST_SVG_BYTES = 2**20
_PIECE_BYTES = 2**20
# Qt would also try its readers of SVG and PDF, which may open other files.
_RASTER_FORMATS = (b"png", b"jpeg", b"gif", b"webp", b"tiff", b"bmp")


class Preview(NamedTuple):
    """With neither an image nor a text, the `remark` says why."""

    image: QImage | None = None
    text: str | None = None
    remark: str = ""


def preview_of(content: memoryview, box: QSize) -> Preview:
    """Goes by the bytes, whatever the name or media type says. An image is made to fit `box`."""
    if not content:
        return Preview(remark="This file is empty.")
    if (text := _text(content)) is None:
        other = Preview(remark="Only images and text can be shown here. Save a copy to open it in another program.")
        return _raster(_device(content), box) or other
    if "<svg" in text and len(content) <= _MOST_SVG_BYTES and (drawing := _drawing(content, box)):
        return drawing
    remark = f"The first {MOST_CHARACTERS:,} characters." if len(text) > MOST_CHARACTERS else ""
    return Preview(text=text[:MOST_CHARACTERS], remark=remark)


def image_of(content: bytes, box: QSize, sharpness: float) -> QImage | None:
    """At its own size, or less to fit `box`. A drawing gets `sharpness` pixels for each of its own."""
    view = memoryview(content)
    preview = _raster(_device(view), box)
    if preview is None and len(content) <= _MOST_SVG_BYTES:
        preview = _drawing(view, box, sharpness)
    return preview.image if preview else None


def plain_drawing(svg: bytes, size: QSize) -> QImage:
    """For one that we made ourselves. It has no background."""
    with _reading(_device(memoryview(svg)), b"svg") as reader:
        reader.setScaledSize(size)
        return reader.read()


def _device(content: memoryview) -> QBuffer:
    device = QBuffer()
    device.open(QIODevice.OpenModeFlag.ReadWrite)
    # In pieces, since each copy holds up the GUI thread.
    for start in range(0, len(content), _PIECE_BYTES):
        device.write(bytes(content[start : start + _PIECE_BYTES]))
    device.seek(0)
    return device


@contextmanager
def _reading(device: QBuffer, format_name: bytes) -> Iterator[QImageReader]:
    # A reader that has failed may leave the device at its end.
    device.seek(0)
    reader = QImageReader(device, format_name)
    reader.setAutoDetectImageFormat(False)
    try:
        yield reader
    finally:
        # Lets go of the device while that still exists: the TIFF reader uses it as it closes, and would crash.
        reader.setFileName("")


def _fitted(size: QSize, box: QSize) -> QSize:
    return size.scaled(box, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))


def _raster(device: QBuffer, box: QSize) -> Preview | None:
    for name in _RASTER_FORMATS:
        with _reading(device, name) as reader:
            if reader.canRead():
                return _decoded(reader, box)
    return None


def _decoded(reader: QImageReader, box: QSize) -> Preview:
    size = reader.size()
    measures = f"{size.width():,} × {size.height():,} pixels"
    if size.width() * size.height() > MOST_PIXELS:
        return Preview(remark=f"This image is too large to show: {measures}.")
    reader.setAutoTransform(True)
    if size.isValid() and size.boundedTo(box) != size:
        reader.setScaledSize(_fitted(size, box))
    if size.isValid() and not (image := reader.read()).isNull():
        return Preview(image, remark=measures)
    return Preview(remark="This image is damaged, and cannot be shown.")


def _text(content: memoryview) -> str | None:
    start = bytes(content[: 4 * MOST_CHARACTERS + 8])
    is_wide = start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    for encoding in ("utf-16",) if is_wide else ("utf-8-sig", "cp1252"):
        try:
            text = codecs.getincrementaldecoder(encoding)().decode(start)
        except UnicodeDecodeError:
            continue
        return None if "\0" in text or text.startswith("%PDF-") else text
    return None


def _drawing(content: memoryview, box: QSize, sharpness: float = 0) -> Preview | None:
    """An SVG can name other files in its images and style sheets, so Qt is given a copy without them."""
    device = _device(content)
    source = QXmlStreamReader(device)
    copy = QByteArray()
    has_images = False
    source.setNamespaceProcessing(False)
    writer = QXmlStreamWriter(copy)
    while not source.atEnd():
        source.readNext()
        if source.isStartElement() and source.qualifiedName().lower().endswith("image"):
            source.skipCurrentElement()
            has_images = True
        elif source.isStartElement():
            writer.writeStartElement(source.qualifiedName())
            writer.writeAttributes(source.attributes())
        elif source.isEndElement() or source.isCharacters():
            writer.writeCurrentToken(source)
    if source.hasError():
        return None
    # Unlike QSvgRenderer, a reader lets the GUI thread run while it draws.
    with _reading(_device(memoryview(copy.data())), b"svg") as reader:
        if (size := reader.size()).isEmpty():
            return None
        reader.setScaledSize(_fitted(size, (size * sharpness).boundedTo(box) if sharpness else box))
        reader.setBackgroundColor(Qt.GlobalColor.white)
        image = reader.read()
    image.setDevicePixelRatio(sharpness or 1)
    remark = "Images inside this drawing are left out." if has_images else ""
    return None if image.isNull() else Preview(image, remark=remark)
