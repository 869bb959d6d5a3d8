from PySide6.QtWidgets import QWidget

from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.widgets import column, holder, row


def test_the_detail_goes_under_the_list_where_the_pane_is_narrow(qtbot):
    page = QWidget()
    listing = Listing("Words", lambda word: Row(word, ""), row(), page)
    pane = holder(column(listing))
    qtbot.addWidget(pane)
    listing.show_items(["one", "two"], str, "None")
    pane.resize(1000, 600)
    pane.show()
    side, detail = listing.widget(0), listing.widget(1)
    assert detail.x() > side.geometry().right()

    pane.resize(380, 600)
    assert detail.y() > side.geometry().bottom()
    assert detail.width() == side.width() == 380
    assert detail.height() > side.height()

    pane.resize(1000, 600)
    assert (side.width(), side.height()) == (330, 600)
