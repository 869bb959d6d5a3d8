"""The dialogs that edit one memory and prune many."""

from collections.abc import Mapping
from typing import NamedTuple

from PySide6.QtWidgets import QComboBox, QLineEdit, QListWidget, QPlainTextEdit, QSpinBox, QWidget

from khive_desktop.gui.api import memories as api
from khive_desktop.gui.api.memories import Correction
from khive_desktop.gui.features.agents.memories.wording import half_life
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.widgets import configured, label, row
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import list_text, typed_list
from khive_desktop.model import memories
from khive_desktop.model.memories import MEMORY_TYPES, TYPE_PROPERTY, counted_memories
from khive_desktop.model.records import Note, shortened, tags_of
from khive_desktop.model.scoring import strength
from khive_desktop.model.time import now_micros

_MOST_DAYS = 36_500
_PREVIEWED = 200
_FADED_PERCENT = 5
_FIGURE_SPACE = "\u2007"


def _percent(fraction: float) -> QSpinBox:
    return configured(QSpinBox(), maximum=100, suffix="%", value=round(100 * fraction))


class _Values(NamedTuple):
    """What the fields of the dialog hold."""

    content: str
    memory_type: str
    percent: int
    days: int
    tags: list[str]


class EditDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, memory: Note) -> None:
        super().__init__(parent, "Edit the memory", "Save", 520)
        self._session = session
        self._memory = memory
        self.content = configured(QPlainTextEdit(memory.content), tabChangesFocus=True, maximumHeight=160)
        self.type = QComboBox()
        self.tags = QLineEdit(list_text(tags_of(memory)))
        self.type.addItems([each.capitalize() for each in MEMORY_TYPES])
        self.type.setCurrentIndex(MEMORY_TYPES.index(memories.type_of(memory)))
        self.salience = _percent(memories.salience_of(memory))
        days = half_life(memories.decay_of(memory))
        self.days = configured(QSpinBox(), maximum=_MOST_DAYS, suffix=" days", specialValueText="Never fades")
        self.days.setValue(round(min(max(days, 1), _MOST_DAYS)) if days else 0)
        self.body.addLayout(self.field("Memory", self.content, "content"))
        self.body.addLayout(
            row(
                self.field("Type", self.type),
                self.field("Strength at first", self.salience),
                self.field("Halves every", self.days),
            )
        )
        self.body.addLayout(self.field("Tags", self.tags, "tags"))
        self._at_first = self._values()
        self.content.setFocus()

    def _values(self) -> _Values:
        return _Values(
            content=self.content.toPlainText(),
            memory_type=MEMORY_TYPES[self.type.currentIndex()],
            percent=self.salience.value(),
            days=self.days.value(),
            tags=typed_list(self.tags.text()),
        )

    async def submit(self) -> bool:
        # The boxes round, so a value that was not touched is left as it is.
        before = self._at_first
        now = self._values()
        correction = Correction()
        if now.content != before.content:
            correction["content"] = now.content
        if now.memory_type != before.memory_type:
            correction["properties"] = {TYPE_PROPERTY: now.memory_type}
        if now.percent != before.percent:
            correction["salience"] = now.percent / 100
        if now.days != before.days:
            # The same formula leads back.
            correction["decay_factor"] = half_life(now.days)
        if now.tags != before.tags:
            correction["tags"] = now.tags
        if correction:
            await api.correct(self._session, self._memory, correction)
        return True


class PruneDialog(Dialog):
    """`counts` are of the memories in each namespace."""

    def __init__(self, parent: QWidget, session: Session, counts: Mapping[str, int], chosen: str | None) -> None:
        super().__init__(parent, "Prune faded memories", "Prune", 560)
        self._session = session
        self.namespace = QComboBox()
        self.least = _percent(_FADED_PERCENT / 100)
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
        namespace, least = self._choice()
        now = now_micros()
        doomed = await api.prunable(self._session, namespace, weaker_than=least, now=now)
        if (namespace, least) != self._choice():
            return
        self.preview.clear()
        self.preview.addItems(
            [
                f"{strength(each, now):.0%}".rjust(4, _FIGURE_SPACE) + f"   {shortened(each.content, 70)}"
                for each in doomed[:_PREVIEWED]
            ]
        )
        listed = f" The oldest {_PREVIEWED} are listed." if len(doomed) > _PREVIEWED else ""
        going = f"{counted_memories(len(doomed))} would go to the trash.{listed} Undo brings them back."
        self.verdict.setText(going if doomed else "No memory here is that weak, or has expired. Try a higher limit.")
        self.submit_button.setEnabled(bool(doomed))

    async def submit(self) -> bool:
        namespace, least = self._choice()
        await api.prune(self._session, namespace, weaker_than=least)
        return True
