"""Links two records by keyboard, or by a relation of the user's own, which is made by typing it."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from khive_desktop.gui.api import editing as api
from khive_desktop.gui.api.search import find_nodes
from khive_desktop.gui.features.editing.relation_list import RelationList
from khive_desktop.gui.kit.dialog import Dialog
from khive_desktop.gui.kit.finding import Results
from khive_desktop.gui.kit.widgets import button, column, holder
from khive_desktop.gui.state.session import Session
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.ontology import End
from khive_desktop.model.records import Endpoint, Entity, quoted
from khive_desktop.model.relations import PLAIN_LINK

_LIST_HEIGHT = 250


class LinkDialog(Dialog):
    """With one record in `ends`, it first asks for the other."""

    reopened_by = "edit.link"

    def __init__(self, parent: QWidget, session: Session, ends: Sequence[Endpoint]) -> None:
        super().__init__(parent, "Link", "Link", 560)
        self._session = session
        self._source = ends[0]
        self._target: Endpoint | None = None
        self.search = QLineEdit(placeholderText="Type a name")
        self.results = Results(self.search)
        self.results.setFixedHeight(_LIST_HEIGHT)
        self.words = QLineEdit(placeholderText="Choose one, or type a new one, such as “married to”")
        self.relations = RelationList(self.words)
        self.relations.setFixedHeight(_LIST_HEIGHT)
        self.edge_label = QLineEdit()
        self.swap = button("Swap the ends", self._swap, "link")
        self.to_itself = button("Link it to itself", lambda: self._aim_at(self._source), "link")
        self._finding = holder(column(self.field("To", self.search, "target_id"), self.results))
        self._choosing = holder(
            column(
                self.field("Relation", self.words, "relation"),
                self.relations,
                self.field("Label (optional)", self.edge_label),
            )
        )
        self.body.addWidget(self._finding)
        self.body.addWidget(self._choosing)
        self.footer.insertWidget(0, self.swap)
        self.footer.insertWidget(0, self.to_itself)
        self.search.textChanged.connect(lambda query: self.background.latest("find", self._find(query)))
        self.results.picked.connect(self._aim_at)
        self.relations.itemDoubleClicked.connect(self.submit_button.click)
        self._aim_at(ends[1] if len(ends) > 1 else None)

    async def submit(self) -> bool:
        if self._target is None:
            raise InvalidInput("choose the record to link to", field="target_id")
        if (choice := self.relations.chosen) is None:
            raise InvalidInput("choose a relation from the list", field="relation")
        await api.link(self._session, choice, self.edge_label.text().strip())
        self._session.view.reveal([choice.source.seq, choice.target.seq])
        return True

    def _aim_at(self, target: Endpoint | None) -> None:
        self._target = target
        is_loop = target is not None and target.seq == self._source.seq
        other = "itself" if is_loop else quoted(target) if target else "…"
        self.heading.setText(f"Link {quoted(self._source)} to {other}")
        self.to_itself.setVisible(target is None and isinstance(self._source, Entity))
        self._finding.setVisible(target is None)
        self._choosing.setVisible(target is not None)
        self.swap.setVisible(target is not None and not is_loop)
        self.submit_button.setEnabled(False)
        if target:
            self.words.setFocus()
            self.background.latest("find", self._offer(target))
        else:
            self.search.setFocus()

    def _swap(self) -> None:
        if self._target:
            target = self._source
            self._source = self._target
            self._aim_at(target)

    async def _find(self, query: str) -> None:
        hits = await find_nodes(self._session, query, entities=12, notes=4)
        self.results.start_over()
        for hit in hits:
            if hit.node.seq != self._source.seq:
                self.results.add_hit(hit, words=self._session.graph.vocabulary)
        self.results.finish("Nothing matches." if query.strip() else "")

    async def _offer(self, target: Endpoint) -> None:
        choices = await api.link_choices(self._session, self._source, target)
        self.clear_refusals()
        may_coin = self._session.ontology.allows(PLAIN_LINK, End.of(self._source), End.of(target))
        self.relations.offer((self._source, target), choices, self._session.graph.vocabulary, may_coin=may_coin)
        if not (choices or may_coin):
            raise InvalidInput("no relation can join these two", field="relation")
        self.submit_button.setEnabled(True)
