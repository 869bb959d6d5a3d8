"""What tells published works apart that have all else in common: volumes, issues, corrections, a book's chapters."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.fuzz import partial_ratio

from khive_desktop.analysis.matching.comparison import Levels
from khive_desktop.analysis.matching.imprints import Imprint, imprint_of
from khive_desktop.analysis.matching.inputs import Flags, Record, Rows
from khive_desktop.analysis.matching.names import in_digits, is_number, is_typo, words_of

_LONGEST_READ = 400
_PLACES = {
    "volume": ("volume", "vol"),
    "issue": ("issue", "number"),
    "part": ("part",),
    "chapter": ("chapter", "chapter-number"),
    "edition": ("edition",),
}
_PLACES_IN_TITLES = {
    "volume": ("volume", "vol", "band", "bd", "tome", "tomo", "book"),
    "part": ("part", "pt", "teil", "partie", "parte"),
    "chapter": ("chapter",),
}
_PLACE_CALLED = {word: place for place, words in _PLACES_IN_TITLES.items() for word in words}
_EDITION_WORDS = ("edition", "ed", "edn", "auflage", "aufl")
_AUTHORS = ("authors", "author")
_PAGES = ("pages", "page")
_VENUES = ("venue", "booktitle", "journal", "journaltitle", "container-title")
_FORMS = {
    "book": "book mvbook collection mvcollection proceedings mvproceedings",
    "chapter": "inbook incollection chapter booksection chap inproceedings conference paper-conference conferencepaper",
    "article": "article article-journal journalarticle jour",
    "thesis": "thesis phdthesis mastersthesis thes",
    "dataset": "dataset software",
}
_FORM_OF = {entry_type: form for form, entry_types in _FORMS.items() for entry_type in entry_types.split()}
_NOTICE_WORDS = """correction|corrections|erratum|errata|corrigendum|corrigenda|retraction|addendum|concern|comment
    |comments|commentary|reply|response|rejoinder|discussion|supplement|supplementary|supplemental|appendix|data"""
# Such as `Author Correction: Title`, `Reply to "Title"`, `Title - Erratum`, and `Title (vol 3, pg 12, 2018)`.
_NOTICE = re.compile(
    rf"""^\W*(?:[\w'’]+\s+){{0,2}}?({_NOTICE_WORDS})\b(?:\s+(?:note|notice|materials?|information))?
        \s*(?:[:.\]–—-]|\s(?:to|for|on|from|of)\b)
    |[:.(\[–—-]\s*({_NOTICE_WORDS})\W*$
    |\(vol\.?\s\w+,\s(pg)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_NUMBERING = re.compile(r"\D{0,8}\d{1,4}(?:\D{1,8}\d{1,4})?\D{0,16}")
# A year by itself has strayed from its column.
_PAGE_RANGE = re.compile(r"(?!\W*(?:19|20)\d\d\W*$)[\sa-z.]{0,8}?0*(\d+)(?:\s*[-–—]+\s*[a-z]?\d+)?\W*", re.IGNORECASE)
_RESPELT = 66
_MONTH = re.compile(r"\d{4}-(\d\d)\b")
_MONTH_NAMES = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


class Disagreement(IntEnum):
    NONE = 0
    #: Too firm to merge the two unseen.
    FIRM = 1
    #: They are two works.
    DECISIVE = 2


class Likeness(NamedTuple):
    """What is known of each pair besides."""

    same_identifier: Flags
    other_identifier: Flags
    #: The names are long, so that they seldom recur.
    are_titles: Flags
    names_differ: Flags


class Work(NamedTuple):
    """What a record does not say is empty."""

    title: tuple[str, ...]
    #: The word which says that it corrects or answers the work named in the rest of its title.
    notice: str
    #: Which volume, issue, part, chapter or edition it is. A double issue has two numbers.
    places: dict[str, frozenset[str]]
    first_page: str
    month: str
    form: str
    venue: tuple[str, ...]
    authors: tuple[str, ...]
    imprint: Imprint


def _numbers_in(text: str) -> frozenset[str]:
    words = [in_digits(word) for word in words_of(text)]
    is_numbering = _NUMBERING.fullmatch(" ".join(words))
    return frozenset(filter(is_number, words) if is_numbering else ())


def _places(title: list[str], said: dict[str, str], *, is_document: bool) -> dict[str, frozenset[str]]:
    places = {}
    for place, keys in _PLACES.items() if is_document else ():
        if numbers := _numbers_in(_first_of(said, keys)):
            places[place] = numbers
    for word, following in zip(title, map(in_digits, title[1:]), strict=False):
        if word in _PLACE_CALLED and (is_number(following) or (len(following) == 1 and word in ("part", "volume"))):
            # An article's own volume is its journal's.
            place = _PLACE_CALLED[word]
            places[f"{place} in the title" if place in places else place] = frozenset([following])
    if (at := edition_at(title)) is not None:
        places.setdefault("edition", frozenset([in_digits(title[at])]))
    return places


def edition_at(title: Sequence[str]) -> int | None:
    """Where the number stands in `…, 2nd edition`."""
    numbered = (at for at, word in enumerate(title[1:]) if word in _EDITION_WORDS and is_number(in_digits(title[at])))
    return next(numbered, None)


def _is_document(record: Record) -> bool:
    return record.kind == "document" or any(key.lower() in _AUTHORS for key in record.properties)


def _first_of(said: dict[str, str], keys: tuple[str, ...]) -> str:
    return next((said[key] for key in keys if key in said), "")


def _month(said: dict[str, str]) -> str:
    month = said.get("month", "").lower()
    if dated := _MONTH.match(_first_of(said, ("date", "issued"))):
        month = dated[1]
    return str(_MONTH_NAMES.index(month[:3]) + 1) if month[:3] in _MONTH_NAMES else month.lstrip("0")


def _work(record: Record) -> Work:
    said = {
        key.lower(): str(value)[:_LONGEST_READ]
        for key, value in record.properties.items()
        if value and isinstance(value, str | int | list)
    }
    name = record.name[:_LONGEST_READ]
    title = words_of(name)
    notice = _NOTICE.search(name)
    first_page = _PAGE_RANGE.fullmatch(_first_of(said, _PAGES))
    return Work(
        title=tuple(title),
        notice=next(filter(None, notice.groups())).lower() if notice else "",
        places=_places(title, said, is_document=_is_document(record)),
        first_page=first_page[1] if first_page else "",
        month=_month(said),
        form=_FORM_OF.get(said.get("entry_type", "").lower(), ""),
        venue=tuple(words_of(_first_of(said, _VENUES))),
        authors=tuple(words_of(_first_of(said, _AUTHORS))),
        imprint=imprint_of(said, _first_of(said, _VENUES), _first_of(said, _PAGES)),
    )


def _differ(one: str, other: str) -> bool:
    return bool(one and other and one != other)


def _mentions(work: Work, notice: str) -> int:
    mistyped = sum(notice not in word and is_typo(word, notice) for word in work.title)
    return "".join(work.title).count(notice) + mistyped


def is_notice_of(one: Work, other: Work) -> bool:
    """A paper on error correction has the word as often in both of its copies."""
    return bool(one.notice) and _mentions(one, one.notice) > _mentions(other, one.notice)


def _names_an_author_of(one: Work, other: Work) -> bool:
    letters = "".join(other.authors)
    return any(
        word in other.authors if len(word) < 4 else partial_ratio(word, letters) > _RESPELT + 8
        for word in one.authors
        if len(word) > 1 or not word.isascii()
    )


def share_an_author(one: Work, other: Work) -> bool:
    return _names_an_author_of(one, other) or _names_an_author_of(other, one)


def edition_of(work: Work) -> float:
    return max((float(number) for number in work.places.get("edition", ()) if number.isdecimal()), default=0)


def are_editions(one: Work, other: Work) -> bool:
    """A first edition seldom says that it is one, and then its year must show it."""
    earlier, later = sorted((one, other), key=edition_of)
    if edition_of(earlier):
        return edition_of(earlier) != edition_of(later)
    return edition_of(later) > 1 and 0 < earlier.imprint.year < later.imprint.year - 1


def have_other_authors(one: Work, other: Work) -> bool:
    """A list that ends in "et al." may leave out whom the other names."""
    are_whole = all(work.authors and work.authors[-1] != "al" for work in (one, other))
    return are_whole and not share_an_author(one, other)


def _is_next_in_a_column(one: Work, other: Work, *, other_identifier: bool) -> bool:
    """A periodical has many an editorial. But an article that is out early starts on page 1, in an earlier month."""
    if not one.venue or one.venue != other.venue:
        return False
    pages = {one.first_page, other.first_page}
    if "" in pages:
        return other_identifier or _differ(one.month, other.month)
    return other_identifier or (len(pages) > 1 and ("1" not in pages or len(one.title) < 3))


def _are_in_one_book(one: Work, other: Work) -> bool:
    """Two chapters, or a chapter and the book, given that their titles differ."""
    return one.venue == other.title or other.venue == one.title or {one.form, other.form} == {"book", "chapter"}


def _are_neighbours_in_print(one: Work, other: Work) -> bool:
    """A foreword and an introduction have their book, year and authors in common, and nothing of their titles."""
    if (
        not (one.title and other.title and one.venue and one.venue == other.venue)
        or one.imprint.venue.named_sort == "report"
    ):
        return False
    if one.first_page and other.first_page:
        return one.first_page != other.first_page
    return not any(a == b or is_typo(a, b) for a in one.title for b in other.title if len(a) > 3 or not a.isascii())


def _disagreement(
    one: Work, other: Work, same_identifier: bool, other_identifier: bool, are_titles: bool, names_differ: bool
) -> Disagreement:
    if is_notice_of(one, other) or is_notice_of(other, one) or are_editions(one, other):
        return Disagreement.DECISIVE
    if names_differ and not same_identifier and _are_neighbours_in_print(one, other):
        return Disagreement.DECISIVE
    other_place = any(numbers.isdisjoint(other.places.get(place, numbers)) for place, numbers in one.places.items())
    other_pages = _differ(one.first_page, other.first_page)
    other_authors = have_other_authors(one, other)
    if other_place:
        # An article's volume or issue may be mistyped, which its page or its identifier can show.
        in_periodical = bool(one.venue and other.venue) and not {one.form, other.form} & {"book", "chapter"}
        same_page = one.first_page not in ("", "1") and one.first_page == other.first_page
        is_slip = in_periodical and ((are_titles and same_page) or (same_identifier and not names_differ))
        return Disagreement.FIRM if is_slip else Disagreement.DECISIVE
    if names_differ and same_identifier:
        # A book's identifier is often given for each of its chapters.
        is_shared = other_pages or other_authors or one.form == other.form == "chapter" or _are_in_one_book(one, other)
        return Disagreement.DECISIVE if is_shared else Disagreement.FIRM
    if not (are_titles or same_identifier) and _is_next_in_a_column(one, other, other_identifier=other_identifier):
        return Disagreement.DECISIVE
    if {one.form, other.form} == {"book", "chapter"} and (one.venue == other.title or other.venue == one.title):
        return Disagreement.DECISIVE
    is_firm = other_pages or other_authors or _differ(one.form, other.form)
    return Disagreement.FIRM if is_firm else Disagreement.NONE


class Works:
    """Reads a record only when it is in a pair that is asked about."""

    def __init__(self, records: list[Record]) -> None:
        self.of = cache(lambda row: _work(records[row]))
        self.is_document = np.array(list(map(_is_document, records)), bool)

    def disagreements(self, left: Rows, right: Rows, likeness: Likeness, wanted: Flags) -> Levels:
        """`NONE` for the pairs that are not `wanted`."""
        found = np.zeros(len(left), np.int8)
        columns = (column[wanted].tolist() for column in (left, right, *likeness))
        found[wanted] = [
            _disagreement(self.of(one), self.of(other), *known) for one, other, *known in zip(*columns, strict=True)
        ]
        return found
