"""Joins the Health tab to the workbench."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog

from khive_desktop.gui.commands import Command
from khive_desktop.gui.feature import Feature
from khive_desktop.gui.health.pane import HealthPane

if TYPE_CHECKING:
    from khive_desktop.gui.workbench import Workbench


class HealthFeature(Feature):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.pane = HealthPane(bench.session)
        self.pane.page.chosen.connect(bench.show_on_canvas)
        bench.add_tab(self.pane, "Health")

    def commands(self) -> list[Command]:
        return [
            Command("health.check", "Validate the graph", self._show, "Curate", "health", icon="heart-pulse"),
            Command("health.rules", "Validation rules…", self._edit_rules, "Curate", "health"),
        ]

    async def shut_down(self) -> None:
        self.pane.checkup.watch(False)
        for dialog in self.pane.findChildren(QDialog):
            dialog.reject()

    def _show(self) -> None:
        self.bench.tabs.setCurrentWidget(self.pane)

    def _edit_rules(self) -> None:
        self._show()
        self.pane.edit_rules()
