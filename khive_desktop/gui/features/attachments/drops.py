"""Files dropped on a record are attached to it. Any other drop is left to the workbench, which imports."""

import os
from pathlib import Path

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QDragMoveEvent, QDropEvent

from khive_desktop.gui.features.attachments.acts import Acts
from khive_desktop.gui.shell.feature import Shell
from khive_desktop.gui.state.words import first_line
from khive_desktop.model.records import shortened


class Drops(QObject):
    def __init__(self, shell: Shell, acts: Acts) -> None:
        super().__init__(shell.parent)
        self._shell = shell
        self._acts = acts
        self._target: int | None = None
        shell.parent.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QDragMoveEvent):
            self._point_at(self._node_under(event))
        elif event.type() == QEvent.Type.DragLeave:
            self._point_at(None)
        elif isinstance(event, QDropEvent):
            self._point_at(None)
            if (seq := self._node_under(event)) is not None:
                self._shell.session.view.select([seq])
                self._acts.attach(seq, _paths(event))
                event.accept()
                return True
        return False

    def _node_under(self, event: QDropEvent) -> int | None:
        shell = self._shell
        at = event.position().toPoint()
        under = shell.parent.childAt(at)
        if under is None or all(map(os.path.isdir, _paths(event))):
            return None
        found = (find(under, under.mapFrom(shell.parent, at)) for find in shell.offers.record_finders)
        seq = next(filter(None, found), None)
        return seq if seq is not None and shell.session.graph.nodes.locate([seq])[0] >= 0 else None

    def _point_at(self, seq: int | None) -> None:
        """Says beforehand that the drop will attach, and to what."""
        if seq != self._target:
            self._target, nodes = seq, self._shell.session.graph.nodes
            self._shell.requests.point_at.emit(seq)
            name = "" if seq is None else shortened(first_line(nodes.label[nodes.locate([seq])[0]]))
            self._shell.session.say(name and f"Drop to attach to “{name}”")


def _paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
