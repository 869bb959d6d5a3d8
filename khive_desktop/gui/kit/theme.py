"""Colours, spacing, icons and the look of each kind, for the light and the dark theme."""

from dataclasses import asdict, dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Literal

from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QColor, QFont, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from khive_desktop.gui.kit.glyphs import Glyph

GAP_S = 4
GAP_M = 8
GAP_L = 16
GAP_XL = 24
WINDOW_SIZE = QSize(1480, 920)

Shape = Literal["circle", "square", "diamond", "triangle", "hexagon", "pentagon", "star", "cross", "ring"]


@dataclass(frozen=True)
class Theme:
    name: str
    window: str
    canvas: str
    surface: str
    hover: str
    border: str
    text: str
    muted: str
    #: The edge of a field, and the text of what is disabled.
    faint: str
    accent: str
    on_accent: str
    selection: str
    danger: str
    caution: str
    success: str
    note: str
    note_border: str
    marker: str

    @property
    def is_dark(self) -> bool:
        return self.name == "dark"


LIGHT = Theme(
    name="light",
    window="#f4f5f7",
    canvas="#fcfcfd",
    surface="#ffffff",
    hover="#e8eaef",
    border="#d8dbe2",
    text="#1c2029",
    muted="#5a6271",
    faint="#838b9a",
    accent="#2d57cd",
    on_accent="#ffffff",
    selection="#dce5fc",
    danger="#b92a32",
    caution="#8a5600",
    success="#17713f",
    note="#fff7d9",
    note_border="#dfc672",
    marker="#ffe49a",
)
DARK = Theme(
    name="dark",
    window="#1b1e25",
    canvas="#13151a",
    surface="#242832",
    hover="#2f3440",
    border="#363c49",
    text="#e5e8ee",
    muted="#a3abba",
    faint="#6f788a",
    accent="#84a7ff",
    on_accent="#0f1524",
    selection="#2c3b61",
    danger="#ff8a8f",
    caution="#ebb75a",
    success="#68d39a",
    note="#35301f",
    note_border="#756633",
    marker="#63521c",
)


@dataclass(frozen=True)
class KindStyle:
    #: A `Shape`, or what `marks` gives an own word.
    shape: Shape | str
    icon: str
    on_light: str
    on_dark: str

    def colour(self, theme: Theme) -> str:
        return self.on_dark if theme.is_dark else self.on_light


_KIND_STYLES = {
    "concept": KindStyle("circle", "circle", "#3f76d9", "#6fa0f7"),
    "document": KindStyle("square", "square", "#1e9a86", "#45c7b0"),
    "person": KindStyle("diamond", "rhombus", "#d86c22", "#f7a05f"),
    "org": KindStyle("hexagon", "hexagon", "#8e5ad0", "#b78ef2"),
    "project": KindStyle("triangle", "triangle", "#d64a7e", "#f47fab"),
    "dataset": KindStyle("pentagon", "pentagon", "#689a24", "#9dcc55"),
    "artifact": KindStyle("star", "star", "#b08308", "#e6c04a"),
    "service": KindStyle("cross", "plus-thick", "#1693bd", "#52c4ea"),
}
_OTHER_KIND = KindStyle("ring", "circle-outline", "#737c8c", "#a3acbc")


def kind_style(entity_kind: str) -> KindStyle:
    return _KIND_STYLES.get(entity_kind, _OTHER_KIND)


class Announcer(QObject):
    changed = Signal()


@cache
def announcer() -> Announcer:
    return Announcer()


def current() -> Theme:
    """The theme in force. A widget that paints with it repaints on `QEvent.Type.PaletteChange`."""
    return DARK if QApplication.palette().color(QPalette.ColorRole.Window).lightness() < 128 else LIGHT


def icon(name: str, colour: str | None = None) -> QIcon:
    """A Material Design icon, by its name without a prefix."""
    return _icon(name, colour or current().muted)


@cache
def _icon(name: str, colour: str) -> QIcon:
    return QIcon(Glyph(name, colour))


def kind_icon(kind: str, *, is_note: bool = False) -> QIcon:
    if is_note:
        return ready_drawn("note-text-outline", current().caution)
    style = kind_style(kind)
    return ready_drawn(style.icon, style.colour(current()))


@cache
def ready_drawn(name: str, colour: str) -> QIcon:
    """For lists: an icon from the font runs Python each time that it is painted."""
    drawn = QIcon()
    for size in (14, 16, 32, 48):
        drawn.addPixmap(_icon(name, colour).pixmap(QSize(size, size), 1.0))
    return drawn


def choose_font(app: QApplication) -> None:
    """Inter where it is installed, at the size that the system asks for."""
    font = app.font()
    font.setFamilies(["Inter", *font.families()])
    font.setPointSizeF(max(font.pointSizeF(), 10))
    app.setFont(font)
    # Only Linux knows that name.
    QFont.insertSubstitutions("monospace", ["Consolas", "Menlo", "DejaVu Sans Mono"])


def apply(app: QApplication, theme: Theme) -> None:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.window))
    for colour, roles in (
        (theme.window, [role.Window, role.AlternateBase]),
        (theme.surface, [role.Base, role.Button, role.ToolTipBase]),
        (theme.text, [role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText]),
        (theme.muted, [role.PlaceholderText]),
        (theme.selection, [role.Highlight]),
        (theme.accent, [role.Accent, role.Link]),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    if not app.styleSheet():
        app.setStyle("Fusion")
    app.setPalette(palette)
    folder = Path(str(files("khive_desktop.ui")))
    sheet = Template((folder / "style.qss").read_text("utf-8"))
    app.setStyleSheet(sheet.substitute(asdict(theme), folder=folder.as_posix()))
    # Windows has fonts of its own for these, which come back with a new style, and would stay in the open widgets.
    for widgets in ("QMenuBar", "QMenu", "QAbstractItemView", "QHeaderView", "QTipLabel", "QStatusBar"):
        if app.font(widgets).families() != app.font().families():  # type: ignore[call-overload]
            app.setFont(app.font(), widgets)  # type: ignore[arg-type]
    announcer().changed.emit()
