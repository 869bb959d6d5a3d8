"""The small bar over a selection, the card of the chosen highlight, and the context menu."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QFrame, QMenu, QToolButton, QWidget

from khive_desktop.gui.api.pdfs import Mark
from khive_desktop.gui.features.pdfs import inks
from khive_desktop.gui.features.pdfs.marking import Marking
from khive_desktop.gui.features.pdfs.opened import OpenPdf
from khive_desktop.gui.features.pdfs.pointer import Spot
from khive_desktop.gui.kit.fields import TextField
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, ElidedLabel, column, configured, icon_button, popup_menu, row
from khive_desktop.gui.state.session import Session
from khive_desktop.model.highlights import COLOURS, Style

STYLE_NAMES: dict[Style, str] = {
    "highlight": "Highlight",
    "underline": "Underline",
    "squiggle": "Squiggle",
    "strikeout": "Strike-out",
    "note": "Note",
    "area": "Area",
}
_WORD_STYLES: dict[Style, str] = {"highlight": "\tH", "underline": "\tU", "squiggle": "", "strikeout": ""}


def _colour_buttons(marking: Marking) -> dict[str, QToolButton]:
    buttons = {}
    for key, (name, code) in enumerate(COLOURS.items(), 1):
        made = configured(QToolButton(), accessibleName=name.capitalize(), toolTip=f"{name.capitalize()} ({key})")
        made.setIcon(inks.swatch(code))
        made.setStyleSheet("padding: 2px")
        made.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        made.clicked.connect(lambda _checked, colour=name: marking.highlight(colour))
        buttons[name] = made
    return buttons


class SelectionBar(QFrame):
    """It floats over `parent`."""

    def __init__(self, parent: QWidget, marking: Marking) -> None:
        super().__init__(parent)
        self.setProperty("role", "card")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        buttons = (
            icon_button("Underline", "format-underline", partial(marking.highlight, style="underline")),
            icon_button("Highlight and comment", "comment-plus-outline", marking.comment),
            icon_button("Highlight and quote in a page", "format-quote-close", marking.quote),
            icon_button("Copy", "content-copy", marking.copy),
        )
        self.setLayout(row(*_colour_buttons(marking).values(), GAP_S, *buttons, gap=0, margin=GAP_S))
        marking.finished.connect(self.hide)
        self.hide()

    def show_at(self, at: QPoint) -> None:
        holder = self.parentWidget()
        assert holder
        self.adjustSize()
        left = min(at.x() - self.width() // 2, holder.width() - self.width() - GAP_S)
        below = at.y() + GAP_L
        top = below if below + self.height() < holder.height() else min(at.y(), holder.height()) - GAP_L - self.height()
        self.move(max(left, 0), max(top, 0))
        self.show()


class MarkCard(QWidget):
    def __init__(self, session: Session, opened: OpenPdf, marking: Marking) -> None:
        super().__init__()
        self.setProperty("role", "bottom")
        self.setAttribute(Qt.WidgetAttribute.WA_StyledBackground)
        self.mark: Mark | None = None
        self._opened = opened
        self.about = ElidedLabel("muted")
        self.comment = TextField(session, "Comment", "Add a comment", one_line=False, role="")
        self.comment.folded_lines = 3
        self._colours = _colour_buttons(marking)
        for each in self._colours.values():
            each.setCheckable(True)
        buttons = (
            icon_button("Quote in a page", "format-quote-close", partial(self._saved_first, marking.quote)),
            icon_button("Link the highlight…", "link-variant", partial(marking.run, "edit.link")),
            icon_button("Tag the highlight…", "tag-outline", partial(marking.run, "edit.tag")),
            icon_button("Show the highlight on the map", "graph-outline", marking.show_on_map),
            icon_button("Delete the highlight", "trash-can-outline", partial(marking.run, "edit.delete")),
        )
        tools = row(*self._colours.values(), STRETCH, *buttons, gap=0)
        self.setLayout(column(self.about, self.comment, tools, gap=GAP_S, margin=GAP_M))
        self.hide()

    def show_mark(self, mark: Mark | None) -> None:
        self.mark = mark
        if mark is None:
            self.comment.commit()
        else:
            highlight = mark.highlight
            tags = "".join(f"  ·  #{tag}" for tag in mark.tags)
            self.about.set_whole(f"{STYLE_NAMES[highlight.style]} on page {highlight.printed_page}{tags}")
            self.comment.show_value(mark.seq, highlight.comment, partial(self._opened.save_comment, mark))
            for name, each in self._colours.items():
                each.setChecked(name == highlight.colour)
        self.setVisible(mark is not None)

    def _saved_first(self, act: Callable[[], object]) -> None:
        self.comment.commit()
        act()


def context_menu(parent: QWidget, marking: Marking, spot: Spot | None, mark: Mark | None, is_selected: bool) -> QMenu:
    """For the selection if there is one, else for the highlight, else for the page."""
    menu = popup_menu(parent)
    menu.setAccessibleName("PDF")
    if is_selected or mark:
        menu.addAction("Copy\tCtrl+C", marking.copy)
        menu.addAction("Copy as a quotation\tCtrl+Shift+C", marking.copy_quotation)
        menu.addAction("Quote in a page\tQ", marking.quote)
        menu.addSeparator()
        menu.addAction("Comment\tC", marking.comment)
    if is_selected or (mark and mark.highlight.quote):
        for style, keys in _WORD_STYLES.items():
            menu.addAction(STYLE_NAMES[style] + keys, partial(marking.highlight, style=style))
    if mark and not is_selected:
        menu.addSeparator()
        menu.addAction("Link…\tL", partial(marking.run, "edit.link"))
        menu.addAction("Tag…\tT", partial(marking.run, "edit.tag"))
        menu.addAction("Show on the map\tM", marking.show_on_map)
        menu.addAction("Delete\tDel", partial(marking.run, "edit.delete"))
    elif spot and not is_selected:
        menu.addAction("Add a note here", partial(marking.add_note, spot))
        menu.addAction("Copy a link to this page", partial(marking.copy_link, spot.text.page))
    return menu
