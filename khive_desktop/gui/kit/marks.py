"""How the user's own kinds and relations look. One with no colour gets a hue, and one with no icon its base's shape."""

from dataclasses import replace

from PySide6.QtGui import QColor, QIcon

from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.glyphs import is_icon
from khive_desktop.gui.kit.theme import KindStyle, Theme
from khive_desktop.model.graph import Graph
from khive_desktop.model.own_words import Vocabulary, Word
from khive_desktop.model.records import Entity, Node, Note
from khive_desktop.model.substrate import SEQ_STRIDE

#: Light and dark forms of each hue, in an order that keeps the first few far apart. Built-in kinds have the first 8.
HUES = {
    "blue": ("#3f76d9", "#6fa0f7"),
    "orange": ("#e0742a", "#f7a05f"),
    "teal": ("#1e9a86", "#45c7b0"),
    "pink": ("#d64a7e", "#f47fab"),
    "purple": ("#8e5ad0", "#b78ef2"),
    "lime": ("#689a24", "#9dcc55"),
    "gold": ("#b98a0c", "#e6c04a"),
    "sky": ("#1693bd", "#52c4ea"),
    "red": ("#d5483f", "#f77d74"),
    "indigo": ("#5a5fd6", "#9094fa"),
    "green": ("#2c9c50", "#5fd183"),
    "magenta": ("#bb4dbb", "#e285e2"),
    "brown": ("#a0693c", "#d3a178"),
    "slate": ("#4a8394", "#86b9c9"),
    "olive": ("#8f9217", "#c6c953"),
    "rose": ("#a85a72", "#d795a9"),
}
#: Before an icon's name, in place of a shape's.
ICON_SHAPE = "icon:"
_PAIRS = tuple(HUES.values())
_FIRST_FREE_HUE = 8
_EDGE_ICON = "arrow-right"


def hue(number: int, colours: Theme) -> str:
    return _PAIRS[number % len(_PAIRS)][colours.is_dark]


def _in_both_themes(colour: str) -> tuple[str, str]:
    """Any colour can come from a program or a file, and must still be seen on both grounds."""
    if dark := dict(_PAIRS).get(colour):
        return colour, dark
    given = QColor(colour)
    tone = (given.hslHueF(), given.hslSaturationF())
    light = given.lightnessF()
    return QColor.fromHslF(*tone, min(light, 0.6)).name(), QColor.fromHslF(*tone, max(light, 0.6)).name()


def word_style(word: Word) -> KindStyle:
    icon = word.icon if word.icon and is_icon(word.icon) else None
    if word.sort == "relation":
        pair = _in_both_themes(word.colour) if word.colour else (theme.LIGHT.muted, theme.DARK.muted)
        return KindStyle("line", icon or _EDGE_ICON, *pair)
    # By its seq, so that it keeps its hue when it is renamed, and when other words come and go.
    free = _PAIRS[_FIRST_FREE_HUE:]
    on_light, on_dark = _in_both_themes(word.colour) if word.colour else free[(word.seq // SEQ_STRIDE - 1) % len(free)]
    style = replace(theme.kind_style(word.base), on_light=on_light, on_dark=on_dark)
    return replace(style, shape=ICON_SHAPE + icon, icon=icon) if icon else style


def style_of_kind(kind: str, words: Vocabulary) -> KindStyle:
    """Of an own kind or a built-in one."""
    word = words.kind(kind)
    return word_style(word) if word else theme.kind_style(kind)


def icon_of(style: KindStyle) -> QIcon:
    return theme.ready_drawn(style.icon, style.colour(theme.current()))


def kind_mark(kind: str, words: Vocabulary, *, is_note: bool = False) -> QIcon:
    return theme.kind_icon(kind, is_note=True) if is_note else icon_of(style_of_kind(kind, words))


def relation_mark(relation: str, words: Vocabulary) -> QIcon:
    word = words.relation(relation)
    return icon_of(word_style(word)) if word else theme.ready_drawn(_EDGE_ICON, theme.current().muted)


def node_mark(node: Node, words: Vocabulary) -> QIcon:
    if isinstance(node, Entity) and node.own_kind and words.kind(node.own_kind):
        return kind_mark(node.own_kind, words)
    return theme.kind_icon(node.kind, is_note=isinstance(node, Note))


def row_mark(graph: Graph, row: int) -> QIcon:
    """Of a node of the snapshot."""
    if graph.nodes.is_note[row]:
        return theme.kind_icon("", is_note=True)
    return kind_mark(graph.nodes.word.at(row), graph.vocabulary)
