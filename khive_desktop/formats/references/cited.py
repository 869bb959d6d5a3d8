"""Finds the works of a library in a PDF's list of references, whatever its style.

Styles agree on little but this: the authors come first, and punctuation sets off the title. So the text is cut at
punctuation, and compared by its letters and digits alone, which also mends divided words and loose accents.
"""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.references.identifiers import identifiers
from khive_desktop.formats.references.name_lists import parse_names
from khive_desktop.formats.references.names import parse_name
from khive_desktop.model.text import folded
from khive_desktop.model.values import Json

_HEADING = re.compile(
    r"^[\dIVX. ]*(references?( cited| and notes| list)?|bibliograph(y|ie)|(literature|works) cited|literatur"
    r"(verzeichnis)?|r[ée]f[ée]rences|referencias|bibliograf[ií]a|参考文献)[: ]*$",
    re.IGNORECASE | re.MULTILINE,
)
_PAGES_WITHOUT_A_HEADING = 4
_PIECE = re.compile(r"""[^.,:;?!"“”„«»()\[\]。，．《》]+""")
_NOT_A_LETTER = re.compile(r"[\W_ˆˇ]+")
_YEAR = re.compile(r"(?<![\d–/-])(1[5-9]\d\d|20\d\d)(?![\d–-])")
_NUMBER = re.compile(r"\d+")
_LABEL = re.compile(r"^(\[[^\[\]]{1,60}\]|\(\d{1,3}\)|\d{1,3}(\.(?= \D)|(?= ?[A-Z]\.)))", re.MULTILINE)
_FIRST_NAME = (
    r"(?:[a-z]{2,3} ){0,2}[^\W\d_a-z][^\s,.:]*(?: [^\s,.:]+){0,2},? (?:[A-Z]{1,3}\b|[A-Z]\w+[.,])|[A-Z][\w-]+, [A-Z]|— "
)
# Without labels, an entry begins after a line that ends as an entry does, or with a name and its initials.
_ENTRY = re.compile(rf"(?<=[\d/)]\.\n)(?=[^\W\d])(?!URL|ISSN|ISBN|doi)|(?<=[.\d]\n)(?={_FIRST_NAME})")
_DOI = re.compile(r"10\.\d{4,9}/\S+")
_ARXIV = re.compile(r"(?<![\d.])\d{4}\.\d{4,5}(?!\d)")
_WORD = re.compile(r"[^\W\d]{2}")
_NAMES, _MOST_REPEATS = 60, 10
_KEY_LETTERS = 8
_TELLING_TITLE = 25
_MOST_BEFORE, _MOST_AFTER = 600, 400
_MOST_SHOWN = 400


class Work(NamedTuple):
    """`title`, `author` and `venue` are as `_letters` gives them."""

    seq: int
    title: str
    author: str
    year: str
    volume: str
    first_page: str
    venue: str
    identifiers: tuple[str, ...]


class Cited(NamedTuple):
    """`agreeing` names the parts of the work that the `entry` has."""

    seq: int
    score: float
    agreeing: tuple[str, ...]
    page: int
    entry: str


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text.lower() if text.isascii() else folded(text).replace("ı", "i"))


def work(seq: int, title: str, author: str, properties: Json) -> Work:
    """Without an `author`, the first that the properties name stands in."""

    def said(*names: str) -> str:
        value = next((properties[name] for name in names if properties.get(name)), "")
        return str(value[0] if isinstance(value, list) else value)

    def first(pattern: re.Pattern[str], text: str) -> str:
        return found[0] if (found := pattern.search(text)) else ""

    names = [parse_name(author)] if author else parse_names(said("authors", "author", "editor")).names
    known = identifiers(properties)
    return Work(
        seq,
        _letters(without_markup(title)),
        _letters(names[0].family.rpartition(" ")[2]) if names else "",
        first(_YEAR, said("year", "date", "issued").replace("-", " ").replace("/", " ")),
        first(_NUMBER, said("volume")),
        first(_NUMBER, said("pages", "page")),
        _letters(said("journal", "journaltitle", "booktitle", "container-title", "venue")),
        tuple(known[name] for name in ("doi", "arxiv") if name in known),
    )


