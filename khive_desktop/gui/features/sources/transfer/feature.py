"""Importing and exporting files."""

from functools import partial
from pathlib import Path

from khive_desktop.gui.api import canvases, libraries
from khive_desktop.gui.api import transfer as api
from khive_desktop.gui.features.sources.transfer.additions import Additions
from khive_desktop.gui.features.sources.transfer.export_dialog import ExportDialog
from khive_desktop.gui.features.sources.transfer.import_dialog import IMPORTED_FILES, ImportDialog
from khive_desktop.gui.features.sources.transfer.scopes import scopes_of
from khive_desktop.gui.kit.file_dialogs import ask_for_folder, ask_to_open
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.shell.slots import FirstStep


class TransferFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        shell.requests.import_files.connect(self._take)
        step = FirstStep("Import files", "Tables, graphs and references", "import", self._ask_for_files)
        shell.offers.first_steps.append(step)

    def commands(self) -> list[Command]:
        declare = partial(Command, menu="File", section="transfer")
        return [
            declare("import", "Import…", self._ask_for_files, keys=("Ctrl+I",), icon="import"),
            declare("import.folder", "Import a folder…", self._ask_for_folder, icon="import"),
            declare("export", "Export…", self._export, keys=("Ctrl+E",), icon="export"),
            declare(
                "export.rows",
                "Export these rows…",
                self._export_rows,
                icon="export",
                enabled=self._has_rows,
                in_context=True,
                only_in="table",
            ),
        ]

    def _ask_for_files(self) -> None:
        ask_to_open(self.shell.parent, "Import", IMPORTED_FILES, self._import, several=True)

    def _ask_for_folder(self) -> None:
        ask_for_folder(self.shell.parent, "Import a folder", lambda folder: self._take([folder]))

    def _take(self, paths: list[Path]) -> None:
        self.session.background.spawn(self._import_or_watch(paths))

    async def _import_or_watch(self, paths: list[Path]) -> None:
        if await libraries.is_zotero(paths) or await api.is_markdown_folder(paths):
            self.shell.requests.watch_folder.emit(paths[0])
        else:
            self._import(paths)

    def _import(self, paths: list[Path]) -> None:
        if [path.suffix.lower() for path in paths] == [canvases.SUFFIX]:
            self.shell.requests.import_canvas.emit(paths[0])
            return
        dialog = ImportDialog(self.shell.parent, self.session, paths)
        dialog.duplicates_wanted.connect(partial(self.shell.commands.run, "duplicates.scan"))
        dialog.positions_wanted.connect(self.shell.requests.keep_positions)
        dialog.open()

    def _export(self) -> None:
        self._export_dialog().open()

    def _has_rows(self) -> bool:
        return bool(self.session.view.selection) or self.shell.offers.rows_meant() is not None

    def _export_rows(self) -> None:
        dialog = self._export_dialog()
        dialog.start_with_rows()
        dialog.open()

    def _export_dialog(self) -> ExportDialog:
        scopes = scopes_of(self.session.view, self.shell.offers.rows_meant())
        return ExportDialog(
            self.shell.parent, self.session, scopes, Additions(self.session, self.shell.offers.map_looks)
        )
