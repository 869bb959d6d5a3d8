"""Where and when a work came out, and how far two such imprints agree."""

import re
from collections.abc import Iterable, Mapping
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import OSA

from khive_desktop.analysis.matching.inputs import Floats
from khive_desktop.analysis.matching.names import is_number, is_typo, words_of

# The first that fits says what sort of venue it is.
_OUTLETS = {
    "preprint": r"arxiv|biorxiv|medrxiv|chemrxiv|psyarxiv|ssrn|corr|preprints?",
    "thesis": r"thesis|dissertation",
    "report": r"tech\w* rep\w*|research rep(?:ort)?$|working paper|manuscript|unpublished|memo",
    "meeting": r"conf|conference|symp|symposium|workshop|congress|colloquium|meeting",
    "journal": r"j|journal|trans|transactions|letters|lett|magazine",
    "proceedings": r"proc|proceedings",
}
_OUTLET = {sort: re.compile(rf"\b(?:{pattern})\b") for sort, pattern in _OUTLETS.items()}
_TYPES = {
    "meeting": "inproceedings conference paper-conference conferencepaper conf cpaper",
    "journal": "article article-journal journalarticle jour",
    "thesis": "thesis phdthesis mastersthesis thes",
    "report": "report techreport rprt unpublished manuscript",
    "preprint": "preprint",
}
_SORT_OF_TYPE = {entry_type: sort for sort, entry_types in _TYPES.items() for entry_type in entry_types.split()}
_COMMONPLACE = """in of the on and for to appear proc proceedings conf conference symp symposium workshop annual
    international int intl acm ieee j journal trans transactions vol volume no pp pages"""
_SAYS_NOTHING = frozenset(_COMMONPLACE.split())
_YEAR = re.compile(r"(?<!\d)(?:1[5-9]|20)\d\d(?!\d)")
_LONE_YEAR = re.compile(r"\W*(?:19|20)\d\d\W*")
_PAGES = re.compile(r"\D{0,9}(\d+)(?:\s*[-–—]+\s*[a-z]?(\d+))?")
_SHARED_WORDS = 0.6
_MOST_VENUE_WORDS = 20


class Finding(IntEnum):
    """What one respect of two imprints shows."""

    SILENT = 0
    SAME_YEAR, NEXT_YEAR, OTHER_YEAR = 1, 2, 3
    SAME_VENUE, OTHER_VENUE, OTHER_OUTLET = 4, 5, 6
    SAME_PAGES, OTHER_PAGES = 7, 8
    SAME_DOI, OTHER_DOI = 9, 10


class Findings(NamedTuple):
    year: Finding
    venue: Finding
    pages: Finding
    doi: Finding


# How often each finding is expected of two copies of one publication, and of two versions of one work.
_AMONG_COPIES = np.array([1, 0.88, 0.1, 0.02, 0.8, 0.19, 0.01, 0.88, 0.12, 0.95, 0.05])
_AMONG_VERSIONS = np.array([1, 0.3, 0.35, 0.35, 0.08, 0.42, 0.5, 0.02, 0.98, 0.002, 0.998])
_LEARNT = (slice(Finding.SAME_YEAR, Finding.SAME_VENUE), slice(Finding.SAME_VENUE, Finding.SAME_PAGES))
_BELIEF = 50


class Venue(NamedTuple):
    words: tuple[str, ...]
    #: A meeting, a journal, a report: as its name says, and as the entry's type does.
    named_sort: str
    typed_sort: str


class Imprint(NamedTuple):
    """What a record does not say is empty, or zero."""

    year: int
    venue: Venue
    #: The first, and the last if it is given.
    pages: tuple[str, ...]
    doi: str


def imprint_of(said: Mapping[str, str], venue: str, pages: str) -> Imprint:
    dated = (said.get(key, "") for key in ("year", "date", "issued"))
    year = next(filter(None, map(_YEAR.search, (*dated, venue))), None)
    words = [word for word in words_of(venue) if not is_number(word)][:_MOST_VENUE_WORDS]
    sort = next((sort for sort, pattern in _OUTLET.items() if pattern.search(" ".join(words))), "")
    typed_sort = _SORT_OF_TYPE.get(said.get("entry_type", "").lower(), "")
    if sort == "proceedings":
        # Some journals are called so.
        sort = "" if typed_sort == "journal" else "meeting"
    numbers = None if _LONE_YEAR.fullmatch(pages) else _PAGES.match(pages)
    return Imprint(
        year=int(year[0]) if year else 0,
        venue=Venue(tuple(words), sort, typed_sort),
        pages=tuple(page.lstrip("0") for page in numbers.groups() if page) if numbers else (),
        doi="".join(said.get("doi", "").lower().strip().partition("10.")[1:]),
    )


