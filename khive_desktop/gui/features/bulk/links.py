"""The dialogs that change the kind of many entities, link them to one record, or make entities of a column.

A new word that is typed for a kind or a relation is defined in the same step as the change.
"""

from PySide6.QtWidgets import QCheckBox, QLineEdit

from khive_desktop.gui.api.bulk import Report
from khive_desktop.gui.api.search import find_nodes
from khive_desktop.gui.features.bulk.dialog import BulkDialog, Unfinished, needed
from khive_desktop.gui.kit.finding import Results
from khive_desktop.gui.kit.word_box import WordBox
from khive_desktop.gui.state.columns import keys
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Node, counted, node_name
from khive_desktop.model.relations import PLAIN_LINK, RELATIONS
from khive_desktop.model.values import Json

_RESULTS_HEIGHT = 130


def _kind_box(session: Session) -> WordBox:
    box = WordBox("kind")
    box.offer_kinds(session.ontology, session.graph.vocabulary, "")
    return box


def _relation_box(session: Session) -> WordBox:
    box = WordBox("relation")
    box.offer_relations([name for name in RELATIONS if name != "annotates"], session.graph.vocabulary, PLAIN_LINK)
    return box


def _kind(box: WordBox) -> str:
    return needed(box.word, "kind", "choose a kind, or type a word of your own")


def _relation(box: WordBox) -> str:
    return needed(box.word, "relation", "choose a relation, or type words of your own")


def _relation_columns(session: Session, box: WordBox, reverse: QCheckBox) -> list[str]:
    meant = session.graph.vocabulary.parse_relation(box.word)
    return [keys.relation_key(meant.name, is_incoming=meant.is_inverse != reverse.isChecked() and not meant.symmetric)]


def _new_words(**boxes: WordBox) -> str:
    return "".join(f" “{box.word}” will be a new {sort}." for sort, box in boxes.items() if box.is_new)


class KindDialog(BulkDialog):
    reopened_by, verb = "bulk.kind", "desktop.change_kinds"
    title, action = "Change kind", "Change"

    def build(self) -> None:
        self.kind = _kind_box(self._session)
        self.add_line(self.field("Kind", self.kind, "kind"))
        self.kind.setFocus()

    def arguments(self) -> Json:
        return {"kind": _kind(self.kind), "define": True}

    def remark(self, report: Report) -> str:
        edges = report["edges_converted"]
        converted = f" {counted(edges, 'edge')} that the kind cannot have will be plain links." if edges else ""
        return converted + _new_words(kind=self.kind)


class LinkAllDialog(BulkDialog):
    reopened_by, verb = "bulk.link", "desktop.link_all"
    title, action = "Link all to one record", "Link"

    def build(self) -> None:
        self._target: Node | None = None
        self.search = QLineEdit(placeholderText="Type a name")
        self.results = Results(self.search)
        self.results.setFixedHeight(_RESULTS_HEIGHT)
        self.relation = _relation_box(self._session)
        self.reverse = QCheckBox("From that record to these")
        self.add_line(self.field("To", self.search, "target"), self.field("Relation", self.relation, "relation"))
        self.add_widget(self.results)
        self.add_options(self.reverse)
        self.results.hide()
        self.search.textChanged.connect(self._typed)
        self.results.picked.connect(self._aim_at)
        self.search.setFocus()

    def _typed(self, query: str) -> None:
        self._target = None
        self.background.latest("find", self._find(query))

    async def _find(self, query: str) -> None:
        hits = await find_nodes(self._session, query, entities=12, notes=0)
        self.results.start_over()
        for hit in hits:
            self.results.add_hit(hit)
        self.results.setVisible(bool(query.strip()))
        self.results.finish("Nothing matches.")

    def _aim_at(self, target: Node) -> None:
        self.search.setText(node_name(target))
        self.background.cancel("find")
        self._target = target
        self.results.hide()
        self.relation.setFocus()
        self.refresh()

    def arguments(self) -> Json:
        if self._target is None:
            raise Unfinished("choose the record to link to", field="target")
        relation = _relation(self.relation)
        return {"target": self._target.id, "relation": relation, "reverse": self.reverse.isChecked(), "define": True}

    def remark(self, report: Report) -> str:
        return _new_words(relation=self.relation)

    def columns_filled(self) -> list[str]:
        return _relation_columns(self._session, self.relation, self.reverse)


class EntitiesDialog(BulkDialog):
    reopened_by, verb = "bulk.entities", "desktop.column_to_entities"
    title, action = "Turn a column into linked entities", "Link"

    def build(self) -> None:
        self.column = self.column_box()
        self.separator = QLineEdit(placeholderText="Such as ; if a cell names several")
        self.kind = _kind_box(self._session)
        self.relation = _relation_box(self._session)
        self.reverse = QCheckBox("Link from the entities to the rows")
        self.clear = QCheckBox("Clear the column afterwards")
        self.add_line(
            self.field("Column", self.column, "column"),
            self.field("Split at (optional)", self.separator, "separator"),
        )
        self.add_line(self.field("Kind", self.kind, "kind"), self.field("Relation", self.relation, "relation"))
        self.add_options(self.reverse, self.clear)
        self.kind.setFocus()

    def arguments(self) -> Json:
        return {
            "column": self.column.reference,
            "separator": self.separator.text() or None,
            "kind": _kind(self.kind),
            "relation": _relation(self.relation),
            "reverse": self.reverse.isChecked(),
            "clear": self.clear.isChecked(),
            "define": True,
        }

    def remark(self, report: Report) -> str:
        made = f" Entities: {report['created']:,} new, {report['reused']:,} already there."
        return f"{made} New edges: {report['linked']:,}.{_new_words(kind=self.kind, relation=self.relation)}"

    def columns_filled(self) -> list[str]:
        return _relation_columns(self._session, self.relation, self.reverse)
