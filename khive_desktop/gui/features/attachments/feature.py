"""Attachments in the window: the inspector's section, drops, the preview and two commands."""

from khive_desktop.gui.features.attachments.acts import Acts
from khive_desktop.gui.features.attachments.dialogs import CollectDialog, PreviewDialog
from khive_desktop.gui.features.attachments.drops import Drops
from khive_desktop.gui.features.attachments.section import AttachmentsSection
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import InspectorSection
from khive_desktop.model.pdfs import PdfPlace, is_pdf
from khive_desktop.model.records import Attachment


class AttachmentsFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._acts = Acts(self.session, shell.parent)
        self.section = AttachmentsSection(self.session, self._acts, self._preview)
        shell.offers.inspector_sections.append(InspectorSection(self.section, before="description"))
        shell.requests.inspected.connect(self.section.show_for)
        finders = shell.offers.record_finders
        Drops(shell.parent, self.session, self._acts, finders=finders, point_at=shell.requests.point_at.emit)

    def commands(self) -> list[Command]:
        def is_one_node() -> bool:
            return self.session.view.has_one_node_selected

        def collect() -> None:
            CollectDialog(self.shell.parent, self.session).open()

        attach = Command(
            "attach",
            "Attach a file…",
            self._acts.ask_to_attach,
            "Edit",
            "make",
            icon="paperclip",
            enabled=is_one_node,
            in_context=True,
        )
        return [attach, Command("collect", "Remove unused files…", collect, "File", "transfer", icon="broom")]

    def _preview(self, row: Attachment) -> None:
        if is_pdf(row):
            self.shell.requests.open_pdf.emit(PdfPlace(row.record_seq, file=row.content_ref))
        # A click may both choose and activate a row.
        elif not any(dialog.isVisible() for dialog in self.shell.parent.findChildren(PreviewDialog)):
            PreviewDialog(self.shell.parent, self.session, self._acts, row).open()
