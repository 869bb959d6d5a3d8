"""What a merge would leave: the record, the fate of each edge, and a small picture."""

import cmath
import math

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QCheckBox, QFrame, QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.api.merging import EdgeFate, MergePreview
from khive_desktop.gui.kit import marks, theme
from khive_desktop.gui.kit.rows import ASIDE, ASIDE_COLOUR, TwoLines
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import STRETCH, column, configured, label, row, sentence, show_text
from khive_desktop.gui.state.words import list_text, value_text
from khive_desktop.model.other_values import other_values
from khive_desktop.model.own_words import NO_WORDS, Vocabulary
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.values import Json

# Each fate's word, and the name of its colour in the theme.
_FATES = {
    "dropped": ("dropped", "danger"),
    "folded": ("joins its twin", "caution"),
    "moved": ("moves over", "accent"),
    "kept": ("stays", "muted"),
}
_HEIGHT = 150
_LIST_HEIGHT = 106
_MOST_DRAWN = 10
LEAST_WIDTH_FOR_EDGES = 560
_MOST_OTHERS = 6


class Picture(QWidget):
    """The survivor among its neighbours, with the edges that it gains in colour."""

    def __init__(self, note_kinds: tuple[str, ...]) -> None:
        super().__init__()
        self.setFixedSize(250, _HEIGHT)
        self.setAccessibleName("Picture of the result")
        self._note_kinds = note_kinds
        self._kind = ""
        self._words = NO_WORDS
        self._spokes: list[EdgeFate] = []

    def show_result(self, kind: str, edges: list[EdgeFate], words: Vocabulary) -> None:
        first_to: dict[str, EdgeFate] = {}
        for edge in edges:
            if edge["fate"] != "dropped":
                first_to.setdefault(edge["other"]["id"], edge)
        self._kind = kind
        self._words = words
        self._spokes = list(first_to.values())[:_MOST_DRAWN]
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        colours = theme.current()
        centre = QPointF(self.rect().center())
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = painter.font()
            font.setPointSizeF(0.8 * font.pointSizeF())
            painter.setFont(font)
            for place, edge in enumerate(self._spokes):
                heading = cmath.rect(1, 2 * math.pi * (place + 0.5) / max(len(self._spokes), 2) - math.pi / 2)
                heading = heading if len(self._spokes) % 2 == 0 or abs(heading.real) > 0.1 else 1j
                end = centre + QPointF(40 * heading.real, (_HEIGHT / 2 - 12) * heading.imag)
                painter.setPen(QPen(QColor(getattr(colours, _FATES[edge["fate"]][1])), 1.4))
                painter.drawLine(centre, end)
                self._draw_node(painter, edge["other"].get("own_kind") or edge["other"]["kind"], end, 12)
                is_left = heading.real < -0.01
                room = (
                    QRectF(0, 0, end.x() - 9, 16) if is_left else QRectF(end.x() + 9, 0, self.width() - end.x() - 9, 16)
                )
                name = painter.fontMetrics().elidedText(
                    edge["other"]["name"], Qt.TextElideMode.ElideRight, int(room.width())
                )
                painter.setPen(QColor(colours.muted))
                side = Qt.AlignmentFlag.AlignRight if is_left else Qt.AlignmentFlag.AlignLeft
                painter.drawText(room.translated(0, end.y() - 8), side | Qt.AlignmentFlag.AlignVCenter, name)
            if self._kind:
                self._draw_node(painter, self._kind, centre, 24)

    def _draw_node(self, painter: QPainter, kind: str, at: QPointF, size: int) -> None:
        box = QRect(round(at.x() - size / 2), round(at.y() - size / 2), size, size)
        marks.kind_mark(kind, self._words, is_note=kind in self._note_kinds).paint(painter, box)


