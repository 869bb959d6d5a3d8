"""Drops what the process still holds of a store that has been closed."""

import re
import sys

from PySide6.QtGui import QClipboard, QGuiApplication, QPixmapCache

from khive_desktop.analysis import worker
from khive_desktop.gui.platform.interpreter import collect_everything

# Their functions remember answers by names, search words or a file's headings.
_CACHING = ("gui.canvas.drawing.plates", "search.excerpts", "formats.references.latex", "formats.columns")


def forget_the_store() -> None:
    worker.shutdown()
    for name in _CACHING:
        for member in vars(module).values() if (module := sys.modules.get(f"khive_desktop.{name}")) else ():
            if hasattr(member, "cache_clear"):
                member.cache_clear()
    re.purge()
    QPixmapCache.clear()
    # On X11, merely selecting text offers it to a middle click.
    if (clipboard := QGuiApplication.clipboard()).ownsSelection():
        clipboard.clear(QClipboard.Mode.Selection)
    collect_everything()
