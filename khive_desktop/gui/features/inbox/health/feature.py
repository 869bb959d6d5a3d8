"""Joins the Health tab to the workbench."""

from __future__ import annotations

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QDialog

from khive_desktop.gui.features.inbox.health.pane import HealthPane
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature

if TYPE_CHECKING:
    from khive_desktop.gui.shell.workbench import Workbench


class HealthFeature(Feature):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.tab = bench.tabs.add("Health", self._build)

    def commands(self) -> list[Command]:
        return [
            Command("health.check", "Validate the graph", self._show, "Curate", "health", icon="heart-pulse"),
            Command("health.rules", "Validation rules…", self._edit_rules, "Curate", "health"),
        ]

    async def shut_down(self) -> None:
        if pane := self.tab.built:
            pane.checkup.watch(False)
            for dialog in pane.findChildren(QDialog):
                dialog.reject()

    def _build(self) -> HealthPane:
        pane = HealthPane(self.session)
        pane.page.chosen.connect(self.bench.show_on_canvas)
        return pane

    def _show(self) -> None:
        self.tab.open()

    def _edit_rules(self) -> None:
        self.tab.open().edit_rules()
