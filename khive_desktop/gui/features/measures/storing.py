"""Copies measures into the entities' properties, as one step."""

import asyncio
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QLineEdit, QWidget

from khive_desktop.gui.api import bulk
from khive_desktop.gui.api.core import Job
from khive_desktop.gui.api.records import ids_by_seq
from khive_desktop.gui.kit.theme import GAP_L, GAP_M
from khive_desktop.gui.kit.widgets import label, show_text
from khive_desktop.gui.kit.working_dialog import WorkingDialog
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.measures import MEASURES
from khive_desktop.model.records import counted
from khive_desktop.model.substrate import Substrate


class StoreDialog(WorkingDialog):
    reopened_by = "measures.store"

    def __init__(self, parent: QWidget, session: Session) -> None:
        super().__init__(parent, session, "Store", 460)
        self.setWindowTitle("Store measures as properties")
        self.heading.setText(self.windowTitle())
        self._held: set[str | None] = set()
        self._choices: dict[str, tuple[QCheckBox, QLineEdit]] = {}
        self._caution = label(role="caution", wrap=True)
        grid = QGridLayout()
        grid.setHorizontalSpacing(GAP_L)
        grid.setVerticalSpacing(GAP_M)
        for place, name in enumerate(name for name in MEASURES if name in session.measures.results):
            box, line = self._choices[name] = QCheckBox(MEASURES[name]), QLineEdit(name)
            box.setChecked(True)
            box.toggled.connect(self._warn)
            line.setAccessibleName(f"Property for {MEASURES[name]}")
            line.textChanged.connect(self._warn)
            grid.addWidget(box, place, 0)
            grid.addWidget(line, place, 1)
        self.body.addWidget(label("A property keeps today's value when the graph changes.", "muted", wrap=True))
        self.body.addLayout(grid)
        self.body.addWidget(self._caution)
        self.footer.insertLayout(0, self.progress_row, 2)
        self._caution.hide()
        self.background.spawn(self._list_properties())

    @property
    def _chosen(self) -> dict[str, str]:
        """The property of each measure."""
        return {name: line.text().strip() for name, (box, line) in self._choices.items() if box.isChecked()}

    async def submit(self) -> bool:
        chosen = self._chosen
        if not chosen or len(set(filter(None, chosen.values()))) < len(chosen):
            raise InvalidInput("tick a measure, and give each a name of its own")
        try:
            report = await self.work("Storing", self._store)
        finally:
            self.rest("")
        if report["refusals"]:
            first = report["refusals"][0]
            refused = counted(report["refused"], "entity")
            raise InvalidInput(f"{refused} could not change, such as “{first['name']}”: {first['reason']}")
        return True

    async def _store(self, job: Job) -> bulk.Report:
        chosen = self._chosen
        seqs, columns = await self._session.measures.up_to_date(list(chosen))
        ids = await ids_by_seq(self._session, seqs)

        def of_the_measured() -> tuple[list[str], dict[str, list[Any]]]:
            rows = [
                row
                for row, seq in enumerate(seqs)
                if seq in ids and any(values[row] is not None for values in columns.values())
            ]
            cells = {keys.property_key(chosen[name]): [values[row] for row in rows] for name, values in columns.items()}
            return [ids[seqs[row]] for row in rows], cells

        measured, cells = await asyncio.to_thread(of_the_measured)
        if not measured:
            raise InvalidInput("no entity has a value of these measures")
        return await bulk.fill_columns(self._session, measured, cells, job)

    async def _list_properties(self) -> None:
        columns = self._session.columns
        await columns.list_properties()
        self._held = {keys.property_named(field.key) for field in columns.offered(Substrate.ENTITY)}
        self._warn()

    def _warn(self) -> None:
        taken = ", ".join(f"“{name}”" for name in self._chosen.values() if name in self._held)
        show_text(self._caution, f"This replaces the values that entities have in {taken}." if taken else "")
