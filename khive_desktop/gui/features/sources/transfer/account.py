"""The card that counts what became of an import's rows."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout

from khive_desktop.gui.api.transfer import FATES, ImportReport
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import configured, label, set_role

_LISTS = ("entities", "edges")
_COUNTS = ("read", *FATES)
_MEANINGS = {
    "read": "All that the files hold. In a bibliography, each paper and each author is an entity",
    "added": "New to the store",
    "updated": "Imported before, and changed in the file since",
    "unchanged": "The store has it already",
    "folded": "Repeats another row, and is joined with it",
    "skipped": "Left out; the report says why",
}


class CountsCard(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        grid = QGridLayout(self)
        grid.setContentsMargins(GAP_L, GAP_M, GAP_L, GAP_M)
        grid.setVerticalSpacing(GAP_S)
        self._counts = {(name, fate): label() for name in _LISTS for fate in _COUNTS}
        for place, fate in enumerate(_COUNTS, 1):
            heading = configured(label(fate.capitalize(), "muted"), toolTip=_MEANINGS[fate])
            grid.addWidget(heading, 0, place, Qt.AlignmentFlag.AlignRight)
            for line, name in enumerate(_LISTS, 1):
                grid.addWidget(self._counts[name, fate], line, place, Qt.AlignmentFlag.AlignRight)
        for line, name in enumerate(_LISTS, 1):
            grid.addWidget(label(name.capitalize(), "strong"), line, 0)

    def show_report(self, report: ImportReport | None) -> None:
        counts = {"entities": report["entities"], "edges": report["edges"]} if report else None
        for (name, fate), shown in self._counts.items():
            count = counts[name][fate] if counts else None
            shown.setText("–" if count is None else f"{count:,}")
            set_role(shown, "muted" if not count else "caution" if fate == "skipped" else "")
