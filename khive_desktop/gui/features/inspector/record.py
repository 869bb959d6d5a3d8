"""The inspector's page for one entity, note or edge."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QListView, QWidget

from khive_desktop.gui.features.inspector.other_values import OtherValues
from khive_desktop.gui.features.inspector.properties import Properties
from khive_desktop.gui.features.inspector.related import Surroundings, node_row
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.fields import TextField
from khive_desktop.gui.kit.sections import Related, RelatedList, Section
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    column,
    configured,
    icon_button,
    label,
    refusal_label,
    row,
    sentence,
    show_text,
)
from khive_desktop.gui.shell.command_book import CommandBook
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import list_text, typed_list, when
from khive_desktop.model.errors import KhiveError
from khive_desktop.model.ontology import End
from khive_desktop.model.other_values import OTHER_VALUES
from khive_desktop.model.pages import FROM_PAGE
from khive_desktop.model.records import (
    Edge,
    Endpoint,
    Entity,
    GraphRecord,
    Node,
    Note,
    labels_of,
    relation_words,
    tags_of,
)
from khive_desktop.model.steps import Step
from khive_desktop.model.values import Json

_OPENING_KEYS = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Space, Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F4)


class _WholeWordList(QListView):
    """Qt would stay on "contains" when "contradicts" is typed. This goes back to the row that was current."""

    def __init__(self, box: QComboBox) -> None:
        super().__init__()
        self._box = box
        self._typed = ""

    def showEvent(self, event: QShowEvent) -> None:
        self._typed = ""
        super().showEvent(event)

    def keyboardSearch(self, search: str) -> None:
        self._typed += search
        row = self._box.findText(self._typed, Qt.MatchFlag.MatchStartsWith)
        self.setCurrentIndex(self.model().index(row if row >= 0 else self._box.currentIndex(), 0))


class SteadyBox(QComboBox):
    """Only a choice from its open list changes the record: not scrolling past it, and not a stray key."""

    def __init__(self) -> None:
        super().__init__()
        self.setView(_WholeWordList(self))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in _OPENING_KEYS:
            self.showPopup()
        else:
            event.ignore()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class RecordPage(QWidget):
    """`showing` gives the record each time that it is shown afresh, for the sections that features have added."""

    chosen, showing = Signal(object), Signal(object)

    def __init__(self, session: Session, commands: CommandBook) -> None:
        super().__init__()
        self._session = session
        self.record: GraphRecord | None = None
        self._picture, self.kind = label(), label(role="muted")
        self.variety, self.variety_refusal = (
            configured(SteadyBox(), focusPolicy=Qt.FocusPolicy.StrongFocus),
            refusal_label(),
        )
        self.variety.activated.connect(self._vary)
        self.entity_kind = configured(SteadyBox(), focusPolicy=Qt.FocusPolicy.StrongFocus, accessibleName="Kind")
        self.entity_kind.activated.connect(self._reclassify)
        for box in (self.entity_kind, self.variety):
            box.setProperty("role", "flat")
            box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.delete_button = icon_button("Delete", "trash-can-outline", partial(commands.run, "edit.delete"))
        self.name, self.aliases = (
            TextField(session, "Name", "", role="name"),
            label(role="muted", wrap=True, selectable=True),
        )
        self.aliases.setContentsMargins(GAP_S + 2, 0, 0, 0)
        self.text = TextField(session, "Description", "Add a description", one_line=False)
        self.tags = TextField(session, "Tags", "Add tags, with commas between")
        self.weight, self.properties = TextField(session, "Weight", "From 0 to 1"), Properties(session)
        self.ends, self.edges, self.notes, self.history = map(RelatedList, ("Ends", "Edges", "Notes", "History"))
        self.other_values = OtherValues(session)
        self.sections = {
            "ends": Section("Ends", self.ends),
            "weight": Section("Weight", self.weight),
            "tags": Section("Tags", self.tags),
            "properties": Section("Properties", self.properties, add=("Add a property", self.properties.add)),
            "other values": self.other_values,
            "edges": Section("Edges", self.edges, add=("Link…", partial(commands.run, "edit.link"))),
            "notes": Section("Notes", self.notes, add=("Add a note…", partial(commands.run, "edit.annotate"))),
            "history": Section("History", self.history),
        }
        for listed in (self.ends, self.edges, self.notes):
            listed.chosen.connect(self.chosen)
        self.variety.setMinimumWidth(60)
        self.variety.setMaximumWidth(190)
        top = row(
            2, self._picture, self.kind, self.entity_kind, self.variety, STRETCH, self.delete_button, gap=GAP_S + 2
        )
        head = column(top, self.variety_refusal, self.name, self.aliases, self.text, gap=2)
        self._column = column(head, *self.sections.values(), STRETCH, gap=GAP_M, margin=GAP_M)
        self.setLayout(self._column)

    def add_section(self, section: QWidget, before: str = "history", *, after: str = "") -> None:
        self._column.insertWidget(self._column.indexOf(self.sections[after or before]) + bool(after), section)

    def commit(self) -> None:
        for editor in (self.name, self.text, self.tags, self.weight, self.properties):
            editor.commit()

    def show_record(self, record: GraphRecord, ends: Sequence[Endpoint], steps: Sequence[Step]) -> None:
        """`ends` are those of an edge."""
        if self.record is None or record.seq != self.record.seq:
            self.commit()
        self.record, is_edge = record, isinstance(record, Edge)
        show_text(self.variety_refusal, "")
        if isinstance(record, Edge):
            self._show_edge(record, ends)
        else:
            self._show_node(record)
        for name, wanted in (("ends", is_edge), ("weight", is_edge), ("tags", not is_edge), ("edges", not is_edge)):
            self.sections[name].setVisible(wanted)
        self.text.setVisible(not is_edge)
        self.kind.setVisible(not isinstance(record, Entity))
        self.entity_kind.setVisible(isinstance(record, Entity))
        around = Surroundings(self._session.graph, record.seq)
        self.edges.show_rows(record.seq, around.link_count, around.link_row)
        self.notes.show_rows(record.seq, len(around.notes), around.note_row)
        self.sections["edges"].show_count(around.link_count)
        self.sections["notes"].show_count(len(around.notes))
        self.history.show_rows(
            record.seq, len(steps), lambda at: Related(steps[at].id, steps[at].name, aside=when(steps[at].at))
        )
        self.showing.emit(record)

    def _update(self, record: GraphRecord, **fields: Any) -> Awaitable[object]:
        return self._session.do("update", id=record.id, namespace=record.namespace, **fields)

    def _bind(self, field: TextField, record: GraphRecord, text: str, changes: Callable[[str], Json]) -> None:
        field.show_value(record.seq, text, lambda typed: self._update(record, **changes(typed)))

    def _show_node(self, node: Node) -> None:
        is_note = isinstance(node, Note)
        self._picture.setPixmap(theme.kind_icon(node.kind, is_note=is_note).pixmap(16))
        self.kind.setText(f"{node.kind} note" if is_note else node.kind)
        self.name.edit.setPlaceholderText("Add a title" if is_note else "Name")
        self.text.edit.setPlaceholderText("Write the note" if is_note else "Add a description")
        properties = dict(node.properties or {})
        if isinstance(node, Entity):
            self._bind(self.name, node, node.name, lambda typed: {"name": " ".join(typed.splitlines()).strip()})
            self._bind(self.text, node, node.description or "", lambda typed: {"description": typed or None})
            aliases = list_text(entry["alias"] for entry in node.aliases)
            self.entity_kind.clear()
            self.entity_kind.addItems(list(dict.fromkeys([*self._session.ontology.entity_kinds, node.kind])))
            self.entity_kind.setCurrentText(node.kind)
            types = self._session.ontology.types.of_kind(node.kind)
            self._offer("Subtype", [None, *types, node.entity_type], node.entity_type)
        else:
            self._bind(self.name, node, node.name or "", lambda typed: {"name": typed.strip() or None})
            self._bind(self.text, node, node.content, lambda typed: {"content": typed})
            aliases, properties = "", {k: v for k, v in properties.items() if k not in ("tags", "_merge_history")}
            self.variety.hide()
        show_text(self.aliases, aliases and f"also: {aliases}")
        self._bind(self.tags, node, list_text(tags_of(node)), lambda typed: {"tags": typed_list(typed)})

        def save(changed: Json, removed: list[str]) -> Awaitable[object]:
            return self._update(node, properties=changed, remove_properties=removed)

        properties.pop(OTHER_VALUES, None)
        self.properties.show_values(node.seq, properties, save)
        self.other_values.show_values(node.properties or {}, save)

    def _show_edge(self, edge: Edge, ends: Sequence[Endpoint]) -> None:
        graph, metadata = self._session.graph, edge.metadata or {}

        def relabel(typed: str) -> Json:
            rest = {key: value for key, value in metadata.items() if key != "labels"}
            return {"properties": rest | {"labels": labels} if (labels := typed_list(typed)) else rest}

        def save(changed: Json, removed: list[str]) -> Awaitable[object]:
            return self._update(edge, properties={k: v for k, v in (metadata | changed).items() if k not in removed})

        self._picture.setPixmap(theme.icon("arrow-right").pixmap(16))
        self.kind.setText("edge")
        self.other_values.hide()
        self.name.edit.setPlaceholderText("Add a label")
        self._bind(self.name, edge, list_text(labels_of(edge)), relabel)
        self._bind(self.weight, edge, f"{edge.weight:g}", lambda typed: {"weight": _number(typed)})
        show_text(self.aliases, "")
        legal = self._session.ontology.legal_relations(*map(End.of, ends))
        self._offer("Relation", [*legal, edge.relation], edge.relation)
        rows = graph.nodes.locate([edge.source_seq, edge.target_seq]).tolist()
        self.ends.show_rows(edge.seq, 2, lambda at: node_row(graph, rows[at], ("from", "to")[at])._replace(detail=""))
        self.properties.show_values(
            edge.seq, {k: v for k, v in metadata.items() if k not in ("labels", FROM_PAGE)}, save
        )

    def _offer(self, name: str, values: Sequence[str | None], current: str | None) -> None:
        distinct = list(dict.fromkeys(values))
        self.variety.setAccessibleName(name)
        self.variety.clear()
        for value in distinct:
            self.variety.addItem(relation_words(value or "no subtype"), value)
        self.variety.setCurrentIndex(distinct.index(current))
        self.variety.setVisible(distinct != [None])

    def _reclassify(self) -> None:
        if isinstance(record := self.record, Entity) and (kind := self.entity_kind.currentText()) != record.kind:
            changing = self._session.do("desktop.reclassify", id=record.id, kind=kind, namespace=record.namespace)
            self._session.background.spawn(self._await(changing))

    def _vary(self) -> None:
        if record := self.record:
            field = "relation" if isinstance(record, Edge) else "entity_type"
            if self.variety.currentData() != getattr(record, field):
                changes = {field: self.variety.currentData()}
                if isinstance(record, Edge) and "dependency_kind" in (metadata := record.metadata or {}):
                    changes["properties"] = {key: value for key, value in metadata.items() if key != "dependency_kind"}
                self._session.background.spawn(self._await(self._update(record, **changes)))

    async def _await(self, saving: Awaitable[object]) -> None:
        try:
            await saving
        except KhiveError as error:
            show_text(self.variety_refusal, sentence(error.reason))


def _number(typed: str) -> float | str:
    """What is no number is passed on as text, for the verb to refuse."""
    try:
        return float(typed.replace(",", "."))
    except ValueError:
        return typed
