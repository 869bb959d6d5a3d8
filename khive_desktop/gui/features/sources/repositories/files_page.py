"""How the store and the files differ, and the two ways to make them agree."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QWidget

from khive_desktop.formats.archive import Archive
from khive_desktop.formats.ndjson import content_hash
from khive_desktop.gui.features.sources.repositories.page import ListOrAdvice
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.widgets import STRETCH, button, column, label, row, show_text
from khive_desktop.model.values import DEFAULT_NAMESPACE, Json
from khive_desktop.packs.desktop.repositories.wording import STATES, difference_detail, status_summary

if TYPE_CHECKING:
    from khive_desktop.gui.features.sources.repositories.dialog import RepositoryDialog

_NO_GRAPH = content_hash(Archive(DEFAULT_NAMESPACE, [], []))
_TAKING_IN = "The files win. What they lack goes to the trash, where it keeps its notes. Undo takes it all back."
_REPLACING = (
    "The files will hold the store's entities and edges, unencrypted. "
    "What only they have is lost, unless it has been committed."
)


def _row(difference: Json) -> Row:
    return Row(difference["name"], difference_detail(difference), STATES[difference["state"]])


class FilesPage(QWidget):
    def __init__(self, dialog: RepositoryDialog) -> None:
        super().__init__()
        self._dialog, self._would_lose = dialog, False
        self._summary, self.differences = label(role="strong", wrap=True), ListOrAdvice("Differences", _row)
        self._write = button("Write the files", self._ask_to_write, icon="tray-arrow-up")
        self._take = button("Take in the files…", lambda: dialog.start(self._preview), icon="tray-arrow-down")
        self.setLayout(column(self._summary, self.differences, row(self._write, self._take, STRETCH)))
        self.clear("Choose a repository to keep the graph in, or one that already has a graph in .khive/kg.")

    def clear(self, advice: str) -> None:
        show_text(self._summary, "")
        self.differences.show_items([], advice)
        self._write.setEnabled(False)
        self._take.setEnabled(False)

    async def refresh(self) -> None:
        try:
            status = await self._dialog.ask("Comparing", "desktop.status", details=True)
        except Exception:
            self.clear("Put that right, then look again.")
            raise
        has_graph, is_clean = status["ndjson_hash"] != _NO_GRAPH, status["clean"]
        self._would_lose = bool(status["counts"]["only_in_files"] or status["counts"]["changed"])
        show_text(self._summary, status_summary(status) if has_graph else "This repository has no graph yet.")
        advice = "Commit and push the files with git, as usual." if is_clean else "Write the files to start one."
        self.differences.show_items(status["differences"] if has_graph else [], advice)
        self._write.setEnabled(not is_clean)
        self._take.setEnabled(has_graph and not is_clean)

    def _ask_to_write(self) -> None:
        if self._would_lose:
            self._dialog.confirm("Replace the files?", "Replace", _REPLACING, "desktop.export", format="ndjson")
        else:
            self._dialog.start(self._write_files)

    async def _write_files(self) -> None:
        await self._dialog.ask("Writing", "desktop.export", format="ndjson")
        await self.refresh()

    async def _preview(self) -> None:
        report = await self._dialog.ask("Trying it out", "desktop.sync", dry_run=True)
        words = ("Take in the files?", "Take in", _TAKING_IN)
        self._dialog.confirm(*words, "desktop.sync", report, content_hash=report["content_hash"])
