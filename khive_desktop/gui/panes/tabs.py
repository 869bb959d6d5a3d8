"""The workbench's main panes. Their bar is a widget apart, so that it can have the window's whole width."""

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget


class Tabs(QStackedWidget):
    def __init__(self) -> None:
        super().__init__()
        self.bar = QTabBar(drawBase=False, expanding=False, documentMode=True)
        self.bar.setAccessibleName("Panes")
        self.titles: list[str] = []
        self.bar.currentChanged.connect(self.setCurrentIndex)
        self.currentChanged.connect(self.bar.setCurrentIndex)

    def add(self, pane: QWidget, title: str) -> None:
        self.titles.append(title)
        self.addWidget(pane)
        self.bar.addTab(title)

    @property
    def shown(self) -> QWidget:
        pane = self.currentWidget()
        assert pane is not None
        return pane

    def show_count(self, pane: QWidget, count: int) -> None:
        place = self.indexOf(pane)
        self.bar.setTabText(place, self.titles[place] + (f"  {count:,}" if count else ""))
