"""Joins the filters to the window."""

from khive_desktop.gui.features.filters.panel import FilterPanel
from khive_desktop.gui.shell.feature import Feature, Shell


class FiltersFeature(Feature):
    pack = "kg"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.panel = FilterPanel(self.session.view)
        shell.sidebar.add(self.panel, stretch=100)
