"""Files dropped on a record are attached to it. Any other drop is left to the workbench, which imports."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QTextEdit

from khive_desktop.gui.features.attachments.acts import Acts
from khive_desktop.gui.state.words import first_line
from khive_desktop.model.records import shortened

if TYPE_CHECKING:
    from khive_desktop.gui.shell.workbench import Workbench


class Drops(QObject):
    def __init__(self, bench: Workbench, acts: Acts) -> None:
        super().__init__(bench)
        self._bench, self._acts = bench, acts
        self._target: int | None = None
        bench.installEventFilter(self)
        bench.inspector.page.showing.connect(self._pass_through_fields)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QDragMoveEvent):
            self._point_at(self._node_under(event))
        elif event.type() == QEvent.Type.DragLeave:
            self._point_at(None)
        elif isinstance(event, QDropEvent):
            self._point_at(None)
            if (seq := self._node_under(event)) is not None:
                self._bench.session.view.select([seq])
                self._acts.attach(seq, _paths(event))
                event.accept()
                return True
        return False

    def _pass_through_fields(self) -> None:
        """Or they would take a file that is dropped on them, as the text of its address."""
        for kind in (QPlainTextEdit, QTextEdit, QLineEdit):
            for field in self._bench.inspector.page.findChildren(kind):
                field.setAcceptDrops(False)

    def _node_under(self, event: QDropEvent) -> int | None:
        bench, at, seq = self._bench, event.position().toPoint(), None
        under, grid = bench.childAt(at), bench.table.grid
        if under is None or all(map(os.path.isdir, _paths(event))):
            return None
        spot = under.mapFrom(bench, at)
        if bench.inspector.isAncestorOf(under) and bench.inspector.record:
            seq = bench.inspector.record.seq
        elif under is bench.graph.mouse_target:
            seq = bench.graph.canvas.seq_at(complex(spot.x(), spot.y()))
        elif under is grid.viewport() and (line := grid.rowAt(spot.y())) >= 0:
            seq = int(bench.table.model.seqs[line])
        return seq if seq is not None and bench.session.graph.nodes.locate([seq])[0] >= 0 else None

    def _point_at(self, seq: int | None) -> None:
        """Says beforehand that the drop will attach, and to what."""
        if seq != self._target:
            self._target, nodes = seq, self._bench.session.graph.nodes
            self._bench.graph.canvas.hover(seq)
            name = "" if seq is None else shortened(first_line(nodes.label[nodes.locate([seq])[0]]))
            self._bench.session.say(name and f"Drop to attach to “{name}”")


def _paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
