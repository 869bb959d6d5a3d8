"""What the graph tab shows while the store holds nothing."""

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.editing import Editing
from khive_desktop.gui.theme import GAP_M
from khive_desktop.gui.widgets import centred, choice_button, column, holder, label


def empty_store_page(editing: Editing) -> QWidget:
    ways = (
        ("Import files", "Tables of nodes and edges, or an archive", "import", editing.ask_to_import),
        ("Add an entity", "A person, a paper, an idea…", "plus-circle-outline", editing.create),
        ("Add the sample", "About 150 entities. Undo takes them out.", "graph-outline", editing.add_sample),
    )
    heading = (
        label("This store is empty", "title"),
        label("Fill it in one of these ways, or drop files here.", "muted"),
    )
    return centred(holder(column(*heading, GAP_M, *(choice_button(*way) for way in ways))), 400)
