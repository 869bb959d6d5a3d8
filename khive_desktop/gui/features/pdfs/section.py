"""The inspector's way into a record's PDF, to a highlight's place, or to the PDF that a reference names."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QPushButton, QWidget

from khive_desktop.gui.api import pdfs
from khive_desktop.gui.kit.sections import INDENT
from khive_desktop.gui.kit.theme import GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, as_tooltip, button, row
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import GraphRecord, Node


class PdfSection(QWidget):
    """`read` is given the record's seq, and `attach` its id. `changed` is called when `readable` has."""

    def __init__(
        self,
        session: Session,
        read: Callable[[int], object],
        attach: Callable[[str], object],
        changed: Callable[[], object],
    ) -> None:
        super().__init__()
        #: The seq of the record that is shown, if it leads to a PDF.
        self.readable: int | None = None
        self._session = session
        self._changed = changed
        self._act: Callable[[], object] = lambda: None
        self._read = read
        self._attach = attach
        self._seq: int | None = None
        self.button: QPushButton = button("Read the PDF", self._run, icon="file-pdf-box")
        self.setLayout(row(INDENT, self.button, STRETCH, gap=0))
        self.setContentsMargins(0, GAP_S, 0, GAP_S)
        self.hide()

    def show_for(self, record: GraphRecord) -> None:
        if record.seq != self._seq:
            self._seq = record.seq
            self.hide()
        if isinstance(record, Node):
            self._session.background.latest(self, self._load(record))
        else:
            self._session.background.cancel(self)

    async def _load(self, node: Node) -> None:
        files, highlight, named = await pdfs.offered(self._session, node)
        if files:
            self._act = partial(self._read, node.seq)
            self.button.setText("Show it in the PDF" if highlight else "Read the PDF")
            self.button.setToolTip(as_tooltip(files[0].role))
        elif named:
            self._act = partial(self._attach, node.id)
            self.button.setText("Attach its PDF")
            self.button.setToolTip(as_tooltip(str(named[0])))
        self.setVisible(bool(files or named))
        self.readable = node.seq if files else None
        self._changed()

    def _run(self) -> None:
        self._act()
