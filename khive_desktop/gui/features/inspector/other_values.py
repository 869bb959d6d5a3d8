"""The values that lost in a merge, each of which can be put in use or dropped."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QWidget

from khive_desktop.gui.features.inspector.properties import Save
from khive_desktop.gui.kit.fields import showing_refusal
from khive_desktop.gui.kit.sections import Section
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import (
    ElidedLabel,
    column,
    empty_out,
    holder,
    icon_button,
    label,
    refusal_label,
    row,
    show_text,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import value_text
from khive_desktop.model.other_values import (
    DESCRIPTION,
    NAME,
    OTHER_VALUES,
    OWN_KIND,
    SUBTYPE,
    other_values,
    with_other_values,
)
from khive_desktop.model.values import Json

_MOST_SHOWN = 30
_KEY_WIDTH = 108


class OtherValues(Section):
    def __init__(self, session: Session) -> None:
        self._rows = column(gap=0)
        self._refusal = refusal_label()
        super().__init__("Other values", holder(self._rows), self._refusal)
        self.heading.setToolTip("What the records that were merged into this one said otherwise")
        self._session = session
        self._properties: Json = {}
        self._save: Save | None = None
        self.hide()

    def show_values(self, properties: Json, save: Save) -> None:
        is_same = value_text(other_values(properties)) == value_text(other_values(self._properties))
        self._properties = properties
        self._save = save
        listed = [(key, value) for key, values in other_values(properties).items() for value in values]
        self.setVisible(bool(listed))
        show_text(self._refusal, "")
        if is_same:
            return
        empty_out(self._rows)
        for key, value in listed[:_MOST_SHOWN]:
            self._rows.addWidget(self._row(key, value))
        if len(listed) > _MOST_SHOWN:
            self._rows.addWidget(holder(row(GAP_S + 2, label(f"and {len(listed) - _MOST_SHOWN:,} more", "muted"))))

    def _row(self, key: str, value: Any) -> QWidget:
        field = ElidedLabel("muted")
        field.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        field.setFixedWidth(_KEY_WIDTH)
        field.set_whole(key.strip("()"))
        shown = ElidedLabel()
        shown.set_whole(value_text(value))
        line = row(GAP_S + 2, field, GAP_S, shown, gap=0)
        line.setStretchFactor(shown, 1)
        if key not in (NAME, SUBTYPE, OWN_KIND, DESCRIPTION):
            line.addWidget(icon_button(f"Use this {key}", "swap-vertical", partial(self._use, key, value)))
        line.addWidget(icon_button(f"Drop this {key.strip('()')}", "close", partial(self._drop, key, value)))
        return holder(line)

    def _use(self, key: str, value: Any) -> None:
        swapped = with_other_values(self._properties | {key: value}, {key: [self._properties.get(key)]})
        self._write({key: value}, other_values(swapped))

    def _drop(self, key: str, value: Any) -> None:
        others = other_values(self._properties)
        others[key] = [each for each in others.get(key, ()) if each != value]
        self._write({}, {name: values for name, values in others.items() if values})

    def _write(self, changed: Json, others: Json) -> None:
        assert self._save is not None
        saving = self._save(changed | {OTHER_VALUES: others}, []) if others else self._save(changed, [OTHER_VALUES])
        self._session.background.spawn(showing_refusal(self._refusal, saving))
