"""How the store and the files differ, and the two ways to make them agree."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import repositories as api
from khive_desktop.gui.api.repositories import Difference
from khive_desktop.gui.features.sources.repositories.page import ListOrAdvice, Question
from khive_desktop.gui.features.sources.repositories.repository import Repository
from khive_desktop.gui.kit.listing import Row
from khive_desktop.gui.kit.widgets import STRETCH, button, column, label, row, show_text

_TAKING_IN = "The files win. What they lack goes to the trash, where it keeps its notes. Undo takes it all back."
_REPLACING = (
    "The files will hold the store's entities and edges, unencrypted. "
    "What only they have is lost, unless it has been committed."
)


def _row(difference: Difference) -> Row:
    return Row(difference.name, difference.detail, difference.state)


class FilesPage(QWidget):
    def __init__(self, repository: Repository) -> None:
        super().__init__()
        self._repository = repository
        self._would_lose = False
        self._summary = label(role="strong", wrap=True)
        self.differences = ListOrAdvice("Differences", _row)
        self._write = button("Write the files", self._ask_to_write, icon="tray-arrow-up")
        self._take = button("Take in the files…", lambda: repository.start(self._preview), icon="tray-arrow-down")
        self.setLayout(column(self._summary, self.differences, row(self._write, self._take, STRETCH)))
        self.clear("Choose a repository to keep the graph in, or one that already has a graph in .khive/kg.")

    def clear(self, advice: str) -> None:
        show_text(self._summary, "")
        self.differences.show_items([], advice)
        self._write.setEnabled(False)
        self._take.setEnabled(False)

    async def refresh(self) -> None:
        try:
            comparison = await self._repository.ask("Comparing", api.compare)
        except Exception:
            self.clear("Put that right, then look again.")
            raise
        has_graph = comparison.has_graph
        is_clean = comparison.is_clean
        self._would_lose = comparison.would_lose
        show_text(self._summary, comparison.summary if has_graph else "This repository has no graph yet.")
        advice = "Commit and push the files with git, as usual." if is_clean else "Write the files to start one."
        self.differences.show_items(comparison.differences if has_graph else [], advice)
        self._write.setEnabled(not is_clean)
        self._take.setEnabled(has_graph and not is_clean)

    def _ask_to_write(self) -> None:
        if self._would_lose:
            self._repository.confirm(Question("Replace the files?", "Replace", _REPLACING), api.write_files)
        else:
            self._repository.start(self._write_files)

    async def _write_files(self) -> None:
        await self._repository.ask("Writing", api.write_files)
        await self.refresh()

    async def _preview(self) -> None:
        preview = await self._repository.ask("Trying it out", api.preview_sync)
        question = Question("Take in the files?", "Take in", _TAKING_IN, preview.changes)
        self._repository.confirm(question, partial(api.sync, previewed=preview))
