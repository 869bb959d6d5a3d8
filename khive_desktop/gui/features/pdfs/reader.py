"""The pages of an open PDF with all that stands round them, and the keys that work there."""

from functools import partial

from PySide6.QtCore import QPoint, QPointF, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QResizeEvent
from PySide6.QtWidgets import QAbstractSlider, QWidget

from khive_desktop.formats.pdf.values import Destination, Link
from khive_desktop.gui.api.pdfs import Mark
from khive_desktop.gui.features.pdfs import side
from khive_desktop.gui.features.pdfs.bars import MarkCard, SelectionBar, context_menu
from khive_desktop.gui.features.pdfs.finding import FindBar
from khive_desktop.gui.features.pdfs.marking import Elsewhere, Marking
from khive_desktop.gui.features.pdfs.opened import OpenPdf
from khive_desktop.gui.features.pdfs.pointer import Pointer, Spot
from khive_desktop.gui.features.pdfs.selection import Gap, Selection
from khive_desktop.gui.features.pdfs.sheets import GAP
from khive_desktop.gui.features.pdfs.side import Side
from khive_desktop.gui.features.pdfs.view import PdfView
from khive_desktop.gui.kit.widgets import bind_key, column, holder, row
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.highlights import COLOURS

_OPENED_SCHEMES = ("http", "https", "mailto")
# In a narrower pane the side takes the place of the pages.
_ROOM_FOR_BOTH = 640
_SIDE_BY_ITSELF_FROM = 900


