"""The bottom line: what the store holds, what is being done to it, and what was done last."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QProgressBar, QWidget

from khive_desktop.gui.api import editing
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    ElidedLabel,
    announce,
    button,
    configured,
    holder,
    label,
    row,
    sentence,
    set_role,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import counted
from khive_desktop.model.steps import Origin


class StatusBar(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setProperty("role", "bottom")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self._session = session
        self._offered = ""
        self._is_remark = False
        self.counts = label(role="muted")
        self.stage = label()
        self.message = ElidedLabel()
        self.message.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.take_back = button("Undo", self._take_back, "link")
        self._bar = configured(QProgressBar(), textVisible=False, maximumWidth=120)
        self.cancel = button("Cancel", self._cancel, "link")
        self._progress = holder(row(self.stage, self._bar, self.cancel))
        safety = label("Encrypted", "muted") if session.path else label("Sample: changes are not kept", "caution")
        self._line = row(self.counts, safety, self._progress, self.message, self.take_back, gap=GAP_L)
        self.setLayout(self._line)
        if session.is_read_only:
            self.add(configured(label("Read-only", "caution"), toolTip="Lock the store to open it for writing."))
        self._line.setStretchFactor(self.message, 1)
        self._line.setContentsMargins(GAP_M + GAP_S, 2, GAP_M, 2)
        self.setFixedHeight(self.take_back.sizeHint().height() + GAP_M)
        session.changed.connect(self._changed)
        session.progressed.connect(self._show_progress)
        session.spoke.connect(self._spoken)
        session.view.switched.connect(self._drop_remark)
        session.view.selection_changed.connect(self._drop_remark)
        self._count()
        self._show_progress()
        self._show("")

    def add(self, widget: QWidget) -> None:
        self._line.insertWidget(self._line.indexOf(self._progress), widget)

    def _show(self, text: str, role: str = "", offer: str = "") -> None:
        self._offered = offer
        self._is_remark = False
        self.take_back.setText(offer.capitalize())
        self.take_back.setVisible(bool(offer))
        set_role(self.message, role)
        self.message.set_whole(text)
        if role != "muted":
            announce(self, text)

    def _count(self) -> None:
        graph = self._session.graph
        notes = int(graph.nodes.is_note.sum())
        counts = {"entity": len(graph.nodes) - notes, "edge": len(graph.edges) + len(graph.tie_edge), "note": notes}
        counts["page"] = len(graph.texts)
        told = (counted(count, noun) for noun, count in counts.items() if count or noun in ("entity", "edge"))
        self.counts.setText(", ".join(told))

    def _changed(self) -> None:
        self._count()
        step = self._session.steps[-1]
        if step.origin == Origin.OWNER:
            self._show(step.name, offer={"undo": "redo", "erasure": ""}.get(step.kind, "undo"))
            if step.kind == "reversal":
                self.take_back.setText("Bring it back")
        else:
            self._show(f"{step.actor.partition(':')[2]}: {step.name}", "muted")

    def _spoken(self) -> None:
        session = self._session
        if session.message_is_refusal:
            self._show(sentence(session.message), "error")
        else:
            self._show(session.message[:1].upper() + session.message[1:])
            self._is_remark = True

    def _drop_remark(self) -> None:
        """It was about what the user has now left."""
        if self._is_remark:
            self._show("")

    def _show_progress(self) -> None:
        job = self._session.long_job
        self._progress.setVisible(job is not None)
        if job:
            self.stage.setText(job.stage)
            self._bar.setValue(round(100 * job.fraction))

    def _take_back(self) -> None:
        replay = editing.redo if self._offered == "redo" else editing.undo
        self._session.background.spawn(replay(self._session))

    def _cancel(self) -> None:
        if job := self._session.long_job:
            job.cancel()
