"""Saves a screenshot with 256 colours, in a third of the bytes. Qt's own choice of colours would stain the greys."""

import numpy as np
from PySide6.QtGui import QImage

_COLOURS = 256


def _palette(colours, counts):
    """Each next one is that which is worst served so far. So large areas and small marks both keep theirs exactly."""
    chosen = [counts.argmax()]
    distance = np.full(len(colours), np.inf)
    nearest = np.zeros(len(colours), np.uint8)
    for place in range(_COLOURS):
        to_latest = ((colours - colours[chosen[-1]]) ** 2).sum(axis=1)
        nearest[to_latest < distance] = place
        distance = np.minimum(distance, to_latest)
        chosen.append((distance * counts**0.75).argmax())
    return chosen[:_COLOURS], nearest


def save_small(image, path):
    image = image.convertToFormat(QImage.Format.Format_RGB32)
    values, of_pixel, counts = np.unique(np.frombuffer(image.constBits(), np.uint32), False, True, True)
    chosen, nearest = _palette(values.view(np.uint8).reshape(-1, 4).astype(float), counts)
    pixels = nearest[of_pixel].tobytes()
    small = QImage(pixels, image.width(), image.height(), image.width(), QImage.Format.Format_Indexed8)
    small.setColorTable(values[chosen].tolist())
    assert small.save(str(path), quality=0)
