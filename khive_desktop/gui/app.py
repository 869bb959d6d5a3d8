"""Starts Qt with an asyncio loop on it, and runs the window until it closes."""

import asyncio
import logging
from importlib.resources import as_file, files
from pathlib import Path

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from khive_desktop.gui.features.store.opener import StoreOpener
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.file_dialogs import keep_folders_off_the_disk
from khive_desktop.gui.platform.interpreter import collect_on_this_thread, favour_the_window
from khive_desktop.gui.platform.loop import WindowLoop
from khive_desktop.gui.shell.feature import Feature
from khive_desktop.gui.shell.mishap import showing_mishaps
from khive_desktop.gui.shell.window import Window
from khive_desktop.host.interruption import on_interruption


def application() -> QApplication:
    app = QApplication.instance() or QApplication(["khive-desktop"])
    assert isinstance(app, QApplication)
    app.setApplicationName("khive desktop")
    app.setDesktopFileName("khive-desktop")
    # Closing the window only starts the clean-up, which needs the loop.
    app.setQuitOnLastWindowClosed(False)
    with as_file(files("khive_desktop.resources") / "icon.svg") as icon:
        app.setWindowIcon(QIcon(str(icon)))
    keep_folders_off_the_disk()
    theme.choose_font(app)
    collect_on_this_thread(app)
    return app


def features() -> list[type[Feature]]:
    """In the order of the sidebar and the menus. They are imported late, so that the first page does not wait."""
    from khive_desktop.gui.features.agents.activity.feature import AgentsFeature
    from khive_desktop.gui.features.agents.memories.feature import MemoriesFeature
    from khive_desktop.gui.features.agents.messages.feature import MessagesFeature
    from khive_desktop.gui.features.attachments.feature import AttachmentsFeature
    from khive_desktop.gui.features.bulk.feature import BulkFeature
    from khive_desktop.gui.features.editing.feature import EditingFeature
    from khive_desktop.gui.features.filters.feature import FiltersFeature
    from khive_desktop.gui.features.history.feature import HistoryFeature
    from khive_desktop.gui.features.inbox.duplicates.feature import DuplicatesFeature
    from khive_desktop.gui.features.inbox.health.feature import HealthFeature
    from khive_desktop.gui.features.inbox.links.feature import OpenLinksFeature
    from khive_desktop.gui.features.inbox.merge.feature import MergeFeature
    from khive_desktop.gui.features.inbox.promotions.feature import PromotionsFeature
    from khive_desktop.gui.features.inbox.proposals.feature import ProposalsFeature
    from khive_desktop.gui.features.inspector.feature import InspectorFeature
    from khive_desktop.gui.features.library.query.feature import QueryFeature
    from khive_desktop.gui.features.library.table.feature import TableFeature
    from khive_desktop.gui.features.map.feature import MapFeature
    from khive_desktop.gui.features.meaning.feature import MeaningFeature
    from khive_desktop.gui.features.measures.feature import MeasuresFeature
    from khive_desktop.gui.features.pages.feature import PagesFeature
    from khive_desktop.gui.features.pdfs.feature import PdfsFeature
    from khive_desktop.gui.features.sources.folders.feature import FoldersFeature
    from khive_desktop.gui.features.sources.repositories.feature import RepositoriesFeature
    from khive_desktop.gui.features.sources.transfer.feature import TransferFeature
    from khive_desktop.gui.features.store.backups.feature import BackupsFeature
    from khive_desktop.gui.features.tasks.feature import TasksFeature
    from khive_desktop.gui.features.views.feature import ViewsFeature
    from khive_desktop.gui.features.words.feature import WordsFeature

    return [
        MapFeature,
        TableFeature,
        QueryFeature,
        MeasuresFeature,
        EditingFeature,
        BulkFeature,
        InspectorFeature,
        WordsFeature,
        ViewsFeature,
        TransferFeature,
        PagesFeature,
        PdfsFeature,
        FoldersFeature,
        FiltersFeature,
        MeaningFeature,
        ProposalsFeature,
        DuplicatesFeature,
        HealthFeature,
        PromotionsFeature,
        OpenLinksFeature,
        MergeFeature,
        HistoryFeature,
        AgentsFeature,
        MemoriesFeature,
        MessagesFeature,
        TasksFeature,
        AttachmentsFeature,
        RepositoriesFeature,
        BackupsFeature,
    ]


def compose(config: Path | None = None) -> StoreOpener:
    """A window, not yet shown, and what opens stores in it."""
    window = Window(features)
    opener = StoreOpener(window, config)
    window.set_opener(opener)
    return opener


async def _show(store: Path | None, sample: bool, config: Path | None, read_only: bool) -> None:
    opener = compose(config)
    window = opener.window
    on_interruption(window.close)
    with showing_mishaps(window, opener.holder.is_in_sight, opener.holder.keep_typing):
        window.show()
        opener.start(store, sample=sample, read_only=read_only)
        await window.closed.wait()


def run(store: Path | None, *, sample: bool = False, config: Path | None = None, read_only: bool = False) -> None:
    app = application()
    favour_the_window()
    # A warning's text may quote the user's.
    logging.captureWarnings(True)
    with asyncio.Runner(loop_factory=lambda: WindowLoop(app)) as runner:
        runner.run(_show(store, sample, config, read_only))
