"""An empty editor for each property that a record's own kind or relation usually has, and that it lacks."""

from collections.abc import Awaitable, Sequence

from PySide6.QtWidgets import QSizePolicy, QWidget

from khive_desktop.gui.api import properties
from khive_desktop.gui.features.inspector.properties import Save
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.sections import INDENT, Section
from khive_desktop.gui.kit.value_editors import LineEditor, line_editor_for
from khive_desktop.gui.kit.widgets import ElidedLabel, bind_key, column, holder, refusal_label, row, sentence, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.property_types import Property, value_to_store

_MOST_SHOWN = 20
_NAME_WIDTH = 104


class _Blank(QWidget):
    """It saves when it loses the keyboard, and keeps what was typed if that is refused."""

    def __init__(self, session: Session, name: str) -> None:
        super().__init__()
        self._session = session
        self._owner = -1
        self._save: Save | None = None
        title = ElidedLabel("muted")
        title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        title.setFixedWidth(_NAME_WIDTH)
        title.set_whole(name)
        self.editor = self._editor_for(Property(name))
        self._refusal = refusal_label()
        self._line = row(INDENT, title, self.editor, gap=0)
        self.setLayout(column(self._line, self._refusal, gap=0))

    def offer(self, owner: int, save: Save) -> None:
        if owner != self._owner:
            self.commit()
            self._empty()
        self._owner, self._save = owner, save

    def suit(self, prop: Property) -> None:
        """Typing that has begun goes on in the editor that it began in."""
        earlier = self.editor
        if earlier.text():
            earlier.prop = prop
        elif earlier.prop != prop:
            self.editor = self._editor_for(prop)
            self._line.replaceWidget(earlier, self.editor)
            QWidget.setTabOrder(earlier, self.editor)
            if earlier.hasFocus():
                self.editor.setFocus()
            earlier.hide()
            earlier.deleteLater()

    def commit(self) -> None:
        prop, typed = self.editor.prop, self.editor.text().strip()
        if typed and self._save:
            self._empty()
            saving = self._save({prop.name: value_to_store(typed, prop.known_type)}, [])
            self._session.background.spawn(self._await(saving, self._owner, typed))

    async def _await(self, saving: Awaitable[object], owner: int, typed: str) -> None:
        try:
            await saving
        except KhiveError as error:
            if owner != self._owner:
                raise
            if not self.editor.text():
                self.editor.insert(typed)
            show_text(self._refusal, sentence(error.reason))

    def _empty(self) -> None:
        self.editor.setText("")
        show_text(self._refusal, "")

    def _editor_for(self, prop: Property) -> LineEditor:
        editor = line_editor_for(prop)
        editor.setProperty("role", "flat")
        editor.setPlaceholderText("Add")
        editor.editingFinished.connect(self.commit)
        editor.chosen.connect(self.commit)
        bind_key(editor, "Esc", self._empty)
        return editor


class UsualProperties(Section):
    def __init__(self, session: Session) -> None:
        self._column = column(gap=0)
        super().__init__("Not filled in", holder(self._column))
        self._session = session
        self._rows: dict[str, _Blank] = {}
        self._typed_for: object = None
        self.hide()

    @property
    def fields(self) -> Fields:
        return {f"Property {name}": blank.editor for name, blank in self._rows.items()}

    def commit(self) -> None:
        for blank in self._rows.values():
            blank.commit()

    def show_missing(self, owner: int, names: Sequence[str], save: Save) -> None:
        """The fields that stay keep the keyboard, so that Tab leads from one to the next while each is saved."""
        names = names[:_MOST_SHOWN]
        for gone in self._rows.keys() - set(names):
            blank = self._rows.pop(gone)
            blank.hide()
            blank.deleteLater()
        for place, name in enumerate(names):
            if name not in self._rows:
                self._rows[name] = _Blank(self._session, name)
            self._column.insertWidget(place, self._rows[name])
            self._rows[name].offer(owner, save)
        self.setVisible(bool(names))
        typed_for = (owner, names, self._session.standing.property_types)
        if names and typed_for != self._typed_for:
            self._session.background.again(self, self._learn_types)
        self._typed_for = typed_for

    async def _learn_types(self) -> None:
        for name, prop in (await properties.properties_named(self._session, self._rows)).items():
            if name in self._rows:
                self._rows[name].suit(prop)
