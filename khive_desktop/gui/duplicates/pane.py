"""The duplicates tab: suggested groups at the left, and the merge of one of them at the right."""

from collections.abc import Awaitable
from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from khive_desktop.gui import theme
from khive_desktop.gui.duplicates.suggestions import Suggestions
from khive_desktop.gui.merge.editor import MergeEditor
from khive_desktop.gui.panes.listing import Listing, Row
from khive_desktop.gui.session import Session
from khive_desktop.gui.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.widgets import STRETCH, ElidedLabel, button, column, holder, icon_button, label, row
from khive_desktop.gui.words import first_line
from khive_desktop.model.records import counted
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
        self.editor = MergeEditor(session, session.tasks)
        self.title, self.reasons = label(role="subtitle"), label(role="muted", wrap=True)
        self.merge = button("Merge", self._merge, "primary")
        self.skip, self.reject = button("Skip", self._skip), button("Not duplicates", self._reject)
        keys = label("M merges, S skips, N rejects", "muted")
        heading, decisions = (
            column(self.title, self.reasons, gap=GAP_S),
            row(self.merge, self.skip, self.reject, STRETCH, keys),
        )
        page = column(heading, self.editor, decisions, gap=GAP_M + GAP_S, margin=GAP_L)
        page.setStretch(1, 1)
        self.state, self.bar = ElidedLabel("muted"), QProgressBar(textVisible=False)
        self.cancel = button("Cancel", suggestions.cancel, "link")
        self.scan = icon_button("Scan again", "refresh", suggestions.scan)
        top = row(GAP_M, self.state, self.cancel, self.scan, gap=0)
        top.setStretch(1, 1)
        self.listing = Listing("Groups of duplicates", self._row, column(top, self.bar, gap=GAP_S), holder(page))
        self.merge_certain = button("", self.merge_all_certain)
        self.listing.side.addWidget(self.merge_certain)
        for key, decision in (("M", self.merge), ("S", self.skip), ("N", self.reject)):
            self.listing.add_key(key, decision)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(self._moved)
        self.editor.changed.connect(self._follow_editor)
        suggestions.changed.subscribe(self._list)
        suggestions.progressed.subscribe(self._show_state)
        self._list()

    def showEvent(self, event: QShowEvent) -> None:
        self._suggestions.scan_if_due()
        self._list()

    def merge_all_certain(self) -> None:
        async def merge() -> None:
            groups = await self._session.read(partial(_ids, groups=self._suggestions.certain))
            await self._session.do("desktop.merge_groups", groups=groups)

        self._decide(merge())

    def _row(self, group: Group) -> Row:
        nodes = self._session.graph.nodes
        rows = [place for place in nodes.locate(group.seqs[:6]).tolist() if place >= 0]
        first, *others = [first_line(nodes.label[place]) for place in rows] or [""]
        sureness = ("Certain", "success") if group.certain else (f"{group.score:.0%}", "muted")
        icon = theme.kind_icon(nodes.kind.at(rows[0])) if rows else None
        count = f"{len(group.seqs) - 1} more: " if len(group.seqs) > 2 else ""
        return Row(first, count + "; ".join(others) or " ", *sureness, icon)

    def _list(self) -> None:
        suggestions = self._suggestions
        if suggestions.stage:
            advice = "Looking for entities that seem to be the same thing…"
        elif suggestions.has_scanned and self._session.view.filters:
            advice = "No duplicates pass the filters."
        elif suggestions.has_scanned:
            advice = "No duplicates are left to look at. To merge two by hand, select them on the canvas and press M."
        else:
            advice = "The scan was stopped. The button above the list starts it again."
        if self.isVisible():
            self.listing.show_items(suggestions.open, lambda group: group.seqs, advice)
        certain = len(suggestions.certain)
        self.merge_certain.setText(f"Merge the {certain:,} certain {'group' if certain == 1 else 'groups'}")
        self.merge_certain.setVisible(certain > 0)
        self._show_state()

    def _show_state(self) -> None:
        suggestions, is_scanning = self._suggestions, bool(self._suggestions.stage)
        found = counted(len(suggestions.open), "group") + (
            ", from before some changes" if suggestions.is_outdated else ""
        )
        self.state.set_whole(suggestions.stage or found)
        self.bar.setValue(round(100 * suggestions.fraction))
        for widget in (self.bar, self.cancel):
            widget.setVisible(is_scanning)
        self.scan.setVisible(not is_scanning)

    def _moved(self) -> None:
        self._session.tasks.latest(self, self._show(self.listing.current))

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

    def _follow_editor(self) -> None:
        self.title.setText(self.editor.plan.title)
        self.merge.setText(self.editor.plan.action)
        self.merge.setEnabled(not self.editor.is_refused)

    def _merge(self) -> None:
        if self.shown:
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

        self.shown = None
        self.listing.setFocus()
        self._session.tasks.spawn(decide())
