"""The dialogs that edit one memory and prune many."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QPlainTextEdit, QSpinBox, QWidget

from khive_desktop.gui.features.agents.memories.reading import half_life
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import configured, label, row
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import list_text, typed_list
from khive_desktop.model import memories
from khive_desktop.model.memories import MEMORY_TYPES, TYPE_PROPERTY, counted_memories
from khive_desktop.model.records import Note, shortened, tags_of
from khive_desktop.model.scoring import strength
from khive_desktop.model.time import now_micros
from khive_desktop.model.values import Json
from khive_desktop.packs.memory.upkeep import PruneParams, prunable

_MOST_DAYS, _PREVIEWED, _FADED_PERCENT = 36_500, 200, 5
_FIGURE_SPACE = "\u2007"


def _percent(fraction: float) -> QSpinBox:
    return configured(QSpinBox(), maximum=100, suffix="%", value=round(100 * fraction))


class EditDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, memory: Note) -> None:
        super().__init__(parent, "Edit the memory", "Save", 520)
        self._session, self._memory = session, memory
        self.content = configured(QPlainTextEdit(memory.content), tabChangesFocus=True, maximumHeight=160)
        self.type, self.tags = QComboBox(), QLineEdit(list_text(tags_of(memory)))
        self.type.addItems([each.capitalize() for each in MEMORY_TYPES])
        self.type.setCurrentIndex(MEMORY_TYPES.index(memories.type_of(memory)))
        self.salience, days = _percent(memories.salience_of(memory)), half_life(memories.decay_of(memory))
        self.days = configured(QSpinBox(), maximum=_MOST_DAYS, suffix=" days", specialValueText="Never fades")
        self.days.setValue(round(min(max(days, 1), _MOST_DAYS)) if days else 0)
        self.body.addLayout(self.field("Memory", self.content, "content"))
        values = (("Type", self.type), ("Strength at first", self.salience), ("Halves every", self.days))
        self.body.addLayout(row(*(self.field(*each) for each in values)))
        self.body.addLayout(self.field("Tags", self.tags, "tags"))
        self._at_first = self._fields_now()
        self.content.setFocus()

    def _fields_now(self) -> Json:
        return {
            "content": self.content.toPlainText(),
            "properties": {TYPE_PROPERTY: MEMORY_TYPES[self.type.currentIndex()]},
            "salience": self.salience.value() / 100,
            # The same formula leads back.
            "decay_factor": half_life(self.days.value()),
            "tags": typed_list(self.tags.text()),
        }

    async def submit(self) -> bool:
        # The boxes round, so a value that was not touched is left as it is.
        if patch := {name: value for name, value in self._fields_now().items() if value != self._at_first[name]}:
            await self._session.do("update", id=self._memory.id, namespace=self._memory.namespace, **patch)
        return True


class PruneDialog(Dialog):
    """`counts` are of the memories in each namespace."""

    def __init__(self, parent: QWidget, session: Session, counts: Mapping[str, int], chosen: str | None) -> None:
        super().__init__(parent, "Prune faded memories", "Prune", 560)
        self._session, self.namespace, self.least = session, QComboBox(), _percent(_FADED_PERCENT / 100)
        for namespace, count in counts.items():
            self.namespace.addItem(f"{shortened(namespace, 32)} ({counted_memories(count)})", namespace)
        self.namespace.setCurrentIndex(max(0, self.namespace.findData(chosen)))
        self.verdict = label(role="muted", wrap=True)
        self.preview = configured(QListWidget(), role="boxed", accessibleName="What would go", uniformItemSizes=True)
        self.preview.setFixedHeight(200)
        self.body.addLayout(row(self.field("Namespace", self.namespace), self.field("Weaker now than", self.least)))
        self.body.addWidget(self.preview)
        self.body.addWidget(self.verdict)
        self.namespace.currentIndexChanged.connect(self._look)
        self.least.valueChanged.connect(self._look)
        self._look()
        self.least.setFocus()

    def _look(self) -> None:
        self.submit_button.setEnabled(False)
        self.background.again("preview", self._show_preview)

    def _choice(self) -> tuple[str, float]:
        return self.namespace.currentData(), self.least.value() / 100

    async def _show_preview(self) -> None:
        (namespace, least), now = self._choice(), now_micros()
        find = partial(prunable, namespace=namespace, params=PruneParams(min_effective_salience=least), now=now)
        doomed = await self._session.registry.runtime_of("memory").store.read(find)
        if (namespace, least) != self._choice():
            return
        self.preview.clear()
        self.preview.addItems(
            [
                f"{strength(each, now):.0%}".rjust(4, _FIGURE_SPACE) + f"   {shortened(each.content, 70)}"
                for each in doomed[:_PREVIEWED]
            ]
        )
        listed = f" The oldest {_PREVIEWED} are listed." * (len(doomed) > _PREVIEWED)
        going = f"{counted_memories(len(doomed))} would go to the trash.{listed} Undo brings them back."
        self.verdict.setText(going if doomed else "No memory here is that weak, or has expired. Try a higher limit.")
        self.submit_button.setEnabled(bool(doomed))

    async def submit(self) -> bool:
        namespace, least = self._choice()
        await self._session.do("memory.prune", namespace=namespace, min_effective_salience=least)
        return True
