"""Where a link that was clicked in the open page, or among its backlinks, leads."""

from PySide6.QtCore import QObject, Signal

from khive_desktop.gui.api import open_links
from khive_desktop.gui.api.page_rendering import Destination
from khive_desktop.gui.features.pages.open_page import OpenPage
from khive_desktop.gui.features.pages.passage import Passage
from khive_desktop.gui.state.session import Session
from khive_desktop.model.pages import is_placeholder
from khive_desktop.model.records import Entity


class LinkFollower(QObject):
    """Each link that is followed ends in one of its signals."""

    #: The `Passage` to turn to.
    asked_for = Signal(object)
    #: An anchor in a new page, to which no `Passage` leads yet.
    anchor_chosen = Signal(object)
    #: A seq to show on the map.
    chosen = Signal(object)
    pdf_chosen = Signal(object)
    #: The name of a file that a link wants.
    unwritten = Signal(str)
    #: The seq of a placeholder whose name several entities have.
    doubted = Signal(object)

    def __init__(self, session: Session, open_page: OpenPage, parent: QObject) -> None:
        super().__init__(parent)
        self._session = session
        self._open = open_page

    def follow(self, destination: Destination) -> None:
        entity = destination.entity
        if destination.pdf:
            self.pdf_chosen.emit(destination.pdf)
        elif entity is None and self._open.entity is None:
            self.anchor_chosen.emit(destination.anchor)
        elif entity is None:
            self.asked_for.emit(Passage(self._open.seq, self._open.page.note_id, anchor=destination.anchor))
        elif self._session.graph.has_page(entity.seq):
            self.asked_for.emit(Passage(entity.seq, anchor=destination.anchor or None))
        elif is_placeholder(entity):
            self._session.background.spawn(self._follow_unresolved(entity))
        else:
            self.chosen.emit(entity.seq)

    async def _follow_unresolved(self, placeholder: Entity) -> None:
        """In a folder that may not be edited, it leads to the map."""
        if await open_links.is_asked_about(self._session, placeholder):
            self.doubted.emit(placeholder.seq)
        elif not self._open.page.file:
            self.asked_for.emit(Passage(placeholder.seq))
        elif not self._open.is_fixed and not placeholder.name.startswith("@"):
            self.unwritten.emit(placeholder.name)
        else:
            self.chosen.emit(placeholder.seq)
