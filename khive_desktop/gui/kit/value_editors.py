"""An editor for each type of property. Each takes any text, and marks what does not fit instead of refusing it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QDate, QStringListModel, Qt, QUrl, Signal
from PySide6.QtGui import QAction, QDesktopServices, QIcon, QKeyEvent
from PySide6.QtWidgets import (
    QCalendarWidget,
    QCompleter,
    QLineEdit,
    QPlainTextEdit,
    QToolButton,
    QWidget,
    QWidgetAction,
)

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.widgets import popup_menu
from khive_desktop.model.property_types import Property, PropertyType, misfit, shown_text
from khive_desktop.model.readings import as_address, as_boolean, as_date
from khive_desktop.model.value_text import list_text, typed_list

TYPE_ICONS: dict[PropertyType, str] = {
    "text": "text-short",
    "number": "pound",
    "date": "calendar-blank-outline",
    "boolean": "checkbox-marked-outline",
    "choice": "chevron-down-circle-outline",
    "list": "format-list-bulleted",
    "address": "link-variant",
}
MISFIT_ICON = "alert-outline"

# A line editor would cut a much longer text.
_LONGEST_LINE = 200


def open_address(value: Any) -> None:
    """Does nothing unless it is a web or mail address, or a DOI."""
    if address := as_address(value):
        QDesktopServices.openUrl(QUrl(address))


class LineEditor(QLineEdit):
    """For text and numbers. `chosen` says that a value was picked, which ends the edit. Alt+Down works the button."""

    chosen = Signal()
    hint = ""

    def __init__(self, prop: Property, parent: QWidget | None = None) -> None:
        super().__init__(parent, placeholderText=self.hint, maxLength=2**31 - 1)
        self.prop = prop
        self.button: QAction | None = None
        self.setAccessibleName(prop.name)
        self.equip()
        self.flag = self._add_action(theme.icon(MISFIT_ICON, theme.current().caution), "Does not fit")
        self.flag.setVisible(False)
        self.textChanged.connect(self._judge)

    def equip(self) -> None:
        """Adds what helps with this type."""

    def add_button(self, name: str, icon: str, act: Callable[[], object]) -> None:
        self.button = self._add_action(theme.icon(icon), name)
        self.button.triggered.connect(act)

    def _add_action(self, icon: QIcon, name: str) -> QAction:
        """PySide would take an action that Qt has made for deleted, once a view owns the editor."""
        action = QAction(icon, name, self)
        self.addAction(action, self.ActionPosition.TrailingPosition)
        return action

    def choose(self, text: str) -> None:
        self.setText(text)
        self.chosen.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.button and event.key() == Qt.Key.Key_Down and event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self.button.trigger()
        else:
            super().keyPressEvent(event)

    def _judge(self, text: str) -> None:
        reason = misfit(text, self.prop.type, self.prop.notation)
        self.flag.setToolTip(reason)
        self.flag.setVisible(bool(reason))
        self.setAccessibleDescription(reason)


class DateEditor(LineEditor):
    hint = "2018-03-04"

    def equip(self) -> None:
        self.add_button("Choose a day", TYPE_ICONS["date"], self._offer_calendar)

    def _offer_calendar(self) -> None:
        menu = popup_menu(self)
        calendar = QCalendarWidget(menu)
        calendar.setAccessibleName("Calendar")
        calendar.setVerticalHeaderFormat(QCalendarWidget.VerticalHeaderFormat.NoVerticalHeader)
        calendar.setHorizontalHeaderFormat(QCalendarWidget.HorizontalHeaderFormat.SingleLetterDayNames)
        for name, icon in (("prevmonth", "chevron-left"), ("nextmonth", "chevron-right")):
            if arrow := calendar.findChild(QToolButton, f"qt_calendar_{name}"):
                arrow.setIcon(theme.icon(icon))
        for day in (Qt.DayOfWeek.Saturday, Qt.DayOfWeek.Sunday):
            calendar.setWeekdayTextFormat(day, calendar.weekdayTextFormat(Qt.DayOfWeek.Monday))
        if date := as_date(self.text(), self.prop.notation):
            calendar.setSelectedDate(QDate(date.year, date.month or 1, date.day or 1))

        def take(day: QDate) -> None:
            menu.close()
            self.choose(day.toString(Qt.DateFormat.ISODate))

        calendar.clicked.connect(take)
        calendar.activated.connect(take)
        holder = QWidgetAction(menu)
        holder.setDefaultWidget(calendar)
        menu.addAction(holder)
        menu.popup(self.mapToGlobal(self.rect().bottomLeft()))
        calendar.setFocus()


class BooleanEditor(LineEditor):
    hint = "yes or no"

    def equip(self) -> None:
        self.add_button("Switch between yes and no", "swap-horizontal", self._switch)

    def _switch(self) -> None:
        self.choose("no" if as_boolean(self.text()) else "yes")


class ChoiceEditor(LineEditor):
    """Offers the values in use, and takes a new one too."""

    def equip(self) -> None:
        self.offers = QCompleter(QStringListModel(list(self.prop.choices), self), self)
        self.offers.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.offers.setFilterMode(Qt.MatchFlag.MatchContains)
        self.offers.setWidget(self)
        self.offers.activated.connect(self.take)
        if popup := self.offers.popup():
            popup.setProperty("role", "boxed")
            popup.setAccessibleName("Values in use")
        self.textEdited.connect(self.offer_for)
        if self.prop.choices:
            self.add_button("Show the values in use", "chevron-down", lambda: self.offer(""))

    def offer_for(self, typed: str) -> None:
        self.offer(typed.strip())

    def offer(self, part: str) -> None:
        self.offers.setCompletionPrefix(part)
        self.offers.complete()

    def take(self, choice: str) -> None:
        self.choose(choice)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter is the list's while one of its rows is current."""
        popup = self.offers.popup()
        if popup and popup.isVisible() and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if not popup.currentIndex().isValid():
                popup.hide()
                self.chosen.emit()
            event.ignore()
        else:
            super().keyPressEvent(event)


