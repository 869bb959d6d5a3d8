"""Imports the rest of the program once the first page is showing."""

import asyncio
from importlib import import_module

_WITHOUT_QT = ("scipy.sparse.csgraph", "scipy.spatial", "khive_desktop.serve.socket_server")
# These define Qt classes, which only the GUI thread may do (see gui/platform/loop.py). Keys are handled between them.
_WITH_QT = (
    "pyqtgraph",
    "khive_desktop.gui.features.map.feature",
    "khive_desktop.gui.features.pages.feature",
    "khive_desktop.gui.features.inbox.duplicates.feature",
    "khive_desktop.gui.features.library.query.feature",
    "khive_desktop.gui.features.store.locking.keeper",
    "khive_desktop.gui.features.inbox.proposals.feature",
    "khive_desktop.gui.features.inbox.health.feature",
    "khive_desktop.gui.features.history.feature",
    "khive_desktop.gui.features.agents.memories.feature",
    "khive_desktop.gui.features.tasks.feature",
    "khive_desktop.gui.features.sources.transfer.feature",
    "khive_desktop.gui.features.sources.folders.feature",
    "khive_desktop.gui.features.editing.feature",
)


async def import_the_runtime() -> None:
    await asyncio.to_thread(import_module, "khive_desktop.gui.features.store.start.opening")


async def import_the_workbench() -> None:
    """While the user types, so that nothing is left to load once the key is accepted."""
    for name in _WITHOUT_QT:
        await asyncio.to_thread(import_module, name)
    for name in _WITH_QT:
        import_module(name)
        await asyncio.sleep(0)
