"""Drops what the process still holds of a store that has been closed."""

import re
import sys
from functools import cache

from PySide6.QtGui import QClipboard, QGuiApplication, QPixmapCache

from khive_desktop.analysis import worker
from khive_desktop.gui.platform.interpreter import collect_everything

_CACHED_FUNCTION = type(cache(print))


def forget_the_store() -> None:
    worker.shutdown()
    _clear_bounded_caches()
    re.purge()
    QPixmapCache.clear()
    # On X11, merely selecting text offers it to a middle click.
    if (clipboard := QGuiApplication.clipboard()).ownsSelection():
        clipboard.clear(QClipboard.Mode.Selection)
    collect_everything()


def _clear_bounded_caches() -> None:
    """A cache has a bound because users' data goes through it. One without holds what never changes, such as icons."""
    modules = [module for name, module in sys.modules.copy().items() if name.startswith("khive_desktop.")]
    for module in modules:
        for member in list(vars(module).values()):
            if isinstance(member, _CACHED_FUNCTION) and member.cache_info().maxsize is not None:
                member.cache_clear()
