"""The inspector's page for one entity, note or edge: what matters for its kind, its connections, and the rest."""

from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QSizePolicy, QWidget

from khive_desktop.gui.api import inspecting
from khive_desktop.gui.api.inspecting import Changes, Inspected
from khive_desktop.gui.features.inspector.lead import lead_of
from khive_desktop.gui.features.inspector.lead_lines import LeadLines
from khive_desktop.gui.features.inspector.other_values import OtherValues
from khive_desktop.gui.features.inspector.properties import Properties, Save
from khive_desktop.gui.features.inspector.related import Surroundings, node_row
from khive_desktop.gui.features.inspector.usual import UsualProperties
from khive_desktop.gui.kit import marks
from khive_desktop.gui.kit.drafts import Draft, Fields, drafts_of
from khive_desktop.gui.kit.fields import SteadyBox, TextField, showing_refusal
from khive_desktop.gui.kit.sections import INDENT, EmptySections, Related, RelatedList, Section
from khive_desktop.gui.kit.theme import GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    column,
    holder,
    icon_button,
    label,
    refusal_label,
    row,
    sentence,
    show_text,
)
from khive_desktop.gui.kit.word_box import WordBox
from khive_desktop.gui.shell.command_book import CommandBook
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import list_text, typed_list, when
from khive_desktop.model.ontology import End
from khive_desktop.model.other_values import OTHER_VALUES
from khive_desktop.model.own_words import Sort, Word
from khive_desktop.model.pages import FROM_PAGE
from khive_desktop.model.records import (
    Edge,
    Endpoint,
    Entity,
    GraphRecord,
    Node,
    Note,
    kind_word,
    labels_of,
    quoted,
    relation_words,
    tags_of,
)
from khive_desktop.model.relations import PLAIN_LINK
from khive_desktop.model.values import Json
from khive_desktop.model.weights import beside_weight, weight_of, weight_text

_DESCRIPTION_LINES = 4
_NOTE_LINES = 12
_FIRST_STEPS = 3
_WIDEST_BOX = 190
# A box's padding and arrow.
_BOX_FURNITURE = 42


def _fit(box: QComboBox) -> None:
    """Qt would make room for the longest choice, and take it from the box beside."""
    wanted = box.fontMetrics().horizontalAdvance(box.currentText()) + _BOX_FURNITURE
    box.setMaximumWidth(min(max(wanted, box.minimumWidth()), _WIDEST_BOX))


def _flat_box(name: str, on_choice: Callable[[], None]) -> SteadyBox:
    box = SteadyBox()
    box.setAccessibleName(name)
    box.setProperty("role", "flat")
    # Where room is short, the kind beside it comes first.
    box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    box.setMinimumWidth(60)
    box.currentTextChanged.connect(lambda _text: _fit(box))
    box.activated.connect(on_choice)
    return box


def _word_box(sort: Sort, on_choice: Callable[[str], None]) -> WordBox:
    box = WordBox(sort, acts_at_once=True)
    box.setProperty("role", "flat")
    box.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    box.setMinimumWidth(90)
    box.line.textChanged.connect(lambda _text: _fit(box))
    box.chosen.connect(on_choice)
    return box


def _headed(title: str, field: TextField) -> QWidget:
    heading = column(GAP_S + 1, label(title, "heading"), STRETCH, gap=0)
    line = row(INDENT, heading, GAP_M, field, gap=0)
    line.setContentsMargins(0, GAP_M, 0, 0)
    headed = holder(line)
    headed.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
    return headed


def _without(properties: Json | None, *keys: str) -> Json:
    return {key: value for key, value in (properties or {}).items() if key not in keys}


