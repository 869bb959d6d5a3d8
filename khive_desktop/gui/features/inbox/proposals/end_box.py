"""The choice of an edge's end: a record that the proposal names or adds, or any entity that a search finds."""

from collections.abc import Mapping
from itertools import islice

from PySide6.QtCore import Signal

from khive_desktop.gui.features.inbox.proposals.dialogs import SwapDialog
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Entity, shortened

_SEARCH = ""
_MOST_LISTED = 100


class EndBox(ChoiceBox):
    """`names` are by id or ref, as `reference` is. `found` gives a searched entity, just before `changed` fires."""

    found = Signal(object)
    changed = Signal()

    def __init__(self, session: Session, names: Mapping[str, str], reference: str) -> None:
        super().__init__(self._choose)
        self.setSizeAdjustPolicy(ChoiceBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._session = session
        self._names = {reference: names.get(reference, "Not in the store")} | dict(islice(names.items(), _MOST_LISTED))
        self.reference = reference
        self._show()

    def _show(self) -> None:
        titles = {reference: shortened(name, 60) for reference, name in self._names.items()}
        self.offer(titles | {_SEARCH: "Another entity…"}, self.reference)
        self.setCurrentIndex(self.findData(self.reference))

    def _choose(self, reference: str) -> None:
        if reference == _SEARCH:
            SwapDialog(self, self._session, self._names[self.reference], self._take, is_new=False).open()
        else:
            self.reference = reference
            self.changed.emit()
        self._show()

    def _take(self, entity: Entity) -> None:
        self._names[entity.id] = entity.name
        self.found.emit(entity)
        self._choose(entity.id)
