"""The part of the status bar that tells how far measuring has come, or that the measures are stale."""

from PySide6.QtWidgets import QProgressBar, QWidget

from khive_desktop.gui.kit.widgets import button, configured, label, row, set_role
from khive_desktop.gui.state.measures import Measures


class MeasuresStatus(QWidget):
    def __init__(self, measures: Measures) -> None:
        super().__init__()
        self._measures = measures
        self.words = label(role="muted")
        self.switch = button("Stop", self._switch, "link")
        self._bar = configured(QProgressBar(), textVisible=False, maximumWidth=120, accessibleName="Measuring")
        self.setLayout(row(self.words, self._bar, self.switch))
        measures.changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        measures = self._measures
        if progress := measures.progress:
            self.words.setText(progress[0])
            self._bar.setValue(round(100 * progress[1]))
        else:
            self.words.setText("Measures are stale" if measures.stale else "Measuring was stopped")
        set_role(self.words, "muted" if progress else "caution")
        self.switch.setText("Stop" if progress else "Measure again")
        self._bar.setVisible(progress is not None)
        self.setVisible(bool(progress or measures.stale or measures.stopped))

    def _switch(self) -> None:
        if self._measures.progress:
            self._measures.stop()
        else:
            self._measures.take_again()
