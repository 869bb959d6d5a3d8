"""Tells from its first page which work a PDF is, and which stored document."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from rapidfuzz import fuzz, process

from khive_desktop.formats.pdf.values import Front
from khive_desktop.formats.references.files import named_pdfs
from khive_desktop.formats.references.identifiers import identifiers
from khive_desktop.model.pages import is_placeholder
from khive_desktop.model.records import Entity, shortened
from khive_desktop.model.text import folded, visible
from khive_desktop.model.values import SURROGATE, Json
from khive_desktop.store import pdfs
from khive_desktop.store.reader import Reader
from khive_desktop.store.tables import ENTITIES

_DOI = re.compile(r"(?<![0-9])10\.[0-9]{4,9}/[^\s\"]{1,200}")
_ARXIV = re.compile(r"arxiv: ?([0-9]{4}\.[0-9]{4,5}|[a-z-]{2,20}(?:\.[a-z]{2})?/[0-9]{7})", re.IGNORECASE)
_ARXIV_NAME = re.compile(r"([0-9]{2}[01][0-9]\.[0-9]{4,5})(?:v[0-9]+)?")
# What programs put there when the author has not.
_NO_TITLE = re.compile(r"^(untitled|microsoft \w+ -|doi:|pii:|arxiv:)|\.(docx?|tex|dvi|pdf|indd|qxd|odt|ps)$", re.I)
_FOOTNOTE_MARKS = " *∗†‡§⋆"
_NOT_LETTERS = re.compile(r"[\W_]+")
_LONGEST_TITLE = 300
_TOP_LINES = 12
# In letters. Many works are called "Editorial", and each lecture of a course has the course's name on top.
_COMMON_BELOW, _TELLING_FROM = 15, 25
_ALIKE = 88


def letters(text: str) -> str:
    """A PDF's spaces, hyphens and line breaks cannot be relied on."""
    return _NOT_LETTERS.sub("", folded(text))


def _trimmed(doi: str) -> str:
    """Without the punctuation of the sentence that it stands in."""
    doi = doi.rstrip(".,;:")
    is_bracketed = doi.count(")") > doi.count("(") or doi.count("]") > doi.count("[")
    return _trimmed(doi[:-1]) if is_bracketed and doi[-1] in ")]" else doi.lower()


class Work:
    """What a file says of itself."""

    def __init__(self, path: Path, front: Front) -> None:
        self.path = path
        self.page = letters(front.text)
        self._front = front
        said = visible("\n".join([*front.metadata.values(), front.text]))
        self.dois = list(dict.fromkeys(map(_trimmed, _DOI.findall(said))))
        in_name = _ARXIV_NAME.fullmatch(path.stem)
        self.arxiv_ids = list(dict.fromkeys([*(in_name.groups() if in_name else ()), *_ARXIV.findall(said.lower())]))
        given = front.metadata.get("Title", "")
        self._given = "" if _NO_TITLE.search(given) or not letters(given) else given
        self.headline = front.headline.strip(_FOOTNOTE_MARKS) if len(front.headline) <= _LONGEST_TITLE else ""

    @property
    def title(self) -> str:
        """The metadata's is spelt best, but is often left over from a template."""
        given, headline = letters(self._given), letters(self.headline)
        is_confirmed = given in self.page and (len(given) >= _COMMON_BELOW or given == headline)
        is_more_telling = headline in given or len(headline) < _COMMON_BELOW
        title = self._given if given and (is_confirmed or is_more_telling) else self.headline
        return shortened(title or SURROGATE.sub("\ufffd", self.path.stem), _LONGEST_TITLE) or "PDF"

    def titles(self) -> set[str]:
        """As `letters`: whatever may be its title, and is on its first page."""
        headline = letters(self.headline)
        found = {headline, headline.rstrip("0123456789"), letters(self._given)}
        lines = [letters(line) for line in self._front.text.split("\n", _TOP_LINES)[:_TOP_LINES]]
        for first in range(len(lines)):
            runs = ("".join(lines[first:end]) for end in range(first + 1, len(lines) + 1))
            # Whole lines near the top: the headline with a subtitle, or a title that is set no larger than the rest.
            found |= {run for run in runs if len(run) >= _TELLING_FROM or (not headline and run and first == 0)}
        return {title for title in found if title and title in self.page}

    def properties(self) -> Json:
        """A page with several identifiers cites other works, and there is no telling which is its own."""
        found: Json = {}
        if len(self.dois) == 1:
            found["doi"] = self.dois[0]
        if len(self.arxiv_ids) == 1:
            found["source"] = f"arxiv:{self.arxiv_ids[0]}"
        authors = self._front.metadata.get("Author", "")
        if (names := [letters(word) for word in authors.split()]) and names[-1] and names[-1] in self.page:
            found["authors"] = shortened(authors, 2000)
        return found


