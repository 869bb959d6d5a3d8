"""The sidebar's filters: kinds, loose ends, folders, relations, tags and weight."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice

from PySide6.QtCore import QEvent, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QLineEdit,
    QScrollArea,
    QSlider,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from khive_desktop.gui.features.map.drawing.inks import hue, neutral
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.keyboard import follow_current_row
from khive_desktop.gui.kit.widgets import STRETCH, button, column, holder, label, row
from khive_desktop.gui.state.filters import LOOSE_ENDS, Filters, counts, folder_counts, folder_words, tag_counts
from khive_desktop.gui.state.view_model import GraphView
from khive_desktop.gui.state.words import by_name
from khive_desktop.model.graph import Graph
from khive_desktop.model.records import relation_words
from khive_desktop.model.text import folded

_TAGS_LISTED, _FOLDERS_LISTED = 12, 40
_LOOSE_WORDS = {"unresolved": "unresolved links", "unlinked": "orphans"}
_WEIGHT_STEPS = 20
_VALUE = Qt.ItemDataRole.UserRole


class Checklist(QTreeWidget):
    """Values with a tick and a count, as tall as its rows. A click anywhere on a row, or Space, flips it."""

    flipped = Signal(str)
    singled_out = Signal(str)

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setIconSize(QSize(14, 14))
        self.setSelectionMode(QTreeWidget.SelectionMode.NoSelection)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(20)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.itemClicked.connect(self._pick)
        follow_current_row(self)

    def rows(self) -> dict[str, QTreeWidgetItem]:
        items = (self.topLevelItem(place) for place in range(self.topLevelItemCount()))
        return {item.data(0, _VALUE): item for item in items if item}

    def fill(
        self,
        values: dict[str, int],
        is_ticked: Callable[[str], bool],
        words: Callable[[str], str],
        icon: Callable[[str], QIcon] | None = None,
    ) -> None:
        if list(values) != list(self.rows()):
            self.clear()
            for value in values:
                item = QTreeWidgetItem(self, [words(value)])
                item.setData(0, _VALUE, value)
                item.setFlags(Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable)
                item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for value, item in self.rows().items():
            item.setText(1, f"{values[value]:,}")
            item.setForeground(1, self.palette().placeholderText())
            item.setCheckState(0, Qt.CheckState.Checked if is_ticked(value) else Qt.CheckState.Unchecked)
            if icon:
                item.setIcon(0, icon(value))
        self.setFixedHeight(len(values) * max(self.sizeHintForRow(0), 0) + 2 * self.frameWidth())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space and (item := self.currentItem()):
            self._pick(item)
        else:
            super().keyPressEvent(event)

    def _pick(self, item: QTreeWidgetItem) -> None:
        alone = QApplication.keyboardModifiers() & Qt.KeyboardModifier.ControlModifier
        (self.singled_out if alone else self.flipped).emit(item.data(0, _VALUE))


class FilterPanel(QScrollArea):
    def __init__(self, view: GraphView, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._view = view
        self._counted: Graph | None = None
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.kinds, self.relations, self.tags = Checklist("Kinds"), Checklist("Relations"), Checklist("Tags")
        self.loose_ends, self.folders = Checklist("Loose ends"), Checklist("Subfolders")
        self._coloured_folders: list[str] = []
        self.tag_search = QLineEdit(placeholderText="Find a tag", clearButtonEnabled=True)
        self.tag_search.setAccessibleName("Find a tag")
        self.weight = QSlider(Qt.Orientation.Horizontal)
        self.weight.setMaximum(_WEIGHT_STEPS)
        self.weight.setPageStep(2)
        self.weight.setTracking(False)
        self.weight.setAccessibleName("Least weight")
        self.clear_button = button("Clear", lambda: view.set_filters(Filters()), "link")
        policy = self.clear_button.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.clear_button.setSizePolicy(policy)
        self._least_weight = label(role="muted")
        self._sections = {
            "kinds": _section("Kinds", [self.kinds, self.loose_ends], self.clear_button),
            "folders": _section("Subfolders", [self.folders]),
            "relations": _section("Relations", [self.relations]),
            "tags": _section("Tags", [self.tag_search, self.tags]),
            "weight": _section("Edge weight", [self.weight], self._least_weight),
        }
        self.setWidget(holder(column(*self._sections.values(), STRETCH)))
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

        self._bind(self.kinds, "hidden_kinds")
        self._bind(self.relations, "hidden_relations")
        self._bind(self.tags, "tags")
        self._bind(self.folders, "hidden_folders")
        self._bind(self.loose_ends, "hidden_loose_ends")
        self.tag_search.textChanged.connect(self._refresh)
        self.weight.sliderMoved.connect(self._show_weight)
        self.weight.valueChanged.connect(lambda step: view.set_filters(min_weight=step / _WEIGHT_STEPS))
        for unsubscribe in (view.filters_changed.subscribe(self._refresh), view.scene_changed.subscribe(self._recount)):
            self.destroyed.connect(lambda _=None, end=unsubscribe: end())
        self._recount()

    def sizeHint(self) -> QSize:
        return QSize(220, 480)

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.StyleChange) and self._counted:
            self._refresh()

    def _bind(self, checklist: Checklist, field: str) -> None:
        view = self._view

        def single_out(value: str) -> None:
            view.set_filters(**{field: {value} if field == "tags" else checklist.rows().keys() - {value}})

        checklist.flipped.connect(lambda value: view.set_filters(**{field: getattr(view.filters, field) ^ {value}}))
        checklist.singled_out.connect(single_out)

    def _recount(self) -> None:
        graph, scene = self._view.graph, self._view.scene if len(self._view.graph.texts) else None
        coloured = scene.folders if scene is not None and scene.colouring == "folder" else []
        if graph is not self._counted or coloured != self._coloured_folders:
            self._coloured_folders = coloured
            self._counted, is_note = graph, graph.nodes.is_note
            self._note_kinds = counts(graph.nodes.kind[is_note])
            self._kinds = counts(graph.nodes.kind[~is_note & ~graph.nodes.is_placeholder]) | self._note_kinds
            self._loose_ends = {name: int(nodes_of(graph).sum()) for name, nodes_of in LOOSE_ENDS.items()}
            self._folders = dict(islice(folder_counts(graph).items(), _FOLDERS_LISTED))
            self._are_weighted = bool((graph.edges.weight < 1).any())
            self._relations, self._tags = counts(graph.edges.relation), tag_counts(graph.nodes.tags)
            self._refresh()

    def _refresh(self) -> None:
        filters, sought = self._view.filters, folded(self.tag_search.text())
        found = [tag for tag in self._tags if sought in folded(tag)][:_TAGS_LISTED]
        tags = {tag: self._tags.get(tag, 0) for tag in [*found, *sorted(filters.tags)]}
        self.kinds.fill(self._kinds, lambda kind: kind not in filters.hidden_kinds, relation_words, self._kind_icon)
        self.relations.fill(self._relations, lambda relation: relation not in filters.hidden_relations, relation_words)
        self.tags.fill(tags, filters.tags.__contains__, str)
        hidden = filters.hidden_loose_ends
        loose_ends = {name: count for name, count in self._loose_ends.items() if count or name in hidden}
        self.loose_ends.fill(loose_ends, lambda name: name not in hidden, _LOOSE_WORDS.__getitem__, _loose_icon)
        self.loose_ends.setVisible(bool(loose_ends))
        folders = {
            name: self._folders.get(name, 0) for name in sorted({*self._folders, *filters.hidden_folders}, key=by_name)
        }
        self.folders.fill(folders, lambda name: name not in filters.hidden_folders, folder_words, self._folder_icon)
        self.tag_search.setVisible(len(self._tags) > _TAGS_LISTED or bool(sought))
        self.weight.blockSignals(True)
        self.weight.setValue(round(filters.min_weight * _WEIGHT_STEPS))
        self.weight.blockSignals(False)
        self._show_weight(self.weight.value())
        self.clear_button.setVisible(bool(filters))
        offers_choice = {
            "kinds": self._kinds or filters,
            "folders": len(folders) > 1 or filters.hidden_folders,
            "relations": len(self._relations) > 1 or filters.hidden_relations,
            "tags": self._tags or tags,
            "weight": self._are_weighted or filters.min_weight,
        }
        for name, section in self._sections.items():
            section.setVisible(bool(offers_choice[name]))

    def _kind_icon(self, kind: str) -> QIcon:
        return theme.kind_icon(kind, is_note=kind in self._note_kinds)

    def _folder_icon(self, name: str) -> QIcon:
        coloured, colours = self._coloured_folders, theme.current()
        return theme.icon("folder", hue(coloured.index(name), colours) if name in coloured else neutral(colours))

    def _show_weight(self, step: int) -> None:
        self._least_weight.setText(f"at least {step / _WEIGHT_STEPS:g}" if step else "any")


def _loose_icon(name: str) -> QIcon:
    return theme.icon("circle-outline" if name == "unresolved" else "link-variant-off", neutral(theme.current()))


def _section(title: str, widgets: list[QWidget], *aside: QWidget) -> QWidget:
    top = row(theme.GAP_S, label(title, "heading"), STRETCH, *aside, theme.GAP_S, gap=0)
    section = holder(column(top, *widgets, gap=theme.GAP_S))
    section.setContentsMargins(theme.GAP_S, 0, theme.GAP_S, 0)
    return section