class _List:
    """The text from where the references begin."""

    def __init__(self, pages: Mapping[int, str]) -> None:
        texts = {number: text.replace("\r", "") for number, text in sorted(pages.items())}
        headed = [number for number, text in texts.items() if _HEADING.search(text)]
        self._numbers = [n for n in texts if n >= headed[0]] if headed else list(texts)[-_PAGES_WITHOUT_A_HEADING:]
        self._page_ends = list(accumulate(len(texts[number]) + 1 for number in self._numbers))
        self.text = "\n".join(texts[number] for number in self._numbers)
        self.start = heading.end() if (heading := _HEADING.search(self.text)) else 0
        labels = [found.start() for found in _LABEL.finditer(self.text, self.start)]
        unlabelled = [found.start() for found in _ENTRY.finditer(self.text, self.start)]
        self.is_labelled = 2 * len(labels) > len(unlabelled)
        self.entries = [self.start, *(labels if self.is_labelled else unlabelled), len(self.text)]

    def page_at(self, place: int) -> int:
        return self._numbers[bisect_right(self._page_ends, place)]

    def around(self, start: int, end: int) -> tuple[int, int]:
        """The entry that holds this stretch."""
        first = self.entries[bisect_right(self.entries, start) - 1]
        return max(first, start - _MOST_BEFORE), min(self.entries[bisect_left(self.entries, end)], end + _MOST_AFTER)

    def authors_of(self, first: int, title: int) -> str:
        """What stands before the title. A dash or a rule in place of names repeats those of an earlier entry."""
        before = self.text[first:title]
        if _WORD.search(_LABEL.sub("", before, count=1)):
            return before
        at = bisect_left(self.entries, first)
        earlier = (self.text[start : start + _NAMES] for start in self.entries[max(at - _MOST_REPEATS, 0) : at][::-1])
        names = next((each for each in earlier if _LABEL.sub("", each, count=1).lstrip()[:1].isalpha()), "")
        return f"{_NUMBER.sub('', names)} {before}"

    def shown(self, first: int, last: int) -> str:
        return " ".join(re.sub("\u00ad\\s*|\u2060", "", self.text[first:last]).split())[:_MOST_SHOWN]


class _Match(NamedTuple):
    work: Work
    score: float
    agreeing: tuple[str, ...]
    first: int
    last: int


def _agreement(work: Work, before: str, after: str) -> tuple[str, ...]:
    numbers = _NUMBER.findall(after)
    facts = {
        "first author": work.author and work.author in _letters(before),
        "year": work.year in (_YEAR.findall(before[-20:]) or _YEAR.findall(f"{before} {after}")),
        "venue": work.venue and work.venue in _letters(after),
        "volume": work.volume in numbers,
        "page": work.first_page in numbers,
    }
    return tuple(name for name, agrees in facts.items() if agrees)


def _score_of_a_title(work: Work, agreeing: tuple[str, ...], before: str, after: str) -> float:
    """0 unless it is this very work: another edition or version has the same title and authors."""
    facts = set(agreeing)
    details = len(facts & {"venue", "volume", "page"})
    if work.author and "first author" not in facts:
        return 0.9 if "year" in facts and details == 3 else 0
    if work.year and "year" not in facts:
        is_undated = len(work.title) >= _TELLING_TITLE and not _YEAR.search(f"{before} {after}")
        return 0.85 if work.author and (is_undated or {"volume", "page"} <= facts) else 0
    pages = re.findall(r"(\d+)\s*[–-]\s*\d+", after)
    if work.first_page and pages and not details:
        return 0
    if not (work.author and work.year):
        return 0.8 + 0.03 * details if len(work.title) >= _TELLING_TITLE and (work.author or work.year) else 0
    return 0.93 + 0.02 * details