class ListEditor(ChoiceEditor):
    """Completes the item after the last comma."""

    hint = "With commas between"

    def offer_for(self, typed: str) -> None:
        self.offer(typed.rpartition(self._separator)[2].strip())

    @property
    def _separator(self) -> str:
        return next((each for each in ";|" if each in self.text()), ",")

    def take(self, choice: str) -> None:
        separator = self._separator
        kept = self.text().rpartition(separator)[0] if self.offers.completionPrefix() else self.text()
        if separator == ",":
            self.setText(list_text(dict.fromkeys([*typed_list(kept), choice])))
        else:
            self.setText(f"{kept.rstrip(separator + ' ')}{separator} {choice}")


class AddressEditor(LineEditor):
    hint = "https://"

    def equip(self) -> None:
        self.add_button("Open", "open-in-new", lambda: open_address(self.text()))


class LongTextEditor(QPlainTextEdit):
    """For a text that is long or has several lines. Enter finishes, and Shift+Enter starts a new line."""

    chosen = Signal()

    def __init__(self, prop: Property, parent: QWidget | None = None) -> None:
        super().__init__(parent, tabChangesFocus=True)
        self.setAccessibleName(prop.name)
        self._given = ""

    def setText(self, text: str) -> None:
        self._given = text
        self.setPlainText(text)
        self.document().setModified(False)

    def text(self) -> str:
        """Qt changes line ends, so an untouched text is given back as it came."""
        if not self.document().isModified():
            return self._given
        return self.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        is_enter = event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)
        if is_enter and not event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.chosen.emit()
        else:
            super().keyPressEvent(event)


ValueEditor = LineEditor | LongTextEditor

_EDITORS: dict[PropertyType, type[LineEditor]] = {
    "date": DateEditor,
    "boolean": BooleanEditor,
    "choice": ChoiceEditor,
    "list": ListEditor,
    "address": AddressEditor,
}


def line_editor_for(prop: Property, parent: QWidget | None = None) -> LineEditor:
    return _EDITORS.get(prop.type, LineEditor)(prop, parent)


def editor_for(prop: Property, value: Any, parent: QWidget | None = None) -> ValueEditor:
    """It shows the value, all selected. `value_to_store` makes the new value of its `text()`."""
    text = shown_text(value, prop.type)
    is_long = "\n" in text or (len(text) > _LONGEST_LINE and prop.type == "text")
    editor = LongTextEditor(prop, parent) if is_long else line_editor_for(prop, parent)
    editor.setText(text)
    editor.selectAll()
    return editor
