"""Chooses how a figure is to be, beside a preview of it, and saves it."""

import asyncio
from pathlib import Path

from PySide6.QtCore import QRectF, QSignalBlocker, QSize, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractSpinBox, QCheckBox, QDoubleSpinBox, QGridLayout, QSpinBox, QWidget

from khive_desktop.gui.api import pictures
from khive_desktop.gui.features.map.figure import files
from khive_desktop.gui.features.map.figure.figure import Figure, compose
from khive_desktop.gui.features.map.figure.naming import MOST_LABELS
from khive_desktop.gui.features.map.figure.sheet import SCREEN_DPI, Sheet
from khive_desktop.gui.features.map.slices import finish_politely
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.file_dialogs import ask_to_save
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, ElidedLabel, column, configured, holder, label, row
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted

_SCREEN, _OTHER = "As on screen", "Other"
# Width and height in millimetres, and the size of type in points.
_PAPERS = {
    "One column": (85, 85, 6),
    "Two columns": (175, 130, 7),
    "A4, landscape": (297, 210, 8),
    "Slide, 16:9": (338.7, 190.5, 12),
}
_PRINT_DPI = 300
_SMALLEST_MM, _LARGEST_MM = 30, 1200


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setAccessibleName("Preview")
        self.setMinimumSize(560, 400)

    def pixels_for(self, sheet: Sheet) -> QSize:
        room = QSizeF(self.size()) * self.devicePixelRatioF()
        return QSizeF(sheet.width, sheet.height).scaled(room, Qt.AspectRatioMode.KeepAspectRatio).toSize()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().hover))
            if not self.image.isNull():
                room = QSizeF(self.width() - 2 * GAP_M, self.height() - 2 * GAP_M)
                box = QRectF()
                box.setSize(QSizeF(self.image.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio))
                box.moveCenter(QRectF(self.rect()).center())
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.drawImage(box, self.image)