class Reader(QWidget):
    #: The side has come or gone.
    arranged = Signal()

    def __init__(self, session: Session, opened: OpenPdf, elsewhere: Elsewhere) -> None:
        super().__init__()
        self._session = session
        self._opened = opened
        #: None until the user has said, and then the width decides.
        self._is_side_wanted: bool | None = None
        self.view = PdfView()
        self.pointer = Pointer(self.view)
        self.marking = Marking(session, opened, self.view, elsewhere)
        self.find_bar = FindBar(self.view, session.background)
        self.selection_bar = SelectionBar(self.view, self.marking)
        self.card = MarkCard(session, opened, self.marking)
        self.side = Side()
        self._pages = holder(stack := column(self.find_bar, self.view, self.card, gap=0))
        stack.setStretchFactor(self.view, 1)
        self.side.setMinimumWidth(side.WIDTH)
        self.setLayout(row(self._pages, self.side, gap=0))
        self.setFocusProxy(self.view)
        self._connect()
        self._bind_keys()

    def _connect(self) -> None:
        pointer = self.pointer
        pointer.pressed.connect(self.selection_bar.hide)
        pointer.selected.connect(self._offer_for_selection)
        pointer.chose.connect(self.choose)
        pointer.followed.connect(self._follow)
        pointer.framed.connect(self.marking.add_area)
        pointer.asked.connect(self._offer_menu)
        self.view.verticalScrollBar().valueChanged.connect(self.selection_bar.hide)
        self.marking.made.connect(self._made)
        self.card.comment.edit.abandoned.connect(self.view.setFocus)
        self.side.heading_chosen.connect(self.jump)
        self.side.mark_chosen.connect(self._turn_to_mark)
        self._opened.changed.connect(self._show_marks)

    def _bind_keys(self) -> None:
        view, marking = self.view, self.marking
        scroll, actions = view.verticalScrollBar().triggerAction, QAbstractSlider.SliderAction
        for keys, act, title in (
            ("Ctrl+C", marking.copy, "Copy the selected words"),
            ("Ctrl+Shift+C", marking.copy_quotation, "Copy as a quotation, with its citation"),
            ("Ctrl+A", self._select_page, "Select the page's words"),
            ("Shift+Right", partial(self._extend, 1), "Select one more word"),
            ("Shift+Left", partial(self._extend, -1), "Select one word less"),
            ("H", marking.highlight, "Highlight"),
            ("U", partial(marking.highlight, style="underline"), "Underline"),
            ("C", marking.comment, "Comment"),
            ("Q", marking.quote, "Quote in a page"),
            ("L", partial(marking.run, "edit.link"), "Link the highlight"),
            ("T", partial(marking.run, "edit.tag"), "Tag the highlight"),
            ("M", marking.show_on_map, "Show the highlight on the map"),
            ("Delete", partial(marking.run, "edit.delete"), "Delete the highlight"),
            ("N", partial(self._step_marks, 1), "Next highlight"),
            ("P", partial(self._step_marks, -1), "Previous highlight"),
            ("Esc", self._let_go, "Select nothing"),
            ("W", partial(view.set_zoom, 0), "Fit the width"),
            ("Ctrl++", partial(view.step_zoom, 1), "Zoom in"),
            ("Ctrl+=", partial(view.step_zoom, 1), "Zoom in"),
            ("Ctrl+-", partial(view.step_zoom, -1), "Zoom out"),
            ("Space", partial(scroll, actions.SliderPageStepAdd), "Down a screen"),
            ("Shift+Space", partial(scroll, actions.SliderPageStepSub), "Up a screen"),
            ("Home", partial(scroll, actions.SliderToMinimum), "First page"),
            ("End", partial(scroll, actions.SliderToMaximum), "Last page"),
        ):
            bind_key(view, keys, act, title)
        for number, colour in enumerate(COLOURS, 1):
            bind_key(view, str(number), partial(marking.highlight, colour), f"Highlight in {colour}")

    @property
    def has_side(self) -> bool:
        return not self.side.isHidden()

    def toggle_side(self) -> None:
        self._is_side_wanted = not self.has_side
        self._arrange()

    def begin_finding(self) -> None:
        self._uncover_pages()
        self.find_bar.begin()

    def choose(self, mark: Mark | None) -> None:
        self.view.chosen = mark.seq if mark else None
        self.card.show_mark(mark)
        self.side.point_at(mark)
        self.view.viewport().update()
        if mark:
            self._session.view.select([mark.seq])

    async def show_mark(self, mark: Mark) -> None:
        self._uncover_pages()
        self.view.selection = None
        self.choose(mark)
        if (supply := self.view.supply) and mark.highlight.page <= self.view.sheets.count:
            text = await supply.text_of(mark.highlight.page)
            self._settle_layout()
            self.view.bring_into_sight(self.view.rect_round(text, mark.highlight.boxes))

    async def go_to(self, destination: Destination) -> None:
        view = self.view
        self._uncover_pages()
        view.go_to(destination.page)
        if destination.top is not None and view.supply:
            text = await view.supply.text_of(destination.page)
            # On a page that is turned, a height is no way down the column.
            if not text.matrix[1]:
                down = view.transform_of(text).map(QPointF(0, destination.top)).y()
                bar = view.verticalScrollBar()
                bar.setValue(bar.value() + max(round(down) - GAP, 0))

    def resizeEvent(self, event: QResizeEvent) -> None:
        is_narrowed = event.size().width() < _ROOM_FOR_BOTH <= event.oldSize().width()
        if is_narrowed and self._is_side_wanted:
            self._is_side_wanted = None
        self._arrange()

    def _arrange(self) -> None:
        is_narrow = self.width() < _ROOM_FOR_BOTH
        has_side = self.width() >= _SIDE_BY_ITSELF_FROM if self._is_side_wanted is None else self._is_side_wanted
        self.side.setMaximumWidth(_ROOM_FOR_BOTH if is_narrow else side.WIDTH)
        self.side.setVisible(has_side)
        self._pages.setVisible(not (has_side and is_narrow))
        self.arranged.emit()

    def _uncover_pages(self) -> None:
        if self._pages.isHidden():
            self._is_side_wanted = None
            self._arrange()
            self._settle_layout()
            self.view.setFocus()

    def _settle_layout(self) -> None:
        """So that the view has its size before anything is scrolled to."""
        for layout in filter(None, (self.layout(), self._pages.layout())):
            layout.activate()

    def _show_marks(self) -> None:
        marks = self._opened.marks
        chosen = self._opened.mark(self.view.chosen)
        self.view.show_marks(marks)
        self.side.show_marks(marks)
        self.view.chosen = chosen.seq if chosen else None
        self.card.show_mark(chosen)
        self.side.point_at(chosen)

    def _made(self, mark: Mark, is_commented: bool) -> None:
        self._session.background.latest(self, self.show_mark(mark))
        if is_commented:
            self.choose(mark)
            self.card.comment.setFocus()

    def _offer_for_selection(self, at: QPoint) -> None:
        self.choose(None)
        if not self._session.is_read_only:
            self.selection_bar.show_at(at)

    def _offer_menu(self, spot: Spot | None, at: QPoint) -> None:
        is_selected = self.view.selection is not None
        if not is_selected and spot:
            self.choose(self.pointer.mark_at(spot))
        self.selection_bar.hide()
        if not (menu := context_menu(self, self.marking, spot, self.card.mark, is_selected)).isEmpty():
            menu.popup(at)

    def _let_go(self) -> None:
        self.view.selection = None
        self.selection_bar.hide()
        self.find_bar.put_away()
        self.choose(None)

    def _select_page(self) -> None:
        if self.view.supply and (text := self.view.supply.texts.get(self.view.page)):
            self.view.selection = Selection(Gap(text.page, 0), Gap(text.page, len(text.text)))
            self.view.viewport().update()

    def _extend(self, way: int) -> None:
        selection = self.view.selection
        if selection and self.view.supply and (text := self.view.supply.texts.get(selection.end.page)):
            end = Gap(text.page, text.next_word_end(selection.end.at, way))
            self.view.selection = selection._replace(end=end) if end > selection.start else selection
            self.view.viewport().update()

    def _step_marks(self, way: int) -> None:
        marks = self._opened.marks[::way]
        if self.card.mark:
            ahead = marks[marks.index(self.card.mark) + 1 :]
        else:
            ahead = [mark for mark in marks if (mark.highlight.page - self.view.page) * way >= 0]
        if marks:
            self._turn_to_mark((ahead or marks)[0])

    def _turn_to_mark(self, mark: Mark) -> None:
        self._session.background.latest(self, self.show_mark(mark))

    def jump(self, destination: Destination) -> None:
        self._session.view.trail.mark()
        self._session.background.latest(self, self.go_to(destination))

    def _follow(self, link: Link) -> None:
        if isinstance(link.target, Destination):
            self.jump(link.target)
        elif (address := QUrl(link.target)).scheme() in _OPENED_SCHEMES:
            QDesktopServices.openUrl(address)
        else:
            self._session.refuse(InvalidInput("only a PDF's links to the web and to mail are opened"))