class Catalogue:
    def __init__(self, works: Iterable[Work]) -> None:
        self._by_title: dict[str, list[Work]] = defaultdict(list)
        self._by_place: dict[tuple[str, str], list[Work]] = defaultdict(list)
        self._by_identifier: dict[str, list[Work]] = defaultdict(list)
        for each in works:
            if each.title:
                self._by_title[each.title[:_KEY_LETTERS]].append(each)
            if each.author and each.year and each.volume and each.first_page:
                self._by_place[each.volume, each.first_page].append(each)
            for identifier in each.identifiers:
                self._by_identifier[identifier].append(each)

    def cited_in(self, pages: Mapping[int, str]) -> list[Cited]:
        """`pages` are the texts of a PDF, by number. Each work comes once, in the order of the list."""
        listed = _List(pages)
        matches = [*self._with_identifiers(listed), *self._with_titles(listed), *self._with_places(listed)]
        found: dict[int, Cited] = {}
        taken: set[int] = set()
        # One entry cites one work, also if the library has it twice.
        for match in sorted(matches, key=lambda match: (-match.score, -len(match.work.title), match.work.seq)):
            if match.first not in taken and match.work.seq not in found:
                page, entry = listed.page_at(match.last - 1), listed.shown(match.first, match.last)
                found[match.work.seq] = Cited(match.work.seq, match.score, match.agreeing, page, entry)
            taken.add(match.first)
        return list(found.values())

    def _with_identifiers(self, listed: _List) -> Iterator[_Match]:
        for name, pattern in (("DOI", _DOI), ("arXiv number", _ARXIV)):
            for found in pattern.finditer(listed.text, listed.start):
                first, last = listed.around(*found.span())
                for each in self._by_identifier.get(found[0].rstrip(".,;").lower(), ()):
                    # A line may break within a DOI, and leave that of the whole book.
                    if each.author in _letters(listed.text[max(found.start() - _MOST_BEFORE, 0) : last]):
                        yield _Match(each, 0.995, (name,), first, last)

    def _with_titles(self, listed: _List) -> Iterator[_Match]:
        text = listed.text
        pieces = [(found, letters) for found in _PIECE.finditer(text, listed.start) if (letters := _letters(found[0]))]
        whole = "".join(letters for _, letters in pieces)
        offsets = [0, *accumulate(len(letters) for _, letters in pieces)]
        ending_at = {offset: found.end() for offset, (found, _) in zip(offsets[1:], pieces, strict=True)}
        for offset, (found, letters) in zip(offsets, pieces, strict=False):
            for key in {whole[offset : offset + _KEY_LETTERS], letters[:_KEY_LETTERS]}:
                for each in self._by_title.get(key, ()):
                    end = ending_at.get(offset + len(each.title))
                    # Some styles set off the title from the proceedings by their type alone.
                    if each.venue and whole.startswith(f"in{each.venue}", offset + len(each.title)):
                        end = end or found.start() + 1
                    if end and whole.startswith(each.title, offset):
                        first, last = listed.around(found.start(), end)
                        before, after = listed.authors_of(first, found.start()), text[end:last]
                        agreeing = _agreement(each, before, after)
                        if score := _score_of_a_title(each, agreeing, before, after):
                            yield _Match(each, score, ("title", *agreeing), first, last)

    def _with_places(self, listed: _List) -> Iterator[_Match]:
        """For styles that give no title, and titles that are spelt otherwise."""
        numbers = list(_NUMBER.finditer(listed.text, listed.start))
        for at, volume in enumerate(numbers):
            for page in numbers[at + 1 : at + 4]:
                for each in self._by_place.get((volume[0], page[0]), ()):
                    first, last = listed.around(volume.start(), page.end())
                    entry = listed.text[first:last]
                    if each.author in _letters(entry[:_NAMES]) and each.year in _YEAR.findall(entry):
                        yield _Match(each, 0.9, ("first author", "year", "volume", "page"), first, last)
