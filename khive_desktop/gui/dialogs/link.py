"""Links two records by keyboard, or with a label of the user's own."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from khive_desktop.gui.dialogs.base import Dialog
from khive_desktop.gui.finding import Results, find_nodes
from khive_desktop.gui.linking import Choice, link_choices, write_link
from khive_desktop.gui.rows import ASIDE, TwoLines
from khive_desktop.gui.session import Session
from khive_desktop.gui.widgets import button, column, holder
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import Endpoint, quoted
from khive_desktop.model.relations import PLAIN_LINK

_LIST_HEIGHT = 250


class LinkDialog(Dialog):
    """With one record in `ends`, it first asks for the other."""

    def __init__(self, parent: QWidget, session: Session, ends: Sequence[Endpoint], *, labelled: bool = False) -> None:
        super().__init__(parent, "Link", "Link", 560)
        self._session, self._source, self._labelled = session, ends[0], labelled
        self._target: Endpoint | None = None
        self._choices: list[Choice] = []
        self.search = QLineEdit(placeholderText="Type a name")
        self.results = Results(self.search)
        self.results.setFixedHeight(_LIST_HEIGHT)
        self.relations, self.own_words = QListWidget(), QLineEdit(placeholderText="such as “married to”")
        self.relations.setProperty("role", "boxed")
        self.relations.setItemDelegate(TwoLines(self.relations))
        self.relations.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.swap = button("Swap the ends", self._swap, "link")
        self._finding = holder(column(self.field("To", self.search, "target_id"), self.results))
        self._choosing = holder(
            column(self.field("Relation", self.relations, "relation"), self.field("Label (optional)", self.own_words))
        )
        self.body.addWidget(self._finding)
        self.body.addWidget(self._choosing)
        self.footer.insertWidget(0, self.swap)
        self.search.textChanged.connect(lambda query: self.tasks.latest("find", self._find(query)))
        self.results.picked.connect(self._aim_at)
        self.relations.itemDoubleClicked.connect(self.submit_button.click)
        self._aim_at(ends[1] if len(ends) > 1 else None)

    async def submit(self) -> bool:
        if not self._choices:
            raise InvalidInput("choose the record to link to", field="target_id")
        await write_link(self._session, self._choices[self.relations.currentRow()], self.own_words.text().strip())
        self._session.view.reveal([end.seq for end in self._choices[0][:2] if isinstance(end, Endpoint)])
        return True

    def _aim_at(self, target: Endpoint | None) -> None:
        self._target, self._choices = target, []
        self.heading.setText(f"Link {quoted(self._source)} to {quoted(target) if target else '…'}")
        self._finding.setVisible(target is None)
        self._choosing.setVisible(target is not None)
        self.swap.setVisible(target is not None)
        self.submit_button.setEnabled(False)
        if target:
            (self.own_words if self._labelled else self.relations).setFocus()
            self.tasks.latest("find", self._offer(target))
        else:
            self.search.setFocus()

    def _swap(self) -> None:
        if self._target:
            self._source, target = self._target, self._source
            self._aim_at(target)

    async def _find(self, query: str) -> None:
        hits = await find_nodes(self._session, query, 12, 4)
        self.results.start_over()
        for hit in hits:
            if hit.node.seq != self._source.seq:
                self.results.add_hit(hit)
        self.results.finish("Nothing matches." if query.strip() else "")

    async def _offer(self, target: Endpoint) -> None:
        self._choices = choices = await link_choices(self._session, self._source, target)
        self.clear_refusals()
        self.relations.clear()
        for choice in choices:
            reverse = "" if choice.source is self._source else " (the other way)"
            QListWidgetItem(choice.words + reverse, self.relations).setData(ASIDE, choice.meaning)
        if not choices:
            raise InvalidInput("no relation can join these two", field="relation")
        plain = (place for place, choice in enumerate(choices) if self._labelled and choice.relation == PLAIN_LINK)
        self.relations.setCurrentRow(next(plain, 0))
        self.submit_button.setEnabled(True)