def compare(one: Imprint, other: Imprint) -> Findings:
    year = pages = doi = Finding.SILENT
    if one.year and other.year:
        year = Finding(Finding.SAME_YEAR + min(abs(one.year - other.year), 2))
    if one.pages and other.pages:
        pages = _compare_pages(one.pages, other.pages)
    if one.doi and other.doi:
        doi = Finding.SAME_DOI if one.doi == other.doi else Finding.OTHER_DOI
    return Findings(year, _compare_venues(one.venue, other.venue), pages, doi)


def weights(observed: Iterable[tuple[Findings, float]]) -> Floats:
    """For each finding, the log of how much likelier it is of two copies than of two versions.

    Pairs with the same pages or DOI are copies, and show how carelessly this collection gives years and venues.
    """
    counts = np.zeros(len(Finding))
    for findings, share in observed:
        if findings.pages == Finding.SAME_PAGES or findings.doi == Finding.SAME_DOI:
            counts[[findings.year, findings.venue]] += share
    among_copies = _AMONG_COPIES.copy()
    for respect in _LEARNT:
        among_copies[respect] = (counts[respect] + _BELIEF * _AMONG_COPIES[respect]) / (counts[respect].sum() + _BELIEF)
    learnt: Floats = np.log(among_copies / _AMONG_VERSIONS)
    return learnt


def _compare_pages(ours: tuple[str, ...], theirs: tuple[str, ...]) -> Finding:
    """A scan may lose the dash or misread a digit. Page 1 starts any report, and any article that is out early."""
    if ours[0] == theirs[0] == "1" and ours != theirs:
        return Finding.SILENT
    one, other = "".join(ours), "".join(theirs)
    is_slip = min(len(one), len(other)) > 4 and OSA.distance(one, other) <= 1
    is_same = ours[0] == theirs[0] or ours[-1] == theirs[-1] or one == other or is_slip
    return Finding.SAME_PAGES if is_same else Finding.OTHER_PAGES


@lru_cache(maxsize=50_000)
def _compare_venues(one: Venue, other: Venue) -> Finding:
    if one.named_sort and other.named_sort and one.named_sort != other.named_sort:
        return Finding.OTHER_OUTLET
    ours, theirs = ([word for word in each.words if word not in _SAYS_NOTHING] for each in (one, other))
    if ours and theirs and (_is_short_for(ours, theirs, other.words) or _is_short_for(theirs, ours, one.words)):
        return Finding.SAME_VENUE
    sorts = {each.named_sort or each.typed_sort for each in (one, other)}
    # Reference managers call anything an article, so that type counts only where a journal is named.
    is_trusted = all(each.words or each.typed_sort != "journal" for each in (one, other))
    if len(sorts) > 1 and "" not in sorts and is_trusted:
        return Finding.OTHER_OUTLET
    if sorts in ({"report"}, {"thesis"}, {"preprint"}):
        return Finding.SAME_VENUE
    return Finding.OTHER_VENUE if ours and theirs else Finding.SILENT


def _is_short_for(ours: list[str], theirs: list[str], in_full: tuple[str, ...]) -> bool:
    """By abbreviating words, as in `J. Comput. Syst. Sci.`, or by an acronym."""
    shared = sum(any(a.startswith(b) or b.startswith(a) or is_typo(a, b) for b in theirs) for a in ours)
    return shared >= _SHARED_WORDS * len(ours) or (len(ours) < 3 and any(_spells(word, in_full) for word in ours))


def _spells(acronym: str, words: tuple[str, ...]) -> bool:
    """From the first one or two letters of some of the words, in order."""
    reached = {0}
    for word in words if 2 < len(acronym) < 8 else ():
        reached |= {at + len(head) for at in reached for head in (word[:1], word[:2]) if acronym.startswith(head, at)}
    return len(acronym) in reached
