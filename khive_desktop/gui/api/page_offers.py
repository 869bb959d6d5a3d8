"""What a page's editor can offer after `[[`, `#` and `@`."""

import re
from collections import Counter
from collections.abc import Awaitable, Container, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from khive_desktop.formats.markdown_html import headings_of
from khive_desktop.formats.markdown_tags import valid_tag
from khive_desktop.formats.references.citing import short_authors
from khive_desktop.formats.references.names import parse_name
from khive_desktop.gui.api.core import Core
from khive_desktop.model.pages import PLACEHOLDER_TAG
from khive_desktop.model.records import Entity
from khive_desktop.model.text import folded
from khive_desktop.packs.desktop.pages.adding_links import link_address
from khive_desktop.packs.desktop.pages.folders.targets import last_part, path_key
from khive_desktop.packs.desktop.pages.reading import StoredPage, pages_of
from khive_desktop.store import citable
from khive_desktop.store.reader import Reader

_USABLE_KEY = re.compile(r"\w(?:[\w:.#$%&+?<>~/-]*\w)?")


class Paper(NamedTuple):
    """`key` is empty if it has none yet. The last two are folded: what is most often typed for it, and all."""

    id: str
    namespace: str
    key: str
    title: str
    authors: list[str]
    year: str
    likely_words: str
    words: str

    @property
    def byline(self) -> str:
        return " ".join(filter(None, (short_authors(list(map(parse_name, self.authors[:3]))), self.year)))

    @property
    def is_citable_by_key(self) -> bool:
        return bool(_USABLE_KEY.fullmatch(self.key))

    def new_key(self, taken: Container[str]) -> str:
        """Such as vaswani2017. `taken` are in lower case."""
        name = parse_name(self.authors[0]).family if self.authors else " ".join(self.title.split()[:2])
        start = (re.sub(r"[\W_]", "", folded(name))[:30] or "paper") + self.year
        return next(key for number in count(1) if (key := start + f"-{number}" * (number > 1)) not in taken)


def _papers(reader: Reader) -> list[Paper]:
    found = []
    for entity_id, namespace, title, key, authors, date in citable.papers(reader):
        names = [name.strip() for name in re.split(r';| and |"', authors.strip("[]")) if name.strip(", ")]
        year = digits[0] if (digits := re.search(r"\d{4}", date)) else ""
        likely = folded(" ".join(["", *names[:1], year, key]))
        words = f"{likely} {folded(f'{authors} {title}')}"
        found.append(Paper(entity_id, namespace, key, title, names, year, likely, words))
    return found


async def papers(core: Core) -> list[Paper]:
    """The newest first."""
    return await core.read(_papers)


def papers_matching(every: Sequence[Paper], typed: str) -> list[Paper]:
    """Each typed word starts a word of its authors, year, title or key."""
    words = folded(typed).split()
    starts = [re.compile(rf"(?<![a-z]){re.escape(word)}") for word in words]
    found = [paper for paper in every if all(start.search(paper.words) for start in starts)]
    return sorted(found, key=lambda paper: -sum(word in paper.likely_words for word in words))


def give_key(core: Core, paper: Paper, key: str) -> Awaitable[object]:
    return core.do("update", id=paper.id, namespace=paper.namespace, properties={"citation_key": key})


def tags(core: Core) -> Counter[str]:
    """As a page writes them, with how many records have each."""
    held = core.graph.nodes.tags
    counts: Counter[str] = Counter()
    for names, records in zip(held.values, np.bincount(held.codes, minlength=len(held.values)).tolist(), strict=True):
        for name in names:
            counts[name] += records
    del counts[PLACEHOLDER_TAG]
    written: Counter[str] = Counter()
    for name, records in (+counts).items():
        written[valid_tag(name)] += records
    return written


async def addresses(core: Core, page: StoredPage, targets: Sequence[Entity]) -> list[str]:
    """What stands between [[ and ]] in that page for each."""
    return await core.read(lambda reader: [link_address(reader, page, target) for target in targets])


async def headings(core: Core, page: StoredPage, name: str) -> list[str]:
    """Of the page of that name, one in the same folder first. With no name, of `page` itself."""

    def remoteness(other: StoredPage) -> tuple[bool, bool, int, str]:
        path = path_key(other.path or "")
        return other.folder_id != page.folder_id, not path.endswith(path_key(name)), len(path), path

    def read(reader: Reader) -> list[str]:
        named = [each for entity in reader.entities_named(last_part(name)) for each in pages_of(reader, entity)]
        meant = min(named, key=remoteness, default=None) if name else page
        return headings_of(meant.text) if meant else []

    return await core.read(read)
