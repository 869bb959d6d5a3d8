"""The lists from which a word gets its colour and its icon."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QLineEdit, QListView, QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.kit import glyphs, marks, theme
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.widgets import button
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.own_words import Word

_MOST_ICONS = 120
_FIRST_ICONS = """
    book-open-variant newspaper-variant school flask microscope dna leaf paw pill atom earth map-marker city bank
    account-group lightbulb help-circle alert flag heart calendar clock-outline chart-line database function-variant
    wrench cog puzzle scale-balance format-quote-close music image movie-open tag target flash
""".split()  # noqa: SIM905


class ColourBox(ChoiceBox):
    def show_colour(self, word: Word) -> None:
        titles: dict[str | None, str] = {None: "automatic" if word.sort == "kind" else "none"}
        titles |= {light: name for name, (light, _) in marks.HUES.items()}
        titles.setdefault(word.colour, word.colour or "")
        self.offer(titles, word.colour)
        for row, colour in enumerate(titles):
            style = marks.word_style(word._replace(colour=colour))
            self.setItemIcon(row, theme.ready_drawn("square-rounded", style.colour(theme.current())))


class IconDialog(Dialog):
    """`use` is given an icon's name, or None for no icon."""

    def __init__(self, parent: QWidget, word: Word, use: Callable[[str | None], object]) -> None:
        super().__init__(parent, "Choose an icon", "Use")
        self._use = use
        self._colour = marks.word_style(word).colour(theme.current())
        self.search = QLineEdit(placeholderText="Search by name, in English")
        self.icons = QListWidget()
        self.icons.setAccessibleName("Icons")
        self.icons.setProperty("role", "boxed")
        self.icons.setViewMode(QListView.ViewMode.IconMode)
        self.icons.setMovement(QListView.Movement.Static)
        self.icons.setResizeMode(QListView.ResizeMode.Adjust)
        self.icons.setIconSize(QSize(26, 26))
        self.icons.setGridSize(QSize(42, 34))
        self.body.addLayout(self.field("Find", self.search))
        self.body.addWidget(self.icons)
        self.footer.insertWidget(0, button("No icon", self._clear, "link"))
        self.search.textChanged.connect(self._find)
        self.icons.itemDoubleClicked.connect(self.submit_button.click)
        self._find("")
        self.search.setFocus()

    def draft_fields(self) -> Fields:
        return {}

    async def submit(self) -> bool:
        if not self.icons.count():
            raise InvalidInput("no icon has that in its name", field="Find")
        self._use(self.icons.currentItem().toolTip())
        return True

    def _clear(self) -> None:
        self._use(None)
        self.accept()

    def _find(self, typed: str) -> None:
        sought = "-".join(typed.lower().split())
        names = sorted((name for name in glyphs.icon_names() if sought in name), key=len) if sought else _FIRST_ICONS
        self.icons.clear()
        for name in names[:_MOST_ICONS]:
            item = QListWidgetItem(theme.icon(name, self._colour), "", self.icons)
            item.setToolTip(name)
            item.setData(Qt.ItemDataRole.AccessibleTextRole, name.replace("-", " "))
        self.icons.setCurrentRow(0)
