"""Files dropped on a record are attached to it. Any other drop is left to the workbench, which imports."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QPoint
from PySide6.QtGui import QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.features.attachments.acts import Acts
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import first_line
from khive_desktop.model.records import shortened


class Drops(QObject):
    """`finders` give the record at a point of a widget, and `point_at` marks one on the map."""

    def __init__(
        self,
        window: QWidget,
        session: Session,
        acts: Acts,
        *,
        finders: Sequence[Callable[[QWidget, QPoint], int | None]],
        point_at: Callable[[int | None], object],
    ) -> None:
        super().__init__(window)
        self._window = window
        self._session = session
        self._acts = acts
        self._finders = finders
        self._mark = point_at
        self._target: int | None = None
        window.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QDragMoveEvent):
            self._point_at(self._node_under(event))
        elif event.type() == QEvent.Type.DragLeave:
            self._point_at(None)
        elif isinstance(event, QDropEvent):
            self._point_at(None)
            if (seq := self._node_under(event)) is not None:
                self._session.view.select([seq])
                self._acts.attach(seq, _paths(event))
                event.accept()
                return True
        return False

    def _node_under(self, event: QDropEvent) -> int | None:
        at = event.position().toPoint()
        under = self._window.childAt(at)
        if under is None or all(map(os.path.isdir, _paths(event))):
            return None
        found = (find(under, under.mapFrom(self._window, at)) for find in self._finders)
        seq = next(filter(None, found), None)
        return seq if seq is not None and self._session.graph.nodes.locate([seq])[0] >= 0 else None

    def _point_at(self, seq: int | None) -> None:
        """Says beforehand that the drop will attach, and to what."""
        if seq == self._target:
            return
        self._target = seq
        self._mark(seq)
        if seq is None:
            self._session.say("")
        else:
            nodes = self._session.graph.nodes
            name = shortened(first_line(nodes.label[nodes.locate([seq])[0]]))
            self._session.say(f"Drop to attach to “{name}”")


def _paths(event: QDropEvent) -> list[Path]:
    return [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()]
