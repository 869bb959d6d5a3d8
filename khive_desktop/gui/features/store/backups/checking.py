"""The dialog that checks the open store for damage."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.progress_dialog import ProgressDialog
from khive_desktop.gui.kit.widgets import announce, button, column, configured, label, row, sentence, set_role
from khive_desktop.store.checking import TITLES, Finding, check, is_sound
from khive_desktop.store.keys import StoreKey

_FAULTS_SHOWN = 2
_ADVICE = "Nothing was changed. Export what you added since the last good backup, then restore that backup."


def _line(part: str, found: Mapping[Path, list[Finding]]) -> QLayout:
    results = {path: finding.faults for path, findings in found.items() for finding in findings if finding.part == part}
    faults = [
        f"{path.name}: {fault}" if len(found) > 1 else fault for path, each in results.items() for fault in each or ()
    ]
    colours = theme.current()
    if faults:
        verdict, icon, colour = "Failed", "close-circle", colours.danger
    elif None in results.values():
        verdict, icon, colour = "Not checked", "minus-circle-outline", colours.muted
    else:
        verdict, icon, colour = "Passed", "check-circle", colours.success
    mark = configured(label(), accessibleName=verdict)
    mark.setPixmap(theme.icon(icon, colour).pixmap(18))
    mark.setAlignment(Qt.AlignmentFlag.AlignTop)
    is_skipped = verdict == "Not checked"
    words = column(label(TITLES[part] + " (not checked)" * is_skipped, "muted" * is_skipped), gap=2)
    if faults:
        more = [f"And {len(faults) - _FAULTS_SHOWN} more."] * (len(faults) > _FAULTS_SHOWN)
        said = "\n".join([*map(sentence, faults[:_FAULTS_SHOWN]), *more])
        words.addWidget(label(said, "error", wrap=True, selectable=True))
    line = row(mark, words)
    line.setStretch(1, 1)
    return line


class CheckDialog(ProgressDialog):
    def __init__(self, parent: QWidget, files: Mapping[Path, StoreKey], restore: Callable[[], object]) -> None:
        super().__init__(parent, "Check the store", "Close", 520)
        self.only_informs()
        self._restore = restore
        self.verdict = label("Reading every page of the file. This changes nothing.", "muted", wrap=True)
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.progress)
        self.background.spawn(self._check(files))

    async def _check(self, files: Mapping[Path, StoreKey]) -> None:
        found = {path: await self.work("Checking", partial(check, path, key)) for path, key in files.items()}
        damaged = [path.name for path, findings in found.items() if not is_sound(findings)]
        self.verdict.setText(f"{' and '.join(damaged)}: damage was found." if damaged else "No damage was found.")
        set_role(self.verdict, "strong")
        announce(self, self.verdict.text())
        self.body.addLayout(column(*(_line(part, found) for part in TITLES)))
        if damaged:
            self.body.addWidget(label(_ADVICE, wrap=True))
            self.footer.insertWidget(0, button("Restore a backup…", self._go_to_restore))

    def _go_to_restore(self) -> None:
        self.accept()
        self._restore()
