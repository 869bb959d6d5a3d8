"""An empty field for each property that a record's own kind or relation usually has, and that it lacks."""

from collections.abc import Awaitable, Sequence
from functools import partial

from PySide6.QtWidgets import QSizePolicy, QWidget

from khive_desktop.gui.features.inspector.properties import Save
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.fields import TextField
from khive_desktop.gui.kit.sections import INDENT, Section
from khive_desktop.gui.kit.widgets import ElidedLabel, column, holder, row
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import typed_value

_MOST_SHOWN = 20
_NAME_WIDTH = 104


class UsualProperties(Section):
    def __init__(self, session: Session) -> None:
        self._column = column(gap=0)
        super().__init__("Not filled in", holder(self._column))
        self._session = session
        self._rows: dict[str, tuple[QWidget, TextField]] = {}
        self.hide()

    @property
    def fields(self) -> Fields:
        return {f"Property {name}": field.edit for name, (_, field) in self._rows.items()}

    def commit(self) -> None:
        for _, field in self._rows.values():
            field.commit()

    def show_missing(self, owner: int, names: Sequence[str], save: Save) -> None:
        """The fields that stay keep the keyboard, so that Tab leads from one to the next while each is saved."""
        names = names[:_MOST_SHOWN]
        for gone in self._rows.keys() - set(names):
            line, _ = self._rows.pop(gone)
            line.hide()
            line.deleteLater()
        for place, name in enumerate(names):
            if name not in self._rows:
                self._rows[name] = self._row(name)
            line, field = self._rows[name]
            self._column.insertWidget(place, line)
            field.show_value(owner, "", partial(_fill_in, save, name))
        self.setVisible(bool(names))

    def _row(self, name: str) -> tuple[QWidget, TextField]:
        title = ElidedLabel("muted")
        title.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        title.setFixedWidth(_NAME_WIDTH)
        title.set_whole(name)
        field = TextField(self._session, name, "Add")
        return holder(row(INDENT, title, field, gap=0)), field


def _fill_in(save: Save, name: str, typed: str) -> Awaitable[object]:
    return save({name: typed_value(typed.strip())}, [])
