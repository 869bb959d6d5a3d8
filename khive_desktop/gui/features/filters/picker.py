"""The pop-up in which filters are chosen."""

import asyncio

from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QApplication, QFrame, QLineEdit, QSlider, QWidget

from khive_desktop.gui.features.filters.option_list import Option, OptionList
from khive_desktop.gui.features.filters.options import Options, options_of, sought_in
from khive_desktop.gui.features.filters.wording import WORDINGS, weight_words
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import announce, column, configured, holder, label, row
from khive_desktop.gui.state.filters import FACETS, KINDS, Facet
from khive_desktop.gui.state.session import Session

_WIDTH = 340
_HEIGHT = 480
_WEIGHT_STEPS = 20
# How many values of a facet are listed among the others', and how many when it is alone.
_FEW = 6
_MANY = 200
_STEPS: dict[int, int] = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1, Qt.Key.Key_PageDown: 10, Qt.Key.Key_PageUp: -10}
_ADVICE = "Click or Enter keeps only that. The minus or Shift+Enter leaves it out. Hold Ctrl for several."


class FilterPicker(QFrame):
    """It counts only while it is open, and on a thread, since a large graph may have as many tags as nodes."""

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Popup)
        self._view = session.view
        self._background = session.background
        self._facets: tuple[Facet, ...] = FACETS
        self._counted: dict[Facet, Options] = {}
        self.sought = QLineEdit(maxLength=200)
        self.sought.setAccessibleName("Find a filter")
        self.options = OptionList(session.ontology)
        self.weight = QSlider(Qt.Orientation.Horizontal)
        self.weight.setMaximum(_WEIGHT_STEPS)
        self.weight.setPageStep(2)
        self.weight.setTracking(False)
        self.weight.setAccessibleName("Least weight")
        self._least_weight = label(role="muted")
        self._least_weight.setMinimumWidth(self.fontMetrics().horizontalAdvance(weight_words(0.85)))
        self._weighing = holder(row(label("Edge weight"), self.weight, self._least_weight, margin=GAP_S))
        advice = configured(holder(column(label(_ADVICE, "muted", wrap=True), margin=GAP_S)), role="bottom")
        self.setLayout(column(self.sought, self.options, self._weighing, advice, gap=GAP_S, margin=GAP_M))
        self.setProperty("role", "popup")
        self.setAccessibleName("Filters")
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)

        self.sought.installEventFilter(self)
        self.sought.textChanged.connect(self._list)
        self.options.clicked_on.connect(self._choose_by_click)
        self.weight.sliderMoved.connect(self._show_weight)
        self.weight.valueChanged.connect(lambda step: self._view.set_filters(min_weight=step / _WEIGHT_STEPS))

    def open_under(self, anchor: QWidget, facet: Facet | None = None) -> None:
        """With the values of every facet, or of that one."""
        self._counted = {}
        self.sought.clear()
        self._list_only(facet)
        room = anchor.screen().availableGeometry()
        corner = anchor.mapToGlobal(anchor.rect().bottomLeft())
        height = min(_HEIGHT, room.height())
        left = min(corner.x(), room.right() - _WIDTH)
        top = min(corner.y() + GAP_S, room.bottom() - height)
        self.setGeometry(left, top, _WIDTH, height)
        self.show()
        self.sought.setFocus()
        self.recount()

    def open_at_weight(self, anchor: QWidget) -> None:
        self.open_under(anchor)
        self._weighing.show()
        self.weight.setFocus()

    def recount(self) -> None:
        if not self.isVisible():
            return
        least = self._view.filters.min_weight
        is_weighted = bool((self._view.graph.edges.weight < 1).any())
        self._weighing.setVisible(is_weighted or least > 0 or self.weight.hasFocus())
        with QSignalBlocker(self.weight):
            self.weight.setValue(round(least * _WEIGHT_STEPS))
        self._show_weight(self.weight.value())
        self._background.again(self, self._count)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """The keyboard stays in the line, and steers the list from there."""
        if not isinstance(event, QKeyEvent) or event.type() != QEvent.Type.KeyPress:
            return False
        if event.key() in _STEPS:
            self.options.step(_STEPS[event.key()])
            self._announce_current()
            return True
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._background.spawn(self._choose_once_counted(event.modifiers()))
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.close()
        else:
            super().keyPressEvent(event)

    async def _count(self) -> None:
        self._counted = await asyncio.to_thread(options_of, self._view.graph, self._view.filters)
        was_on = self.options.current
        scrolled = self.options.verticalScrollBar().value()
        self._list()
        if was_on in self.options.rows:
            self.options.setCurrentItem(self.options.rows[was_on])
            self.options.verticalScrollBar().setValue(scrolled)

    async def _choose_once_counted(self, modifiers: Qt.KeyboardModifier) -> None:
        """Quick fingers may be ahead of the list."""
        if not self._counted:
            await self._background.wait(self)
        self._choose(self.options.current, modifiers, hide=bool(modifiers & Qt.KeyboardModifier.ShiftModifier))

    def _choose_by_click(self, meaning: Option | Facet | None, is_on_minus: bool) -> None:
        modifiers = QApplication.keyboardModifiers()
        self._choose(meaning, modifiers, hide=is_on_minus or bool(modifiers & Qt.KeyboardModifier.ShiftModifier))

    def _choose(self, meaning: Option | Facet | None, modifiers: Qt.KeyboardModifier, *, hide: bool) -> None:
        if isinstance(meaning, Facet):
            self._list_only(meaning)
        elif meaning:
            self._toggle(meaning, modifiers, hide=hide)

    def _toggle(self, option: Option, modifiers: Qt.KeyboardModifier, *, hide: bool) -> None:
        if modifiers & Qt.KeyboardModifier.ControlModifier:
            self.sought.selectAll()
        else:
            self.close()
        self._view.set_filters(self._view.filters.toggled(option.facet, option.value, hide=hide))

    def _list_only(self, facet: Facet | None) -> None:
        self._facets = (facet,) if facet else FACETS
        what = WORDINGS[facet].noun if facet else "kind, tag, folder or relation"
        self.sought.setPlaceholderText(f"Type a {what}")
        self._list()

    def _list(self) -> None:
        options = self.options
        options.start_over()
        if not self._counted:
            options.add_heading("Counting…")
            return
        for facet in self._facets:
            self._list_facet(facet)
        if not options.rows:
            options.add_heading("Nothing within the other filters" if self._view.filters else "Nothing by that name")
            return
        options.setCurrentItem(options.rows[max(options.rows, key=self._closeness)])
        self._announce_current()

    def _list_facet(self, facet: Facet) -> None:
        filters = self._view.filters
        counted = self._counted[facet]
        is_alone = len(self._facets) == 1
        listed, rest = counted.narrowed(
            sought_in(facet, self.sought.text()),
            limit=_MANY if is_alone or facet is KINDS else _FEW,
            chosen=filters.kept(facet) | filters.hidden(facet),
        )
        if not listed:
            return
        self.options.add_heading(WORDINGS[facet].heading)
        for value in listed:
            self.options.add_option(Option(facet, value), counted.counts[value], filters)
        if rest and is_alone:
            self.options.add_heading(f"{rest:,} more: type to find them")
        elif rest:
            self.options.add_way_to_more(facet, rest)

    def _closeness(self, meaning: Option | Facet) -> int:
        """Greatest for the very words that were typed, and next for those that start so."""
        if not isinstance(meaning, Option):
            return 0
        words = self._counted[meaning.facet].searched[meaning.value]
        sought = sought_in(meaning.facet, self.sought.text())
        if words == sought:
            return 2
        return 1 if words.startswith(sought) else 0

    def _announce_current(self) -> None:
        if item := self.options.currentItem():
            announce(self.sought, f"{item.text(0)}, {item.text(1)}")

    def _show_weight(self, step: int) -> None:
        self._least_weight.setText(weight_words(step / _WEIGHT_STEPS))