class Outcome(QFrame):
    """Where it is narrow it only counts the edges, and leaves the room to the choices above it."""

    def __init__(self, note_kinds: tuple[str, ...]) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.name = label(role="strong", wrap=True)
        self.facts = label(role="muted", wrap=True)
        self.caution = label(role="caution", wrap=True)
        self.refusal = label(role="error", wrap=True)
        self.picture = Picture(note_kinds)
        self.edges = configured(QListWidget(), accessibleName="Edges after the merge")
        self.edges.setItemDelegate(TwoLines(self.edges))
        self.edges.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.edges.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.edges.setFixedHeight(_LIST_HEIGHT)
        self.keep_others = QCheckBox("Keep the other values on the record")
        self.others = label(role="muted", wrap=True)
        words = column(self.name, self.facts, self.caution, self.refusal, self.keep_others, self.others, gap=2)
        words.setContentsMargins(GAP_M, GAP_S, 0, 0)
        whole = row(column(words, self.edges, STRETCH, gap=GAP_S), self.picture, gap=GAP_L, margin=GAP_M)
        whole.setStretch(0, 1)
        self.setLayout(whole)
        self.setMinimumWidth(1)
        self.show_refusal("")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def _fit(self) -> None:
        shows_edges = self.edges.count() > 0 and self.width() >= LEAST_WIDTH_FOR_EDGES
        self.edges.setVisible(shows_edges)
        self.picture.setVisible(shows_edges)

    def show_refusal(self, reason: str) -> None:
        self.name.setText("They cannot be merged" if reason else "")
        show_text(self.refusal, reason and sentence(reason))
        for part in (self.facts, self.caution, self.keep_others, self.others):
            part.hide()
        self.edges.clear()
        self._fit()

    def _show_others(self, properties: Json | None, *, are_kept: bool) -> None:
        said = [
            f"{key.strip('()')}: {shortened(value_text(value), 60)}"
            for key, values in other_values(properties).items()
            for value in values
        ]
        if len(said) > _MOST_OTHERS:
            said[_MOST_OTHERS:] = [f"and {len(said) - _MOST_OTHERS:,} more"]
        show_text(self.others, " · ".join(said))
        self.keep_others.setChecked(are_kept)
        self.keep_others.setVisible(bool(said) or not are_kept)

    def show_preview(self, preview: MergePreview, words: Vocabulary, *, keeps_others: bool) -> None:
        record = preview["record"]
        edges = preview["edges"]
        files = preview["attachments"]
        aliases = list_text(entry["alias"] for entry in record.get("aliases", ()))
        tags = list_text(record.get("tags", ()))
        total = preview["edges_kept"] + preview["edges_moved"]
        counts = {
            "moved": preview["edges_moved"],
            "folded": preview["edges_folded"],
            "dropped": preview["edges_dropped"],
        }
        changes = [f"{count:,} {fate}" for fate, count in counts.items() if count]
        facts = (
            aliases and f"Also known as {shortened(aliases, 120)}",
            tags and f"Tagged {shortened(tags, 80)}",
            counted(total, "edge") + (f" ({', '.join(changes)})" if changes else ""),
            f"{counted(len(files), 'attachment')}: {shortened(list_text(files), 120)}" if files else "",
        )
        self.name.setText(shortened(record["name"] or record["content"], 120))
        show_text(self.facts, " · ".join(filter(None, facts)))
        show_text(self.caution, " ".join(map(sentence, preview["cautions"][:2])))
        self._show_others(record["properties"], are_kept=keeps_others)
        self.refusal.hide()
        self.edges.clear()
        for edge in edges:
            item = QListWidgetItem(
                f"{'→' if edge['outgoing'] else '←'} {edge['label']}: {edge['other']['name']}", self.edges
            )
            item.setData(ASIDE, _FATES[edge["fate"]][0])
            item.setData(ASIDE_COLOUR, _FATES[edge["fate"]][1])
        self.picture.show_result(record.get("own_kind") or record["kind"], edges, words)
        self._fit()
