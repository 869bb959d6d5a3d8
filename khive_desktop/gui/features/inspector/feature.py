"""The inspector, with the sections that other features offer."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTextEdit, QWidget

from khive_desktop.gui.features.inspector.pane import Inspector
from khive_desktop.gui.kit.drafts import Draft
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell


class InspectorFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.pane = Inspector(self.session, shell.commands)
        shell.panels.set_inspector(self.pane)
        shell.offers.record_finders.append(self._record_at)
        shell.places.changed.connect(self._fit_advice)
        page = self.pane.page
        page.showing.connect(shell.requests.inspected)
        page.showing.connect(self._pass_drops_through_fields)
        page.history.chosen.connect(lambda step_id: shell.requests.show_step.emit(page.record, step_id))
        self.pane.chosen.connect(shell.requests.follow_record)

    def start(self) -> None:
        for section in self.shell.offers.inspector_sections:
            self.pane.page.add_section(section.widget, before=section.before, after=section.after)

    def commands(self) -> list[Command]:
        rename = Command(
            "edit.rename",
            "Rename",
            self._rename,
            "Edit",
            "make",
            keys=("F2",),
            icon="pencil-outline",
            enabled=lambda: self.session.view.has_one_node_selected,
            on_canvas=True,
            in_context=True,
        )
        return [rename]

    def drafts(self) -> list[Draft]:
        return self.pane.page.drafts()

    async def save_drafts(self) -> None:
        self.pane.commit()

    async def put_back(self, draft: Draft) -> bool:
        if draft.home != "record" or not draft.seq:
            return False
        self.shell.panels.show_inspector()
        self.session.view.select([draft.seq])
        return await self.pane.put_back(draft)

    def withdraw(self) -> None:
        self.pane.commit()

    def _rename(self) -> None:
        self.shell.panels.show_inspector()
        self.pane.edit_name()

    def _record_at(self, widget: QWidget, at: QPoint) -> int | None:
        return self.pane.record.seq if self.pane.record and self.pane.isAncestorOf(widget) else None

    def _fit_advice(self) -> None:
        self.pane.advice.show_for([place.name for place in self.shell.places.shown])

    def _pass_drops_through_fields(self) -> None:
        """Or they would take a file that is dropped on them, as the text of its address."""
        for kind in (QPlainTextEdit, QTextEdit, QLineEdit):
            for field in self.pane.page.findChildren(kind):
                field.setAcceptDrops(False)
