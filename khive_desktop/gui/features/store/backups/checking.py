"""The dialog that checks the open store for damage."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget

from khive_desktop.gui.api.backups import CHECK_TITLES, Files, Finding, check, is_sound
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.progress_dialog import ProgressDialog
from khive_desktop.gui.kit.widgets import announce, button, column, configured, label, row, sentence, set_role

_FAULTS_SHOWN = 2
_ADVICE = "Nothing was changed. Export what you added since the last good backup, then restore that backup."


def _line(part: str, found: Mapping[Path, list[Finding]]) -> QLayout:
    results = {path: finding.faults for path, findings in found.items() for finding in findings if finding.part == part}
    faults = [
        f"{path.name}: {fault}" if len(found) > 1 else fault for path, each in results.items() for fault in each or ()
    ]
    colours = theme.current()
    if faults:
        verdict = "Failed"
        icon = "close-circle"
        colour = colours.danger
    elif None in results.values():
        verdict = "Not checked"
        icon = "minus-circle-outline"
        colour = colours.muted
    else:
        verdict = "Passed"
        icon = "check-circle"
        colour = colours.success
    mark = configured(label(), accessibleName=verdict)
    mark.setPixmap(theme.icon(icon, colour).pixmap(18))
    mark.setAlignment(Qt.AlignmentFlag.AlignTop)
    title = CHECK_TITLES[part]
    words = column(label(f"{title} (not checked)", "muted") if verdict == "Not checked" else label(title), gap=2)
    if faults:
        said = [sentence(fault) for fault in faults[:_FAULTS_SHOWN]]
        if len(faults) > _FAULTS_SHOWN:
            said.append(f"And {len(faults) - _FAULTS_SHOWN} more.")
        words.addWidget(label("\n".join(said), "error", wrap=True, selectable=True))
    line = row(mark, words)
    line.setStretch(1, 1)
    return line


class CheckDialog(ProgressDialog):
    def __init__(self, parent: QWidget, files: Files, restore: Callable[[], object]) -> None:
        super().__init__(parent, "Check the store", "Close", 520)
        self.only_informs()
        self._restore = restore
        self.verdict = label("Reading every page of the file. This changes nothing.", "muted", wrap=True)
        self.body.addWidget(self.verdict)
        self.body.addWidget(self.progress)
        self.background.spawn(self._check(files))

    async def _check(self, files: Files) -> None:
        found = {path: await self.work("Checking", partial(check, path, key)) for path, key in files.items()}
        damaged = [path.name for path, findings in found.items() if not is_sound(findings)]
        self.verdict.setText(f"{' and '.join(damaged)}: damage was found." if damaged else "No damage was found.")
        set_role(self.verdict, "strong")
        announce(self, self.verdict.text())
        self.body.addLayout(column(*(_line(part, found) for part in CHECK_TITLES)))
        if damaged:
            self.body.addWidget(label(_ADVICE, wrap=True))
            self.footer.insertWidget(0, button("Restore a backup…", self._go_to_restore))

    def _go_to_restore(self) -> None:
        self.accept()
        self._restore()
