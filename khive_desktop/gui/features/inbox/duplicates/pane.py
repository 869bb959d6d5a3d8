"""The duplicates tab: suggested groups at the left, and the merge of one of them at the right."""

from collections import Counter
from collections.abc import Awaitable
from functools import partial
from itertools import compress

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLineEdit, QListView, QProgressBar, QStackedWidget, QWidget

from khive_desktop.gui.features.inbox.duplicates.suggestions import Suggestions
from khive_desktop.gui.features.inbox.merge.editor import MergeEditor
from khive_desktop.gui.kit import theme
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.several import MOST_ROWS, SeveralPage
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
    STRETCH,
    ElidedLabel,
    button,
    column,
    configured,
    holder,
    icon_button,
    label,
    row,
)
from khive_desktop.gui.state.session import Session
from khive_desktop.gui.state.words import first_line
from khive_desktop.model.records import counted
from khive_desktop.model.text import folded
from khive_desktop.packs.desktop.duplicates.scanning import Group
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

# More would not fit side by side. The rest of the group stays listed, for a second merge.
_MOST_MEMBERS = 50


def _ids(reader: Reader, groups: list[Group]) -> list[list[str]]:
    id_of = {entity.seq: entity.id for entity in reader.records(ENTITIES, (s for group in groups for s in group.seqs))}
    return [[id_of[seq] for seq in group.seqs] for group in groups]