class RecordPage(QWidget):
    """`showing` gives the record each time that it is shown afresh, for the sections that features have added."""

    chosen = Signal(object)
    showing = Signal(object)

    def __init__(self, session: Session, commands: CommandBook) -> None:
        super().__init__()
        self._session = session
        self.record: GraphRecord | None = None
        # What a relation that is typed for the edge on show refines.
        self._base_of_new = PLAIN_LINK
        self._picture = label()
        self.kind = label(role="muted")
        self.entity_kind = _word_box("kind", self._reclassify)
        self.relation = _word_box("relation", self._relate)
        self.variety = _flat_box("Subtype", self._vary)
        self.variety_refusal = refusal_label()
        self.delete_button = icon_button("Delete", "trash-can-outline", partial(commands.run, "edit.delete"))
        self.name = TextField(session, "Name", "", role="name")
        self.aliases = label(role="muted", wrap=True, selectable=True)
        self.aliases.setContentsMargins(INDENT, 0, 0, 0)
        self.lead = LeadLines()
        self.text = TextField(session, "Description", "Add a description", one_line=False)
        self.tags = TextField(session, "Tags", "Add, with commas between")
        self.weight = TextField(session, "Weight", "A number")
        self.properties = Properties(session)
        self.usual = UsualProperties(session)
        self.other_values = OtherValues(session)
        self.ends = RelatedList("Ends")
        self.edges = RelatedList("Edges")
        self.notes = RelatedList("Notes")
        self.history = RelatedList("History", first_rows=_FIRST_STEPS)
        for listed in (self.ends, self.edges, self.notes):
            listed.chosen.connect(self.chosen)
        self._lay_out(commands)

    def _lay_out(self, commands: CommandBook) -> None:
        self._edges = Section("Edges", self.edges, add=("Link…", partial(commands.run, "edit.link")))
        self._notes = Section("Notes", self.notes, add=("Add a note…", partial(commands.run, "edit.annotate")))
        add_property = ("Add a property", self.properties.add)
        self._properties = Section("Properties", self.properties, add=add_property, noun="Property")
        self.properties.counted.connect(self._properties.fold_if_empty)
        self._empty_sections = EmptySections()
        for section in (self._edges, self._notes, self._properties):
            self._empty_sections.watch(section)
        self.sections: dict[str, QWidget] = {
            "description": holder(column(GAP_S, self.text, gap=0)),
            "ends": Section("Ends", self.ends),
            "weight": _headed("Weight", self.weight),
            "edges": self._edges,
            "notes": self._notes,
            "tags": _headed("Tags", self.tags),
            "properties": self._properties,
            "usual properties": self.usual,
            "other values": self.other_values,
            "empty sections": self._empty_sections,
            "history": Section("History", self.history),
        }
        kinds = row(self._picture, self.kind, self.entity_kind, self.relation, self.variety, gap=INDENT)
        kinds.setStretchFactor(self.variety, 1)
        kinds.addStretch()
        top = row(INDENT, kinds, self.delete_button, gap=0)
        head = column(top, self.variety_refusal, self.name, self.aliases, self.lead, gap=2)
        self._column = column(head, *self.sections.values(), STRETCH, gap=0, margin=GAP_M)
        self.setLayout(self._column)

    def add_section(self, section: QWidget, *, before: str, after: str) -> None:
        if after:
            position = self._column.indexOf(self.sections[after]) + 1
        else:
            position = self._column.indexOf(self.sections[before])
        self._column.insertWidget(position, section)
        if isinstance(section, Section):
            self._empty_sections.watch(section)

    def commit(self) -> None:
        for editor in (self.name, self.text, self.tags, self.weight, self.properties, self.usual):
            editor.commit()

    @property
    def fields(self) -> Fields:
        return {
            "Name": self.name.edit,
            "Description": self.text.edit,
            "Tags": self.tags.edit,
            "Weight": self.weight.edit,
            **self.usual.fields,
        }

    def drafts(self) -> list[Draft]:
        if self.record is None:
            return []
        within = sentence(quoted(self.record)).removesuffix(".")
        return drafts_of(self.fields, "record", within, seq=self.record.seq) + self.properties.drafts(within)

    def show_record(self, inspected: Inspected) -> None:
        record = inspected.record
        if self.record is None or record.seq != self.record.seq:
            self.commit()
        self.record = record
        show_text(self.variety_refusal, "")
        if isinstance(record, Edge):
            self._show_edge(record, inspected.ends)
        else:
            self._show_node(record)
        self._show_parts_for(record)
        around = Surroundings(self._session.graph, record.seq)
        self.lead.show_lead(lead_of(record, around.works))
        self.edges.show_rows(record.seq, around.link_count, around.link_row)
        self.notes.show_rows(record.seq, len(around.notes), around.note_row)
        self._edges.show_count(around.link_count)
        self._notes.show_count(len(around.notes))
        steps = [Related(step.id, step.name, aside=when(step.at)) for step in inspected.steps]
        self.history.show_rows(record.seq, len(steps), steps.__getitem__)
        self.showing.emit(record)
        self._empty_sections.refresh()

    def _show_parts_for(self, record: GraphRecord) -> None:
        is_edge = isinstance(record, Edge)
        for name in ("ends", "weight"):
            self.sections[name].setVisible(is_edge)
        for name in ("description", "tags", "edges"):
            self.sections[name].setVisible(not is_edge)
        self.kind.setVisible(not isinstance(record, Entity))
        self.entity_kind.setVisible(isinstance(record, Entity))
        self.relation.setVisible(is_edge)
        is_fixed = inspecting.is_fixed(record)
        for field in (self.name, self.text, self.tags):
            field.edit.setReadOnly(is_fixed)
        self._properties.setEnabled(not is_fixed)

    def _bind(self, field: TextField, record: GraphRecord, text: str, changes: Callable[[str], Changes]) -> None:
        field.show_value(record.seq, text, lambda typed: inspecting.update(self._session, record, **changes(typed)))

    def _show_node(self, node: Node) -> None:
        words = self._session.graph.vocabulary
        self._picture.setPixmap(marks.node_mark(node, words).pixmap(16))
        if isinstance(node, Entity):
            self._show_entity(node)
            listed = _without(node.properties, OTHER_VALUES)
        else:
            self._show_note(node)
            listed = _without(node.properties, OTHER_VALUES, "tags", "_merge_history")
        self._bind(self.tags, node, list_text(tags_of(node)), lambda typed: {"tags": typed_list(typed)})
        save = partial(inspecting.change_properties, self._session, node)
        self.properties.show_values(node.seq, listed, save)
        self.other_values.show_values(node.properties or {}, save)
        self._offer_usual(node.seq, words.kind(kind_word(node)), listed, save)

    def _offer_usual(self, seq: int, word: Word | None, held: Json, save: Save) -> None:
        self.usual.show_missing(seq, [name for name in (word.properties if word else ()) if name not in held], save)

    def _show_entity(self, entity: Entity) -> None:
        ontology = self._session.ontology
        self.name.edit.setPlaceholderText("Name")
        self.text.edit.setPlaceholderText("Add a description")
        self.text.folded_lines = _DESCRIPTION_LINES
        self._bind(self.name, entity, entity.name, lambda typed: {"name": " ".join(typed.splitlines()).strip()})
        self._bind(self.text, entity, entity.description or "", lambda typed: {"description": typed or None})
        aliases = list_text(entry["alias"] for entry in entity.aliases)
        show_text(self.aliases, f"also: {aliases}" if aliases else "")
        self.entity_kind.offer_kinds(ontology, self._session.graph.vocabulary, kind_word(entity))
        self._offer_subtypes([None, *ontology.types.of_kind(entity.kind), entity.entity_type], entity.entity_type)

    def _show_note(self, note: Note) -> None:
        self.kind.setText(f"{note.kind} note")
        self.name.edit.setPlaceholderText("Add a title")
        self.text.edit.setPlaceholderText("Write the note")
        self.text.folded_lines = _NOTE_LINES
        self._bind(self.name, note, note.name or "", lambda typed: {"name": typed.strip() or None})
        self._bind(self.text, note, note.content, lambda typed: {"content": typed})
        show_text(self.aliases, "")
        self.variety.hide()

    def _show_edge(self, edge: Edge, ends: Sequence[Endpoint]) -> None:
        graph = self._session.graph

        def relabel(typed: str) -> Awaitable[object]:
            return inspecting.change_labels(self._session, edge, typed_list(typed))

        words = graph.vocabulary
        self._picture.setPixmap(marks.relation_mark(edge.own_relation or "", words).pixmap(16))
        self.kind.setText("edge")
        self.variety.hide()
        self.name.edit.setPlaceholderText("Add a label")
        self.name.show_value(edge.seq, list_text(labels_of(edge)), relabel)
        reweigh = partial(inspecting.change_weight, self._session, edge)
        self.weight.show_value(edge.seq, weight_text(weight_of(edge)), reweigh)
        show_text(self.aliases, "")
        legal = self._session.ontology.legal_relations(*map(End.of, ends))
        built_in = [] if edge.source_seq == edge.target_seq else legal
        fitting = [word for word in words.relations if word.base in legal]
        self.relation.offer_relations(built_in, words, edge.own_relation or edge.relation, fitting)
        self._base_of_new = PLAIN_LINK if PLAIN_LINK in legal else edge.relation
        source, target = graph.nodes.locate([edge.source_seq, edge.target_seq]).tolist()
        rows = [node_row(graph, source, "from"), node_row(graph, target, "to")]
        self.ends.show_rows(edge.seq, len(rows), lambda at: rows[at]._replace(detail=""))
        save = partial(inspecting.change_properties, self._session, edge)
        listed = _without(beside_weight(edge.metadata), "labels", FROM_PAGE, OTHER_VALUES)
        self.properties.show_values(edge.seq, listed, save)
        self.other_values.show_values(edge.metadata or {}, save)
        self._offer_usual(edge.seq, words.relation(edge.own_relation or ""), edge.metadata or {}, save)

    def _offer_subtypes(self, values: Sequence[str | None], current: str | None) -> None:
        distinct = list(dict.fromkeys(values))
        self.variety.clear()
        for value in distinct:
            self.variety.addItem(relation_words(value or "no subtype"), value)
        self.variety.setCurrentIndex(distinct.index(current))
        self.variety.setVisible(distinct != [None])

    def _reclassify(self, kind: str) -> None:
        if isinstance(self.record, Entity) and kind != kind_word(self.record):
            self._await(inspecting.change_kind(self._session, self.record, kind))

    def _relate(self, relation: str) -> None:
        edge = self.record
        if isinstance(edge, Edge) and relation != (edge.own_relation or edge.relation):
            self._await(inspecting.change_relation(self._session, edge, relation, self._base_of_new))

    def _vary(self) -> None:
        chosen = self.variety.currentData()
        if isinstance(self.record, Entity) and chosen != self.record.entity_type:
            self._await(inspecting.update(self._session, self.record, entity_type=chosen))

    def _await(self, saving: Awaitable[object]) -> None:
        self._session.background.spawn(showing_refusal(self.variety_refusal, saving))
