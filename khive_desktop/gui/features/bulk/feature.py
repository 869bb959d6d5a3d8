"""The commands that change many records: those that are selected, or else all that are listed."""

from functools import partial

import numpy as np

from khive_desktop.gui.features.bulk.cells import ClearDialog, RenameDialog, SetDialog
from khive_desktop.gui.features.bulk.dialog import BulkDialog
from khive_desktop.gui.features.bulk.links import EntitiesDialog, KindDialog, LinkAllDialog
from khive_desktop.gui.features.bulk.rows import Rows
from khive_desktop.gui.features.bulk.texts import ReplaceDialog, SplitDialog, TidyDialog
from khive_desktop.gui.features.bulk.unify import UnifyDialog
from khive_desktop.gui.shell.commands import Command
from khive_desktop.gui.shell.feature import Feature, Shell
from khive_desktop.gui.state.columns import keys
from khive_desktop.model.columns import FIELDS
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.substrate import Substrate, substrate_of

_OF_A_COLUMN: dict[type[BulkDialog], str] = {
    SetDialog: "form-textbox",
    ReplaceDialog: "find-replace",
    TidyDialog: "format-letter-case",
    SplitDialog: "arrow-split-vertical",
    UnifyDialog: "spellcheck",
    EntitiesDialog: "graph-outline",
    RenameDialog: "rename-outline",
    ClearDialog: "eraser",
}
_OF_ROWS: dict[type[BulkDialog], str] = {KindDialog: "shape-outline", LinkAllDialog: "link-variant"}
_IN_THE_ROWS_MENU = (SetDialog, ReplaceDialog, KindDialog, LinkAllDialog)


class BulkFeature(Feature):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        shell.offers.column_commands += [dialog.reopened_by for dialog in _OF_A_COLUMN]

    def commands(self) -> list[Command]:
        return [
            Command(
                dialog.reopened_by,
                f"{dialog.title}…",
                partial(self._open, dialog),
                "Curate/Change many",
                section="bulk",
                icon=icon,
                enabled=self._has_records,
                in_context=dialog in _IN_THE_ROWS_MENU,
                only_in="table",
            )
            for dialog, icon in (_OF_A_COLUMN | _OF_ROWS).items()
        ]

    def _has_records(self) -> bool:
        return len(self.session.graph.nodes.seq) > 0 and not self.session.is_read_only

    def _open(self, dialog: type[BulkDialog]) -> None:
        if scopes := [rows for rows in self._scopes() if len(rows.seqs)]:
            opened = dialog(self.shell.parent, self.session, *scopes)
            opened.filled.connect(self._show_columns)
            opened.open()
        else:
            self.session.refuse(InvalidInput("no rows are listed, so there is nothing to change"))

    def _show_columns(self, filled: list[str]) -> None:
        """Beside the column that the user is in, or the change would not be seen."""
        meant = self.shell.offers.rows_meant()
        if meant and (new := [key for key in filled if key not in meant.columns]):
            shown = meant.columns
            after = shown.index(meant.column) + 1 if meant.column in shown else len(shown)
            view = self.session.view
            view.set_table(view.table.laid_out(columns=(*shown[:after], *new, *shown[after:])))

    def _scopes(self) -> list[Rows]:
        """What is selected, and what is listed."""
        if meant := self.shell.offers.rows_meant():
            column = keys.plain(meant.column)
            is_stored = column in FIELDS or keys.property_named(meant.column)
            listed = Rows(meant.listed, False, meant.substrate, column if is_stored else "")
            return [listed._replace(seqs=meant.selected, is_selection=True), listed]
        view, nodes = self.session.view, self.session.graph.nodes
        substrate = min(map(substrate_of, view.selection), default=Substrate.ENTITY)
        selected = Rows(np.array(view.selection, np.int64), True, substrate)
        listed = Rows(nodes.seq[view.passing_nodes() & ~nodes.is_note], is_selection=False)
        # The dialog's columns are those of one sort of record.
        return [selected, listed] if substrate == listed.substrate else [selected]
