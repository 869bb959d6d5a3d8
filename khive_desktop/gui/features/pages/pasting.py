"""Turns what was pasted or dropped into an image file's name and bytes. It runs off the GUI thread."""

import time
from pathlib import Path

from PySide6.QtCore import QBuffer, QIODevice
from PySide6.QtGui import QImage, QImageWriter

from khive_desktop.gui.api.page_files import bytes_of_image
from khive_desktop.model.errors import InvalidInput

_USUAL_SUFFIXES = {".jpeg": ".jpg", ".tif": ".tiff"}


def as_file(image: QImage | Path) -> tuple[str, bytes]:
    """It is named as Obsidian would name it."""
    stem = time.strftime("Pasted image %Y%m%d%H%M%S")
    if isinstance(image, Path):
        if (content := bytes_of_image(image)) is None:
            raise InvalidInput(f"{image.name} cannot be read, or is too large for an image")
        suffix = image.suffix.lower()
        return stem + _USUAL_SUFFIXES.get(suffix, suffix), content
    device = QBuffer()
    device.open(QIODevice.OpenModeFlag.WriteOnly)
    if not QImageWriter(device, b"png").write(image):
        raise InvalidInput("the clipboard's image cannot be read")
    return f"{stem}.png", bytes(device.data().data())
