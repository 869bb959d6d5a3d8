"""The names that several entities have, where pages use the chosen one, and what it could mean."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from khive_desktop.gui.api import open_links as api
from khive_desktop.gui.api.open_links import OpenLink
from khive_desktop.gui.features.inbox.decisions import Decision, DecisionBar
from khive_desktop.gui.features.inbox.waiting import Waiting
from khive_desktop.gui.kit import marks, theme
from khive_desktop.gui.kit.lazy_list import LazyList
from khive_desktop.gui.kit.listing import Listing, Row
from khive_desktop.gui.kit.theme import GAP_L, GAP_M, GAP_S
from khive_desktop.gui.kit.widgets import ElidedLabel, button, column, holder, label, row, show_text
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Entity, counted, kind_word, shortened

_NONE_LEFT = "No link is in doubt. When several entities have the name in a [[link]], you choose among them here."
_LONGEST_SENTENCE = 140


def _link_row(link: OpenLink) -> Row:
    detail = f"{counted(len(link.pages), 'page')} in {link.folder or 'the store'}"
    return Row(link.name, detail, f"{len(link.candidates):,} fit", icon=theme.icon("link-variant"))


class LinksPane(QWidget):
    """`search` asks for any record, with a prompt, and hands its seq on."""

    def __init__(
        self, session: Session, links: Waiting[OpenLink], search: Callable[[str, Callable[[int], object]], None]
    ) -> None:
        super().__init__()
        self._session = session
        self._links = links
        self._search = search
        self._shown: OpenLink | None = None
        self._origins: dict[str, str] = {}
        about = label("Links that could mean more than one thing", "muted", wrap=True)
        self._resolve = button("", self._resolve_all)
        above = column(row(GAP_M, about, gap=0), self._resolve)
        self.listing = Listing("Links in doubt", _link_row, above, self._page(), list_width=260)
        self.setLayout(column(self.listing))
        self.setFocusProxy(self.listing)
        self.listing.moved.connect(self._moved)
        self.candidates.clicked.connect(self._inspect)
        self.candidates.activated.connect(self._inspect)
        links.changed.connect(self._list)
        self._list()

    def showEvent(self, event: QShowEvent) -> None:
        self._links.watch(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self._links.watch(False)

    async def turn_to(self, placeholder_seq: int) -> None:
        await self._links.keep_up()
        seqs = [link.placeholder.seq for link in self.listing.model.items]
        if placeholder_seq in seqs:
            self.listing.go_to(seqs.index(placeholder_seq))
            self.candidates.setFocus()

    def _page(self) -> QWidget:
        self.title = ElidedLabel(role="subtitle")
        self.mention = label(role="muted", wrap=True)
        self.candidates: LazyList[Entity] = LazyList("What it could mean", self._candidate_row)
        self.candidates.setProperty("role", "boxed")
        self.decisions = DecisionBar(
            self,
            accept=Decision("Link", self._accept),
            dismiss=Decision("None", partial(self._choose, None)),
            skip=Decision("Skip", self._skip),
            edit=Decision("Other…", self._ask_for_another),
        )
        holds = label("Your answer holds for later pages there too. No file is changed.", "muted", wrap=True)
        detail = column(self.title, self.mention, self.candidates, holds)
        detail.setStretchFactor(self.candidates, 1)
        detail.setContentsMargins(GAP_L, GAP_L - GAP_S, GAP_L, GAP_M)
        return holder(column(detail, self.decisions, gap=0))

    def _candidate_row(self, entity: Entity) -> Row:
        mark = marks.node_mark(entity, self._session.graph.vocabulary)
        return Row(entity.name, self._origins.get(entity.id, "…"), kind_word(entity), icon=mark)

    def _list(self) -> None:
        listed = self._links.listed
        if self.isVisible() or listed is None:
            clear = sum(link.is_clear for link in listed or ())
            self._resolve.setText(f"Link the {clear:,} with one match")
            self._resolve.setVisible(bool(clear))
            advice = "Looking through the links…" if listed is None else _NONE_LEFT
            self.listing.show_items(listed or [], lambda link: (link.name, link.folder_id), advice)

    def _moved(self) -> None:
        link = self.listing.current
        was, self._shown = self._shown, link
        if link and link != was:
            self.title.setText(f"Which is [[{link.name}]]?")
            self._offer(link)
            self._session.background.latest(self, self._describe(link))

    def _offer(self, link: OpenLink) -> None:
        chosen = self.candidates.current
        ids = [entity.id for entity in link.candidates]
        self.candidates.replace(link.candidates, ids.index(chosen.id) if chosen and chosen.id in ids else 0)

    async def _describe(self, link: OpenLink) -> None:
        sentence, self._origins = await api.context(self._session, link)
        show_text(self.mention, f"{shortened(link.pages[0].name)}: “{shortened(sentence, _LONGEST_SENTENCE)}”")
        self._offer(link)

    def _inspect(self) -> None:
        if entity := self.candidates.current:
            self._session.view.select([entity.seq])

    def _skip(self) -> None:
        self.listing.skip()

    def _accept(self) -> None:
        if entity := self.candidates.current:
            self._choose(entity.id)

    def _ask_for_another(self) -> None:
        if link := self._shown:
            self._search(f"Link [[{shortened(link.name)}]] to…", partial(self._choose_found, link))

    def _choose_found(self, link: OpenLink, seq: int) -> None:
        self._links.decide(partial(api.choose_found, self._session, link, seq))

    def _choose(self, entity_id: str | None) -> None:
        if self._shown:
            self._links.decide(partial(api.choose, self._session, self._shown, entity_id))

    def _resolve_all(self) -> None:
        self._links.decide(partial(api.resolve_all, self._session))
