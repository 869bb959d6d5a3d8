"""Attachments in the window: the inspector's section, drops, the preview and two commands."""

from __future__ import annotations

from typing import TYPE_CHECKING

from khive_desktop.gui.features.attachments.acts import Acts
from khive_desktop.gui.features.attachments.dialogs import CollectDialog, PreviewDialog
from khive_desktop.gui.features.attachments.drops import Drops
from khive_desktop.gui.features.attachments.section import AttachmentsSection
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature
from khive_desktop.model.records import Attachment

if TYPE_CHECKING:
    from khive_desktop.gui.shell.workbench import Workbench


class AttachmentsFeature(Feature):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._acts = Acts(self.session, bench)
        self.section = AttachmentsSection(self.session, self._acts, self._preview)
        bench.inspector.page.add_section(self.section, after="notes")
        bench.inspector.page.showing.connect(self.section.show_for)
        Drops(bench, self._acts)

    def commands(self) -> list[Command]:
        def is_one_node() -> bool:
            return len(self.session.view.selection) == 1 and self.bench.editing.only_nodes_selected

        def collect() -> None:
            CollectDialog(self.bench, self.session).open()

        attach = self._acts.ask_to_attach
        return [
            Command("attach", "Attach a file…", attach, "Edit", "make", (), "paperclip", is_one_node, in_context=True),
            Command("collect", "Remove unused files…", collect, "File", "transfer", icon="broom"),
        ]

    def _preview(self, row: Attachment) -> None:
        # A click may both choose and activate a row.
        if not any(dialog.isVisible() for dialog in self.bench.findChildren(PreviewDialog)):
            PreviewDialog(self.bench, self.session, self._acts, row).open()
