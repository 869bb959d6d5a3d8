"""The suggested groups of duplicates, and the merge of the chosen one."""

from collections import Counter
from collections.abc import Awaitable, Sequence
from itertools import compress

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QLayout, QLineEdit, QListView, QProgressBar, QStackedWidget, QWidget

from khive_desktop.gui.api import duplicates as api
from khive_desktop.gui.api import merging
from khive_desktop.gui.api.duplicates import Group
from khive_desktop.gui.features.inbox.decisions import Decision, DecisionBar
from khive_desktop.gui.features.inbox.duplicates.suggestions import Suggestions
from khive_desktop.gui.features.inbox.duplicates.versions import VersionsPage, earliest_first
from khive_desktop.gui.features.inbox.merge.dialog import MergeDialog
from khive_desktop.gui.features.inbox.merge.editor import MergeEditor
from khive_desktop.gui.kit import marks
from khive_desktop.gui.kit.choice_box import ChoiceBox
from khive_desktop.gui.kit.drafts import Fields
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.several import MOST_ROWS, SeveralPage
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import (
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
from khive_desktop.model.records import Entity, counted
from khive_desktop.model.text import folded

# More would not fit side by side. The rest of the group stays listed, for a second merge.
_MOST_MEMBERS = 50
_NO_WORKS = ("person", "org")
# Where the list is above, the choices need the height more.
_LIST_SHARE = 0.3


class DuplicatesPane(QWidget):
    """`shown` is the group in the editor, once it is there."""

    def __init__(self, session: Session, suggestions: Suggestions) -> None:
        super().__init__()
        self._session = session
        self._suggestions = suggestions
        self.shown: Group | None = None
        self._members: list[Entity] = []
        self._listed: list[Group] = []
        self._kind: str | None = None
        self._is_deciding = False
        self.listing = Listing("Groups of duplicates", self._row, self._above_the_list(), self._page())
        self.listing.list_share = _LIST_SHARE
        self.listing.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.merge_certain = button("", lambda: self._merge_groups([each for each in self._listed if each.certain]))
        self.listing.side.addWidget(self.merge_certain)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(self._moved)
        self.listing.list.selectionModel().selectionChanged.connect(self._show_selection)
        self.words.textChanged.connect(self._list)
        self.words.returnPressed.connect(self.listing.setFocus)
        self.editor.changed.connect(self._offer_decisions)
        self.editor.typing_ended.connect(self.listing.setFocus)
        self.decisions.deciding.connect(self.listing.setFocus)
        suggestions.changed.connect(self._list)
        suggestions.progressed.connect(self._show_state)
        self._list()

    def showEvent(self, event: QShowEvent) -> None:
        self._suggestions.scan_if_due()
        self._list()

    def draft_fields(self) -> Fields:
        return self.editor.draft_fields()

    def _above_the_list(self) -> QLayout:
        self.kind = configured(ChoiceBox(self._choose_kind), accessibleName="Kind")
        self.kind.setSizeAdjustPolicy(ChoiceBox.SizeAdjustPolicy.AdjustToContents)
        self.words = QLineEdit(placeholderText="Find a name", clearButtonEnabled=True)
        self.words.setAccessibleName("Find a name")
        self.state = ElidedLabel("muted")
        self.bar = QProgressBar(textVisible=False)
        self.cancel = button("Cancel", self._suggestions.cancel, "link")
        self.scan = icon_button("Scan again", "refresh", self._suggestions.scan)
        scanning = row(GAP_M, self.state, self.cancel, self.scan, gap=0)
        scanning.setStretchFactor(self.state, 1)
        return column(row(self.kind, self.words), scanning, self.bar, gap=GAP_S)

    def _page(self) -> QWidget:
        self.title = label(role="subtitle")
        self.reasons = label(role="muted", wrap=True)
        self.editor = MergeEditor(self._session, self._session.background)
        self.several = SeveralPage("Selected groups")
        self.versions = VersionsPage()
        self.decisions = DecisionBar(
            self,
            accept=Decision("Merge", self._accept),
            dismiss=Decision("Not duplicates", self._keep_apart, keys=("N",)),
            skip=Decision("Skip", self._skip),
            edit=Decision("Edit", self.editor.start_typing),
            rare=[
                Decision("Versions of one work", self._link_versions, keys=("V",)),
                Decision("Merge…", self._merge, keys=("M",)),
            ],
        )
        one = column(column(self.title, self.reasons, gap=GAP_S), self.editor)
        one.setStretchFactor(self.editor, 1)
        self._pages = QStackedWidget()
        self._pages.addWidget(holder(one))
        self._pages.addWidget(self.several)
        self._pages.addWidget(self.versions)
        self._pages.setContentsMargins(GAP_L, GAP_L - GAP_S, GAP_L, GAP_M)
        return holder(column(self._pages, self.decisions, gap=0))

    def _merge_groups(self, groups: list[Group]) -> None:
        if not self._is_deciding:
            self._decide(api.merge_groups(self._session, groups))

    def _choose_kind(self, kind: str | None) -> None:
        self._kind = kind
        self._list()
        self.listing.go_to(0)
        self.listing.setFocus()

    def _narrow(self) -> None:
        """To the chosen kind, and to the groups in which some name has the words that were typed."""
        nodes = self._session.graph.nodes
        groups = self._suggestions.open
        kinds = [nodes.word.at(at) for at in nodes.locate(group.seqs[0] for group in groups)]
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
        if group.are_versions:
            sureness = "Versions", "muted"
        icon = marks.row_mark(self._session.graph, rows[0]) if rows else None
        count = f"{len(group.seqs) - 1} more: " if len(group.seqs) > 2 else ""
        return Row(first, count + "; ".join(others) or " ", *sureness, icon)

    def _list(self) -> None:
        suggestions = self._suggestions
        if suggestions.stage:
            advice = "Looking for entities that seem to be the same thing…"
        elif suggestions.open:
            advice = f"No group of that {'name' if self.words.text() else 'kind'} is left. Widen the choice above."
        elif suggestions.undecided:
            advice = "No duplicates pass the filters. Clear them above the Map or the Library to see the rest."
        elif suggestions.has_scanned:
            advice = "No duplicates are left to look at. To merge two by hand, select them on the Map and press M."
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
        suggestions = self._suggestions
        is_scanning = bool(suggestions.stage)
        found = counted(len(suggestions.undecided), "group")
        if len(self._listed) < len(suggestions.undecided):
            found = f"{len(self._listed):,} of {found}"
        if len(suggestions.open) < len(suggestions.undecided):
            found += ", within the filters"
        if suggestions.is_outdated:
            found += ", from before some changes"
        self.state.set_whole(suggestions.stage or found)
        self.bar.setValue(round(100 * suggestions.fraction))
        for widget in (self.bar, self.cancel):
            widget.setVisible(is_scanning)
        self.scan.setVisible(not is_scanning)

    def _moved(self) -> None:
        self._session.background.latest(self, self._show(self.listing.current))

    async def _show(self, group: Group | None) -> None:
        was = self.shown
        self.shown = None
        if group is None:
            return
        members = await api.members(self._session, group.seqs[:_MOST_MEMBERS])
        self.shown = group
        self._members = members
        self.reasons.setText("Why: " + "; ".join(group.reasons))
        # An unrelated change must not wipe the choices made so far.
        if group.are_versions:
            self.versions.show_versions(members, group.reasons)
        elif members and (group != was or members != self.editor.plan.members):
            self.editor.start(members, survivor=0)
        self._offer_decisions()

    def _show_selection(self) -> None:
        if len(groups := self.listing.selected) == 1 and groups != [self.listing.current]:
            # Ctrl and a click have taken the current row out of the selection.
            self.listing.go_to(self._listed.index(groups[0]))
        if len(groups) > 1:
            self._sum_up(self._chosen(), len(groups))
        self._offer_decisions()

    def _chosen(self) -> list[Group]:
        """Of the selected, those that one decision covers: versions are never merged along with duplicates."""
        selected = self.listing.selected
        return [group for group in selected if not group.are_versions] or selected

    def _sum_up(self, groups: list[Group], selected: int) -> None:
        if groups[0].are_versions:
            title = f"Link the versions of {counted(len(groups), 'work')}"
            summary = "Later versions are linked to their original by “version of”, in one step that Undo takes back."
        else:
            title = f"Merge {counted(len(groups), 'group')}"
            summary = (
                f"{sum(len(group.seqs) for group in groups):,} entities become {len(groups):,}, in one step that Undo "
                "takes back. The first of each keeps its name and values, and the other names become its aliases."
            )
        if len(groups) < selected:
            summary += " The selected versions are left as they are."
        self.several.show_rows(title, summary, list(map(self._row, groups[:MOST_ROWS])))

    def _offer_decisions(self) -> None:
        plan, decisions, chosen = self.editor.plan, self.decisions, self._chosen()
        if not (chosen and self._members):
            return
        is_one, are_versions = len(self.listing.selected) == 1, chosen[0].are_versions
        is_editing = is_one and not are_versions and bool(plan.members)
        self._pages.setCurrentIndex(1 if not is_one else 2 if are_versions else 0)
        if is_editing:
            self.title.setText(plan.title)
        action = "Link as versions" if are_versions else plan.action
        decisions.accept.setText(action if is_one else self.several.title.text())
        decisions.accept.setEnabled(not (is_editing and self.editor.is_refused))
        decisions.dismiss.setText("Unrelated" if are_versions else "Not duplicates")
        link, merge = decisions.rare
        decisions.same_as_accept = link if are_versions else merge
        decisions.dismiss.setVisible(is_one)
        decisions.skip.setVisible(is_one)
        decisions.edit.setVisible(is_editing)
        link.setVisible(is_editing and self._members[0].kind not in _NO_WORKS)
        merge.setVisible(is_one and are_versions)
        decisions.fit()

    def _accept(self) -> None:
        if any(group.are_versions for group in self._chosen()):
            self._link_versions()
        else:
            self._merge()

    def _merge(self) -> None:
        if len(self.listing.selected) > 1:
            self._merge_groups(self._chosen())
        elif self.shown and self.shown.are_versions:
            MergeDialog(self, self._session, self._members).open()
        elif self.shown:
            plan = self.editor.plan
            left_out = [plan.members[place].id for place in sorted(plan.left_out)]
            self._decide(merging.merge(self._session, plan.as_merge(), apart_from=left_out))

    def _link_versions(self) -> None:
        if self.shown is None or self._is_deciding:
            return
        plan = self.editor.plan
        works: list[Sequence[int]] = [group.seqs for group in self._chosen() if group.are_versions]
        works = works or [earliest_first([plan.members[place] for place in plan.included])]
        self._decide(api.link_versions(self._session, works))

    def _skip(self) -> None:
        self.listing.skip()

    def _keep_apart(self) -> None:
        if self.shown:
            self._decide(api.keep_apart(self._session, self._members))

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

        self.shown = None
        self._is_deciding = True
        self.listing.setFocus()
        self._session.background.spawn(decide())
