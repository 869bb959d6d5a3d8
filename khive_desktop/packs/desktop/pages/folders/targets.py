"""Which page or paper a link leads to."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from khive_desktop.formats.markdown import SUFFIXES, Page, is_from_notion, page_path, without_suffix
from khive_desktop.formats.markdown_links import Link, bare_doi, wikilink
from khive_desktop.model.pages import link_key, without_notion_ids
from khive_desktop.model.records import Provenance
from khive_desktop.model.values import name_key, normalized
from khive_desktop.packs.desktop.pages.folders.rows import Draft
from khive_desktop.store import folders
from khive_desktop.store.merges import other_citations

_ATTACHMENT = re.compile(
    r"""\.(avif|bmp|gif|heic|ico|jpe?g|png|svg|tiff?|webp|3gp|aac|flac|m4a|mp3|ogg|opus|wav|avi|mkv|mov|mp4|ogv|webm
    |pdf|epub|docx?|xlsx?|pptx?|od[tsp]|rtf|txt|[ct]sv|json|xml|ya?ml|html?|css|bib|zip|gz|ipynb
    |base|canvas|excalidraw|drawio)$""",
    re.VERBOSE,
)
_ANY_EXTENSION = re.compile(r"\.[a-z][a-z0-9]{0,9}$|/$|^\.\.?$")
_IN_LOGSEQ = re.compile(r"(?:^|/)(?:pages|journals)/")
_MARK_OF_A_LINK = re.compile(r"[#|^]")
_JOURNAL = re.compile(r"journals/(\d{4})_(\d\d)_(\d\d)\.md")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Wanted(NamedTuple):
    """As much of a link as is remembered."""

    target: str
    style: str
    label: str
    is_embed: bool

    @classmethod
    def of(cls, link: Link) -> "Wanted":
        return cls(link.target, link.style, link.label, link.is_embed)

    @classmethod
    def in_file(cls, link: Link, path: str) -> "Wanted":
        """To Logseq a link has no heading and no bar: they may be part of a page's name."""
        return cls.of(link._replace(target=link.written) if link.written and _IN_LOGSEQ.search(path) else link)

    def readings(self, path: str) -> list["Wanted"]:
        """What it may mean in that file, in the order to try. The last is what it means if no page answers."""
        if self.style != "wiki" or not _MARK_OF_A_LINK.search(self.target):
            return [self]
        if _IN_LOGSEQ.search(path):
            return [self, self._replace(target=wikilink(self.target).target)]
        return [self, self.before_any_mark(), self]

    def before_any_mark(self) -> "Wanted":
        """As Obsidian reads it, where no name has a #."""
        return self._replace(target=self.target.partition("#")[0].strip())

    @property
    def name(self) -> str:
        """The target as it is compared with an entity's name."""
        return name_key(without_suffix(self.target))

    @property
    def file_name(self) -> str:
        """The target as it is compared with the paths and names of files."""
        return path_key(self.target)

    @property
    def placeholder_name(self) -> str:
        name = normalized(" ".join(without_suffix(self.target).split()))
        return posixpath.basename(name) if self._is_path else name

    @property
    def entity_name(self) -> str:
        """What it is looked for under beyond its folder. Empty for an attachment, or a path through other folders."""
        if not self.needs_placeholder or (self._is_path and "/" in self.target.removeprefix("./")):
            return ""
        return link_key(without_notion_ids(self.placeholder_name))

    @property
    def _is_path(self) -> bool:
        return self.style == "path" or self.target.startswith(("./", "../"))

    @property
    def key(self) -> str:
        """Links with one key lead to one place."""
        return f"{self.style} {without_suffix(self.target)}"

    @property
    def paper(self) -> str | None:
        """The citation key, with its @, or the DOI that the link may stand for."""
        if self.style == "doi" or self.target.startswith("@"):
            return self.name
        return (bare_doi(self.name) or None) if self.name.startswith(("doi:", "10.")) else None

    @property
    def needs_placeholder(self) -> bool:
        """An attachment gets none, nor does a paper that a page only identifies."""
        if self.style in ("doi", "paper") or not last_part(self.name).strip(". "):
            return False
        if self.style == "cite" or self.target.lower().endswith(SUFFIXES):
            return True
        return not (_ANY_EXTENSION if self.style == "path" or self.is_embed else _ATTACHMENT).search(self.name)