class Fit(NamedTuple):
    """The one document that it is, or else those that it may be."""

    sure: Entity | None
    doubted: list[Entity]


class Documents:
    """The live documents of a namespace, by what a PDF may say of them."""

    def __init__(self, reader: Reader, namespace: str) -> None:
        self._by_identifier: dict[str, list[Entity]] = defaultdict(list)
        self._by_title: dict[str, list[Entity]] = defaultdict(list)
        self._by_file_name: dict[str, list[tuple[Entity, Path]]] = defaultdict(list)
        self.with_pdf = pdfs.holders(reader)
        clause = "WHERE kind = 'document' AND namespace = ? AND deleted_at ISNULL"
        for entity in reader.scan(ENTITIES, clause, namespace):
            if not is_placeholder(entity):
                self.add(entity)

    def add(self, entity: Entity) -> None:
        known = identifiers(entity.properties or {})
        for identifier in filter(None, (known.get("doi"), known.get("arxiv"))):
            self._by_identifier[identifier].append(entity)
        for title in _titles(entity):
            self._by_title[title].append(entity)
        for path in named_pdfs(entity.properties or {}):
            self._by_file_name[path.name].append((entity, path))

    def fit(self, work: Work) -> Fit:
        naming = [each for each, path in self._by_file_name.get(work.path.name, ()) if _names(path, work.path)]
        if len(naming) == 1:
            return Fit(naming[0], [])
        identified = _among(self._by_identifier, [*work.dois, *work.arxiv_ids])
        titled = _among(self._by_title, sorted(work.titles()))
        fitting = {seq: each for seq, each in identified.items() if any(title in work.page for title in _titles(each))}
        fitting |= {seq: each for seq, each in titled.items() if self._is_enough(each, work)}
        if len(fitting) == 1:
            return Fit(fitting.popitem()[1], [])
        return Fit(None, list((fitting or identified | titled or self._alike(work)).values()))

    def _is_enough(self, paper: Entity, work: Work) -> bool:
        """Whether the title alone settles it."""
        properties = paper.properties or {}
        known = identifiers(properties)
        for ours, theirs in ((known.get("doi"), work.dois), (known.get("arxiv"), work.arxiv_ids)):
            if ours and theirs and ours not in theirs and letters(ours) not in work.page:
                return False
        length = len(letters(paper.name))
        names = [name for word in str(properties.get("authors", "")).split() if len(name := letters(word)) > 2]
        if length < _COMMON_BELOW and names and not any(name in work.page for name in names):
            return False
        return length >= _TELLING_FROM or paper.seq not in self.with_pdf

    def _alike(self, work: Work) -> dict[int, Entity]:
        title = letters(work.title)
        nearest = process.extractOne(title, self._by_title.keys(), scorer=fuzz.ratio, score_cutoff=_ALIKE)
        return _among(self._by_title, [nearest[0]] if nearest and len(title) >= _COMMON_BELOW else [])


def _titles(entity: Entity) -> set[str]:
    names = [entity.name, *(entry["alias"] for entry in entity.aliases if len(entry["alias"]) >= _TELLING_FROM)]
    return set(filter(None, map(letters, names)))


def _among(index: dict[str, list[Entity]], keys: list[str]) -> dict[int, Entity]:
    return {entity.seq: entity for key in keys for entity in index.get(key, ())}


def _names(named: Path, path: Path) -> bool:
    """A bare name such as `paper.pdf` could be any file's."""
    return len(named.parts) > 1 and path.absolute().parts[-len(named.parts) :] == named.parts
