"""What the inspector says while nothing is selected."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from khive_desktop.gui.kit.theme import GAP_L
from khive_desktop.gui.kit.widgets import STRETCH, column, empty_out, holder, label

# By the name of the place, with the most useful first.
_TIPS = {
    "Map": (
        ("Look", "Click a node or an edge to see it here. Double-click a node to bring in its neighbours."),
        ("Add", "Double-click empty space, or press N."),
        ("Link", "Point at a node, and drag its handle to another node."),
        ("Merge", "Shift-click the duplicates, then press M."),
    ),
    "Library": (
        ("Browse", "Click a row to see it here. The arrow keys go from row to row."),
        ("Change many", "Shift-click or Ctrl-click several rows to tag, merge or delete them."),
        ("Narrow", "Add a filter above the list. Click a column's heading to sort by it."),
    ),
    "Pages": (
        ("Read", "Open a page, or click a link in one, to see here what it is joined to."),
        ("Write", "Ctrl+N starts a page. Type [[ to link to a page or cite a paper."),
    ),
    "Inbox": (("Decide", "Pick something from the list. A record that it is about is shown here, and can be mended."),),
}
_ANYWHERE = (
    ("Find", "Ctrl+K searches, and runs any command."),
    ("Keys", "F6 goes from pane to pane, and Alt+Left goes back. F1 lists the rest."),
)
_TIPS_FOR_A_HALF = 2


class Advice(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._places: Sequence[str] = ()
        self._tips = column(gap=GAP_L)
        self.setLayout(column(label("Nothing is selected", "subtitle"), self._tips, STRETCH, gap=GAP_L, margin=GAP_L))

    def show_for(self, places: Sequence[str]) -> None:
        """`places` are the names of those in sight."""
        if places == self._places:
            return
        self._places = places
        most = _TIPS_FOR_A_HALF if len(places) > 1 else None
        tips = [tip for place in places for tip in _TIPS.get(place, ())[:most]]
        empty_out(self._tips)
        for title, text in (*tips, *_ANYWHERE):
            self._tips.addWidget(holder(column(label(title, "heading"), label(text, wrap=True), gap=2)))