class FigureDialog(Dialog):
    """`figure` is the one in the preview. `chosen` holds the choices of the last time, and is given these."""

    def __init__(self, parent: QWidget, session: Session, chosen: dict[str, object]) -> None:
        super().__init__(parent, "Export picture", "Export…", 940)
        self.figure: Figure | None = None
        self._session = session
        self._chosen = chosen
        self.preview = Preview()
        self.account = ElidedLabel("muted")
        self.format = ChoiceBox(self._changed).offer(files.FORMATS, "png")
        self.paper = ChoiceBox(self._take_paper).offer({name: name for name in (_SCREEN, *_PAPERS, _OTHER)}, _SCREEN)
        self.across, self.down = (
            configured(QDoubleSpinBox(), decimals=1, minimum=_SMALLEST_MM, maximum=_LARGEST_MM, suffix=" mm")
            for _ in range(2)
        )
        self.points = configured(QDoubleSpinBox(), decimals=1, minimum=4, maximum=36, suffix=" pt")
        self.dpi = configured(QSpinBox(), minimum=48, maximum=1200, singleStep=50, suffix=" dpi")
        self.shows = ChoiceBox(self._changed).offer({False: "What is on screen", True: "The whole view"}, False)
        self.labels = configured(QSpinBox(), minimum=-1, maximum=MOST_LABELS, value=-1, specialValueText="Automatic")
        self.labels.setToolTip("How many of the largest nodes are named")
        self.legend = configured(QCheckBox("Legend"), checked=True)
        self.highlight = configured(QCheckBox("Highlight the selection"), checked=True)
        self.titles = QCheckBox("Titles over the regions")
        self.dark = QCheckBox("Dark background")
        self._lay_out()
        self._take_paper(_SCREEN)
        self._recall()
        for box in self.findChildren(QAbstractSpinBox):
            box.setKeyboardTracking(False)
        for side in (self.across, self.down):
            side.valueChanged.connect(lambda _value: self.paper.setCurrentText(_OTHER))
        for number in (self.across, self.down, self.points, self.dpi, self.labels):
            number.valueChanged.connect(self._changed)
        for tick in self.findChildren(QCheckBox):
            tick.toggled.connect(self._changed)
        self.finished.connect(self._remember)
        self.format.setFocus()

    def _lay_out(self) -> None:
        form = QGridLayout()
        form.setHorizontalSpacing(GAP_M)
        form.setVerticalSpacing(GAP_M)
        rows = (
            (("Format", self.format), ("Size", self.paper)),
            (("Width", self.across), ("Height", self.down)),
            (("Text size", self.points), ("Resolution", self.dpi)),
            (("Show", self.shows), ("Labels", self.labels)),
        )
        for line, pair in enumerate(rows):
            for place, (title, editor) in enumerate(pair):
                form.addLayout(self.field(title, editor), line, place, Qt.AlignmentFlag.AlignTop)
        ticks = column(self.legend, self.highlight, self.titles, self.dark, gap=GAP_S)
        choices = holder(column(form, GAP_S, ticks, STRETCH))
        choices.setFixedWidth(320)
        both = row(column(self.preview, self.account, gap=GAP_S), choices, gap=GAP_L)
        self.body.addLayout(both)
        self.footer.insertWidget(0, label("A picture is not encrypted.", "caution"))

    @property
    def sheet(self) -> Sheet:
        return Sheet(
            width=self.across.value(),
            height=self.down.value(),
            points=self.points.value(),
            dpi=self.dpi.value(),
            is_dark=self.dark.isChecked(),
            shows_all=self.shows.currentData(),
            most_labels=None if self.labels.value() < 0 else self.labels.value(),
            has_legend=self.legend.isChecked(),
            has_highlight=self.highlight.isChecked(),
            has_region_titles=self.titles.isChecked(),
        )

    async def submit(self) -> bool:
        name = self.format.currentData()
        if name == "png":
            files.check_pixels(self.sheet)
        ask_to_save(self, "Export picture", f"figure.{name}", f"{files.FORMATS[name]} (*.{name})", self._start_saving)
        return False

    def _start_saving(self, path: Path) -> None:
        self.background.latest("save", self._save(path))

    async def _save(self, path: Path) -> None:
        name, sheet = files.format_of(path), self.sheet
        if name == "png":
            files.check_pixels(sheet)
        self.submit_button.setEnabled(False)
        self.account.set_whole(f"Saving {path.name}…")
        try:
            figure = await finish_politely(compose(self._session.view, sheet))
            if name == "png":
                content = await asyncio.to_thread(files.as_png, await finish_politely(files.as_image(figure)))
            else:
                content = await finish_politely(files.as_drawing(figure, name))
            await pictures.save_export(self._session, path, content)
        except Exception:
            self.submit_button.setEnabled(True)
            self.account.set_whole("")
            raise
        self._session.say(f"Saved {path.name}. The picture is not encrypted.")
        self.accept()

    def _take_paper(self, name: str) -> None:
        if name != _OTHER:
            screen = Sheet.of_screen(self._session.view.viewport)
            is_screen = name == _SCREEN
            values = (screen.width, screen.height, screen.points) if is_screen else _PAPERS[name]
            for box, value in zip((self.across, self.down, self.points), values, strict=True):
                with QSignalBlocker(box):
                    box.setValue(value)
            self.dpi.setValue(2 * SCREEN_DPI if is_screen else _PRINT_DPI)
        self._changed()

    def _controls(self) -> dict[str, tuple[QWidget, str]]:
        """Each with the property that holds its value."""
        ways: dict[type[QWidget], str] = {ChoiceBox: "currentIndex", QAbstractSpinBox: "value", QCheckBox: "checked"}
        found = [(each, way) for sort, way in ways.items() for each in self.findChildren(sort)]
        return {each.accessibleName() or each.property("text"): (each, way) for each, way in found}

    def _remember(self) -> None:
        self._chosen.update({name: control.property(way) for name, (control, way) in self._controls().items()})

    def _recall(self) -> None:
        for name, (control, way) in self._controls().items():
            if name in self._chosen:
                control.setProperty(way, self._chosen[name])
        if self.paper.currentData() == _SCREEN:
            self._take_paper(_SCREEN)

    def _changed(self, _value: object = None) -> None:
        self.background.latest(self.preview, self._show_preview())

    async def _show_preview(self) -> None:
        self.clear_refusals()
        self.dpi.setEnabled(self.format.currentData() == "png")
        self.account.set_whole("Drawing…")
        self.figure, sheet = None, self.sheet
        try:
            figure = await finish_politely(compose(self._session.view, sheet))
            # Twice as fine as it is shown, since the type of a small picture would lose its shape.
            self.preview.image = await finish_politely(files.as_image(figure, self.preview.pixels_for(sheet) * 2))
        except InvalidInput:
            self.preview.image = QImage()
            self.preview.update()
            self.account.set_whole("")
            raise
        self.figure = figure
        self.preview.update()
        self.account.set_whole(self._account_of(figure))

    def _account_of(self, figure: Figure) -> str:
        naming = figure.naming
        said = f"{counted(len(figure.seen.nodes), 'node')}, {len(naming.named):,} named"
        said += f"; no room for {naming.unnamed:,} more." if naming.unnamed else "."
        return said + (" {:,} × {:,} pixels.".format(*figure.sheet.pixels) if self.dpi.isEnabled() else "")
