"""The page of Preferences for how the window looks."""

from collections.abc import Callable

from PySide6.QtWidgets import QComboBox

from khive_desktop.gui.preferences.dialog import PreferencesPage
from khive_desktop.gui.widgets import STRETCH, configured, row
from khive_desktop.host.settings import ThemeChoice

THEMES: dict[ThemeChoice, str] = {"system": "Follow the system", "light": "Light", "dark": "Dark"}


class GeneralPage(PreferencesPage):
    def __init__(self, chosen: ThemeChoice, choose: Callable[[ThemeChoice], object]) -> None:
        super().__init__("General")
        self.theme = configured(QComboBox(), accessibleName="Theme")
        self.theme.addItems(list(THEMES.values()))
        self.theme.setCurrentText(THEMES[chosen])
        self.theme.currentIndexChanged.connect(lambda place: choose(list(THEMES)[place]))
        self.section("Theme", row(self.theme, STRETCH))
