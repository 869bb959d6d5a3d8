"""What the editor offers: pages and entities after `[[`, their headings after `#` there, tags, and papers after `@`."""

import asyncio
import re
from collections import Counter
from typing import Literal, NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QStandardItem

from khive_desktop.gui.api import page_offers
from khive_desktop.gui.api.page_offers import Paper
from khive_desktop.gui.api.pages import StoredPage
from khive_desktop.gui.api.records import records
from khive_desktop.gui.api.search import find_nodes
from khive_desktop.gui.kit import marks, theme
from khive_desktop.gui.kit.completing import OFFERS_IN_SIGHT
from khive_desktop.gui.kit.rows import ASIDE, DETAIL
from khive_desktop.gui.state.session import Session
from khive_desktop.model.records import Entity
from khive_desktop.model.text import folded

#: The role under which an offer holds the words that it stands for.
WRITTEN = Qt.ItemDataRole.UserRole + 20

Sort = Literal["link", "heading", "tag", "paper"]

# The first that fits the line up to the cursor wins.
_STARTS: dict[Sort, re.Pattern[str]] = {
    "paper": re.compile(r"(?<![^\s\[;(-])@(?P<typed>(?:[^\s@\[\],;][^@\[\],;]{0,60})?)$"),
    "heading": re.compile(r"\[\[(?P<page>[^\[\]|#]{0,200})#(?P<typed>[^\[\]|#]{0,200})$"),
    "link": re.compile(r"\[\[(?P<typed>[^\[\]|#]{0,200})$"),
    # At the start of a line, a # alone begins a heading.
    "tag": re.compile(r"(?<!\S)(?!(?<![^\n])#$)#(?P<typed>[\w/-]*)$"),
}


class Begun(NamedTuple):
    """What is being typed. `page` is the one whose heading it is."""

    sort: Sort
    typed: str
    page: str = ""


def begun_in(line: str) -> Begun | None:
    for sort, pattern in _STARTS.items():
        if found := pattern.search(line[-500:]):
            return Begun(sort, **found.groupdict())
    return None


def _has_words(text: str, typed: str) -> bool:
    return all(word in folded(text) for word in folded(typed).split())


def _offer(icon: QIcon, text: str, written: str, aside: str = "", detail: str = "") -> QStandardItem:
    item = QStandardItem(icon, text)
    item.setData(written, WRITTEN)
    item.setData(aside, ASIDE)
    item.setData(detail, DETAIL)
    return item


class Completion:
    """It reads the tags and the papers once for each word that is begun."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._papers: list[Paper] | None = None
        self._tags: Counter[str] | None = None

    def end(self) -> None:
        self._papers = None
        self._tags = None

    async def offers(self, begun: Begun, page: StoredPage) -> list[QStandardItem]:
        if begun.sort == "link":
            return await self._links(begun.typed, page)
        if begun.sort == "heading":
            headings = await page_offers.headings(self._session, page, begun.page.strip())
            fitting = (each for each in headings if _has_words(each, begun.typed))
            plain = (" ".join(re.sub(r"[\[\]|#^]", " ", each).split()) for each in fitting)
            return [_offer(theme.icon("format-header-pound"), each, each) for each in plain]
        return await (self._tags_like(begun.typed) if begun.sort == "tag" else self._papers_like(begun.typed))

    def key_of(self, paper_id: str) -> str:
        """A paper that has no citation key is given one."""
        papers = self._papers or []
        paper = next(each for each in papers if each.id == paper_id)
        if paper.key:
            return paper.key
        key = paper.new_key({each.key.lower() for each in papers})
        self._session.background.spawn(page_offers.give_key(self._session, paper, key))
        return key

    async def _entities_like(self, typed: str) -> list[Entity]:
        if not typed.strip():
            nodes = self._session.graph.nodes
            newest = nodes.seq[~nodes.is_note][-OFFERS_IN_SIGHT:].tolist()
            return [each for each in await records(self._session, newest[::-1]) if isinstance(each, Entity)]
        found = (hit.node for hit in await find_nodes(self._session, typed, 3 * OFFERS_IN_SIGHT, 0))
        return [
            node
            for node in found
            if isinstance(node, Entity)
            and _has_words(" ".join([node.name, *(a["alias"] for a in node.aliases)]), typed)
        ][:OFFERS_IN_SIGHT]

    async def _links(self, typed: str, page: StoredPage) -> list[QStandardItem]:
        entities = await self._entities_like(typed)
        addresses = await page_offers.addresses(self._session, page, entities)
        return [
            _offer(
                marks.node_mark(entity, self._session.graph.vocabulary),
                address if "/" in address and "|" not in address else entity.name,
                address,
                entity.own_kind or entity.kind,
            )
            for entity, address in zip(entities, addresses, strict=True)
        ]

    async def _tags_like(self, typed: str) -> list[QStandardItem]:
        """None once a whole tag has been typed, so that Enter ends the line."""
        if self._tags is None:
            self._tags = await asyncio.to_thread(page_offers.tags, self._session)
        wanted = typed.casefold()
        fitting = [(tag, count) for tag, count in self._tags.most_common() if wanted in tag.casefold()]
        fitting.sort(key=lambda each: not each[0].casefold().startswith(wanted))
        icon = theme.icon("pound")
        return (
            []
            if typed in self._tags
            else [_offer(icon, tag, tag, f"{count:,}") for tag, count in fitting[:OFFERS_IN_SIGHT]]
        )

    async def _papers_like(self, typed: str) -> list[QStandardItem]:
        if self._papers is None:
            self._papers = await page_offers.papers(self._session)
        found = await asyncio.to_thread(page_offers.papers_matching, self._papers, typed)
        citable = [paper for paper in found[: 3 * OFFERS_IN_SIGHT] if paper.is_citable_by_key or not paper.key]
        icon = theme.kind_icon("document")
        return [
            _offer(icon, paper.title, paper.id, detail=" · ".join(filter(None, (paper.byline, paper.key))))
            for paper in citable[:OFFERS_IN_SIGHT]
        ]