def path_key(path: str) -> str:
    return link_key(page_path(path))


def last_part(name: str) -> str:
    return name.rpartition("/")[2]


def _journal_titles(path: str) -> list[str]:
    """The ways in which Logseq's users link to a day."""
    try:
        day = date(*map(int, found.groups())) if (found := _JOURNAL.fullmatch(path)) else None
    except ValueError:
        day = None
    if day is None:
        return []
    ending = "th" if 4 <= day.day <= 20 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
    return [day.isoformat(), f"{_MONTHS[day.month - 1]} {day.day}{ending}, {day.year}"]


def answers_of(path: str, name: str, page: Page) -> list[str]:
    """What a file answers to besides its path: first its name, then its aliases and its citation key."""
    cited = [f"@{page.citation_key}"] if page.citation_key else []
    others = _journal_titles(path)
    if _IN_LOGSEQ.search(path) and isinstance(title := page.properties.get("title"), str):
        others.append(title)
    if is_from_notion(path):
        # How the table of a database links to its rows.
        others.append(posixpath.join(without_notion_ids(posixpath.dirname(path)), name))
    return list(dict.fromkeys(map(link_key, [name, *page.aliases, *others, *cited])))


def names_of(path: str, answers: Iterable[str]) -> list[str]:
    return sorted({last_part(name) for name in (path_key(path), *answers)})


class FileIndex:
    """Resolves among the given rows, which must include all that have the target's last part among their names."""

    def __init__(self, rows: Iterable[Provenance]) -> None:
        self._by_path: dict[str, list[Provenance]] = defaultdict(list)
        self._by_ending: dict[str, list[Provenance]] = defaultdict(list)
        self._twins: dict[int, list[Provenance]] = {}
        self._by_name: dict[str, Provenance] = {}
        self._by_alias: dict[str, Provenance] = {}
        for row in sorted(rows, key=lambda row: (row.key.count("/"), len(row.key), row.key)):
            parts = path_key(row.key).split("/")
            self._twins[row.seq] = self._by_path["/".join(parts)]
            self._twins[row.seq].append(row)
            for start in range(len(parts)):
                self._by_ending["/".join(parts[start:])].append(row)
            name, *aliases = row.fields["answers"]
            self._by_name.setdefault(name, row)
            for alias in aliases:
                self._by_alias.setdefault(alias, row)

    def by_path(self, link: Wanted, own_path: str) -> Provenance | None:
        """The exact path, then the page's own folder, then the shortest path. Markdown's links try the second first."""
        name = link.file_name
        beside = posixpath.normpath(posixpath.join(link_key(posixpath.dirname(own_path)), name))
        exact = name.lstrip("/")
        first, second = (beside, exact) if link.style == "path" else (exact, beside)
        rows = self._by_path.get(first) or self._by_path.get(second) or self._by_ending.get(name)
        if not rows:
            return self._by_name.get(name)
        # A folder that tells letter case apart can hold both Note.md and note.md.
        spelt = last_part(without_suffix(link.target))
        return next((row for row in self._twins[rows[0].seq] if without_suffix(row.key).endswith(spelt)), rows[0])

    def by_alias(self, link: Wanted) -> Provenance | None:
        return self._by_alias.get(link.file_name)


def papers_in(draft: Draft, namespace: str) -> dict[str, str]:
    """The id of the entity for each citation key, with its @, and each DOI. A page that names a DOI is no paper."""
    listed = folders.papers(draft.reader, namespace)
    pages = {row.entity_id for row in draft.rows_of(entity_id for entity_id, key, _ in listed if not key)}
    found: dict[str, str] = {}
    for entity_id, key, doi in listed:
        for name in filter(None, (key and name_key(f"@{key}"), None if entity_id in pages else bare_doi(doi or ""))):
            found.setdefault(name, entity_id)
    for entity_id, other in other_citations(draft.reader, namespace):
        if name := name_key(other) if other.startswith("@") else bare_doi(other):
            found.setdefault(name, entity_id)
    return found
