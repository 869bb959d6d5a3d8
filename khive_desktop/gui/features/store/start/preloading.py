"""Imports the rest of the program once the first page is showing."""

import asyncio
import pkgutil
from importlib import import_module

from khive_desktop.gui import features

_WITHOUT_QT = ("scipy.sparse.csgraph", "scipy.spatial", "khive_desktop.serve.socket_server")
_WITH_QT = ("pyqtgraph", "khive_desktop.gui.features.store.locking.kept_typing")


async def import_the_runtime() -> None:
    await asyncio.to_thread(import_module, "khive_desktop.gui.api.opening")


async def import_the_workbench() -> None:
    """While the user types, so that nothing is left to load once the key is accepted."""
    for name in _WITHOUT_QT:
        await asyncio.to_thread(import_module, name)
    # Only the GUI thread may define Qt classes (see gui/platform/loop.py). Keys are handled between the modules.
    for name in (*_WITH_QT, *_feature_modules()):
        import_module(name)
        await asyncio.sleep(0)


def _feature_modules() -> list[str]:
    found = pkgutil.walk_packages(features.__path__, prefix=f"{features.__name__}.")
    return [module.name for module in found if module.name.endswith(".feature")]