class DuplicatesPane(QWidget):
    def __init__(self, session: Session, suggestions: Suggestions) -> None:
        super().__init__()
        self._session, self._suggestions = session, suggestions
        self.shown: Group | None = None
        self._listed: list[Group] = []
        self._kind: str | None = None
        self._is_deciding = False
        self.editor = MergeEditor(session, session.background)
        self.title, self.reasons = label(role="subtitle"), label(role="muted", wrap=True)
        self.merge = button("Merge", self._merge, "primary")
        self.skip, self.reject = button("Skip", self._skip), button("Not duplicates", self._reject)
        self._keys = label("M merges, S skips, N rejects. Shift or Ctrl selects several.", "muted")
        self.several, self._pages = SeveralPage("Selected groups"), QStackedWidget()
        heading = column(self.title, self.reasons, gap=GAP_S)
        self._pages.addWidget(holder(one := column(heading, self.editor, gap=GAP_M + GAP_S)))
        self._pages.addWidget(self.several)
        one.setStretch(1, 1)
        decisions = row(self.merge, self.skip, self.reject, STRETCH, self._keys)
        page = column(self._pages, decisions, gap=GAP_M + GAP_S, margin=GAP_L)
        self.kind = configured(ChoiceBox(self._choose_kind), accessibleName="Kind")
        self.kind.setSizeAdjustPolicy(ChoiceBox.SizeAdjustPolicy.AdjustToContents)
        self.words = QLineEdit(placeholderText="Find a name", clearButtonEnabled=True)
        self.words.setAccessibleName("Find a name")
        self.state, self.bar = ElidedLabel("muted"), QProgressBar(textVisible=False)
        self.cancel = button("Cancel", suggestions.cancel, "link")
        self.scan = icon_button("Scan again", "refresh", suggestions.scan)
        top = row(GAP_M, self.state, self.cancel, self.scan, gap=0)
        top.setStretch(1, 1)
        above = column(row(self.kind, self.words), top, self.bar, gap=GAP_S)
        self.listing = Listing("Groups of duplicates", self._row, above, holder(page))
        self.listing.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.merge_certain = button("", lambda: self._merge_groups([each for each in self._listed if each.certain]))
        self.listing.side.addWidget(self.merge_certain)
        for key, decision in (("M", self.merge), ("S", self.skip), ("N", self.reject)):
            self.listing.add_key(key, decision)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(self._moved)
        self.listing.list.selectionModel().selectionChanged.connect(self._show_selection)
        self.words.textChanged.connect(self._list)
        self.words.returnPressed.connect(self.listing.setFocus)
        self.editor.changed.connect(self._offer_decisions)
        suggestions.changed.subscribe(self._list)
        suggestions.progressed.subscribe(self._show_state)
        self._list()

    def showEvent(self, event: QShowEvent) -> None:
        self._suggestions.scan_if_due()
        self._list()

    def merge_all_certain(self) -> None:
        self._merge_groups(self._suggestions.certain)

    def _merge_groups(self, groups: list[Group]) -> None:
        async def merge() -> None:
            await self._session.do(
                "desktop.merge_groups", groups=await self._session.read(partial(_ids, groups=groups))
            )

        if not self._is_deciding:
            self._decide(merge())

    def _choose_kind(self, kind: str | None) -> None:
        self._kind = kind
        self._list()
        self.listing.go_to(0)
        self.listing.setFocus()

    def _narrow(self) -> None:
        """To the chosen kind, and to the groups in which some name has the words that were typed."""
        nodes, groups = self._session.graph.nodes, self._suggestions.open
        kinds = [nodes.kind.at(at) for at in nodes.locate(group.seqs[0] for group in groups)]
        counts = dict.fromkeys(filter(None, [self._kind]), 0) | Counter(kinds)
        offered: dict[str | None, str] = {kind: f"{kind}  {count:,}" for kind, count in sorted(counts.items())}
        self.kind.offer({None: "All kinds"} | offered, self._kind)
        self._listed = [group for group, kind in zip(groups, kinds, strict=True) if self._kind in (None, kind)]
        if words := folded(self.words.text()).split():
            names = (folded(" ".join(nodes.label[nodes.locate(group.seqs)])) for group in self._listed)
            self._listed = list(compress(self._listed, [all(word in each for word in words) for each in names]))

    def _row(self, group: Group) -> Row:
        nodes = self._session.graph.nodes
        rows = [place for place in nodes.locate(group.seqs[:6]).tolist() if place >= 0]
        first, *others = [first_line(nodes.label[place]) for place in rows] or [""]
        sureness = ("Certain", "success") if group.certain else (f"{min(group.score, 0.99):.0%}", "muted")
        icon = theme.kind_icon(nodes.kind.at(rows[0])) if rows else None
        count = f"{len(group.seqs) - 1} more: " if len(group.seqs) > 2 else ""
        return Row(first, count + "; ".join(others) or " ", *sureness, icon)

    def _list(self) -> None:
        suggestions = self._suggestions
        if suggestions.stage:
            advice = "Looking for entities that seem to be the same thing…"
        elif suggestions.open:
            advice = f"No group of that {'name' if self.words.text() else 'kind'} is left to look at."
        elif suggestions.has_scanned and self._session.view.filters:
            advice = "No duplicates pass the filters, which are beside the Graph tab."
        elif suggestions.has_scanned:
            advice = "No duplicates are left to look at. To merge two by hand, select them on the canvas and press M."
        else:
            advice = "The scan was stopped. The button above the list starts it again."
        if self.isVisible():
            self._narrow()
            self.listing.show_items(self._listed, lambda group: group.seqs, advice)
        certain = sum(group.certain for group in self._listed)
        self.merge_certain.setText(f"Merge the {certain:,} certain {'group' if certain == 1 else 'groups'}")
        self.merge_certain.setVisible(certain > 0)
        self._show_state()

    def _show_state(self) -> None:
        suggestions, is_scanning = self._suggestions, bool(self._suggestions.stage)
        found = counted(len(suggestions.open), "group")
        if len(self._listed) < len(suggestions.open):
            found = f"{len(self._listed):,} of {found}"
        found += " within the graph's filters" * bool(self._session.view.filters)
        found += ", from before some changes" * suggestions.is_outdated
        self.state.set_whole(suggestions.stage or found)
        self.bar.setValue(round(100 * suggestions.fraction))
        for widget in (self.bar, self.cancel):
            widget.setVisible(is_scanning)
        self.scan.setVisible(not is_scanning)

    def _moved(self) -> None:
        self._session.background.latest(self, self._show(self.listing.current))

    async def _show(self, group: Group | None) -> None:
        was, self.shown = self.shown, None
        if group is None:
            return
        seqs = group.seqs[:_MOST_MEMBERS]
        found = {
            entity.seq: entity for entity in await self._session.read(lambda reader: reader.records(ENTITIES, seqs))
        }
        members = [found[seq] for seq in seqs if seq in found]
        self.shown = group
        self.reasons.setText("Why: " + "; ".join(group.reasons))
        # An unrelated change must not wipe the choices made so far.
        if members and (group != was or members != self.editor.plan.members):
            self.editor.start(members, survivor=0)

    def _show_selection(self) -> None:
        if len(groups := self.listing.selected) == 1 and groups != [self.listing.current]:
            # Ctrl and a click have taken the current row out of the selection.
            self.listing.go_to(self._listed.index(groups[0]))
        if len(groups) > 1:
            members = sum(len(group.seqs) for group in groups)
            summary = (
                f"{members:,} entities become {len(groups):,}, in one step that Undo takes back. "
                "The first of each keeps its name and values, and the other names become its aliases."
            )
            self.several.show_rows(
                f"Merge {counted(len(groups), 'group')}", summary, list(map(self._row, groups[:MOST_ROWS]))
            )
        self._pages.setCurrentIndex(int(len(groups) > 1))
        self._offer_decisions()

    def _offer_decisions(self) -> None:
        plan, is_one = self.editor.plan, not self._pages.currentIndex()
        if not plan.members:
            return
        self.title.setText(plan.title)
        self.merge.setText(plan.action if is_one else self.several.title.text())
        self.merge.setEnabled(not (is_one and self.editor.is_refused))
        for widget in (self.skip, self.reject, self._keys):
            widget.setVisible(is_one)

    def _merge(self) -> None:
        if len(groups := self.listing.selected) > 1:
            self._merge_groups(groups)
        elif self.shown:
            plan = self.editor.plan
            left_out = [plan.members[place].id for place in sorted(plan.left_out)]
            self._decide(self._session.do("desktop.merge", apart_from=left_out, **plan.arguments()))

    def _reject(self) -> None:
        if self.shown:
            self._decide(self._session.do("desktop.not_duplicates", ids=[each.id for each in self.editor.plan.members]))

    def _skip(self) -> None:
        self.listing.setFocus()
        self.listing.go_to((self.listing.list.currentIndex().row() + 1) % len(self.listing.model.items))

    def _decide(self, writing: Awaitable[object]) -> None:
        """Until the next group is shown, a second press has nothing to act on."""

        async def decide() -> None:
            try:
                await writing
            except Exception:
                self._moved()
                raise
            finally:
                self._is_deciding = False

        self.shown, self._is_deciding = None, True
        self.listing.setFocus()
        self._session.background.spawn(decide())
