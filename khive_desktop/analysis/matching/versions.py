"""Finds the versions of one work: its publications in several venues, its editions, corrections and replies."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

import numpy as np

from khive_desktop.analysis.matching import imprints, works
from khive_desktop.analysis.matching.evidence import Evidence, Examiner
from khive_desktop.analysis.matching.grouping import Verdicts, components
from khive_desktop.analysis.matching.imprints import Finding
from khive_desktop.analysis.matching.inputs import Flags, Floats, Match, Versions
from khive_desktop.analysis.matching.names import Relation
from khive_desktop.analysis.matching.splitting import APART, Split
from khive_desktop.analysis.matching.works import Work

_ALIKE_TITLES = 0.4
_FEWEST_QUOTED, _QUOTED_SHARE = 3, 0.9
_NOTICES = {
    "a retraction": ("retraction", "concern"),
    "a comment or a reply": ("comment", "comments", "commentary", "reply", "response", "rejoinder", "discussion"),
    "a supplement": ("addendum", "supplement", "supplementary", "supplemental", "appendix", "data"),
}
_NOTICE_CALLED = {word: called for called, words in _NOTICES.items() for word in words}
_DIFFERENCES = {
    Finding.NEXT_YEAR: "years differ",
    Finding.OTHER_YEAR: "years differ",
    Finding.OTHER_VENUE: "venues differ",
    Finding.OTHER_OUTLET: "venues differ",
    Finding.OTHER_PAGES: "pages differ",
    Finding.OTHER_DOI: "DOIs differ",
}

_Tie = tuple[int, int, list[str]]


def find_versions(
    examiner: Examiner, evidence: Evidence, split: Split, groups: list[Match], verdicts: Verdicts
) -> list[Versions]:
    """A version that has duplicates is stood for by their survivor."""
    work = examiner.works.of
    copies = {row: group.rows for group in groups for row in group.rows}
    survivor = np.arange(len(examiner.records))
    survivor[list(copies)] = [rows[0] for rows in copies.values()]
    ties = list(_ties(examiner, evidence, survivor[evidence.left] != survivor[evidence.right], split.weights))
    for parts in split.parts:
        for one, other in combinations((int(survivor[rows[0]]) for rows in parts), 2):
            if not works.have_other_authors(work(one), work(other)):
                ties.append((one, other, _published_twice(work(one), work(other))))
    ends = survivor[np.array([tie[:2] for tie in ties], np.int64).reshape(-1, 2)]
    component = components(ends[:, 0], ends[:, 1], len(survivor))
    members: dict[int, set[int]] = defaultdict(set)
    reasons: dict[int, list[str]] = defaultdict(list)
    for pair, (*_, said) in zip(ends.tolist(), ties, strict=True):
        members[component[pair[0]]].update(pair)
        reasons[component[pair[0]]] += said
    found = []
    for number, rows in members.items():
        undecided: list[int] = []
        for row in sorted(rows, key=lambda row: (_lateness(work(row)), row)):
            if not any(verdicts.part(copies.get(kept, [kept]), copies.get(row, [row])) for kept in undecided):
                undecided.append(row)
        if len(undecided) > 1:
            found.append(Versions(tuple(dict.fromkeys(reasons[number])), tuple(undecided)))
    return sorted(found, key=lambda versions: versions.rows)


def _lateness(work: Work) -> tuple[float, ...]:
    venue = work.imprint.venue
    is_final = (venue.named_sort or venue.typed_sort) == "journal"
    title_length = len(work.title) if work.notice else 0
    return bool(work.notice), work.imprint.year or np.inf, title_length, works.edition_of(work), is_final


def _ties(examiner: Examiner, evidence: Evidence, are_apart: Flags, weights: Floats) -> Iterator[_Tie]:
    is_document = examiner.works.is_document
    wanted = are_apart & (evidence.left < examiner.live) & is_document[evidence.left] & is_document[evidence.right]
    wanted &= (evidence.name_likeness > _ALIKE_TITLES) | (evidence.relation <= Relation.CONTAINED)
    one_title = (evidence.relation <= Relation.TYPO) & evidence.are_titles
    for a, b, has_one_title in zip(*(each[wanted].tolist() for each in (*evidence[:2], one_title)), strict=True):
        one, other = examiner.works.of(a), examiner.works.of(b)
        if notice := _notice_on(one, other) or _notice_on(other, one):
            yield a, b, [f"one is {_NOTICE_CALLED.get(notice, 'a correction')}"]
        elif works.are_editions(one, other):
            if _plain_title(one) == _plain_title(other) and works.share_an_author(one, other):
                yield a, b, ["same title", "editions differ"]
        elif has_one_title or (one.title == other.title and len(one.title) > 1):
            findings = imprints.compare(one.imprint, other.imprint)
            # One title in one venue, year after year, is a column.
            venues = (Finding.OTHER_OUTLET, Finding.OTHER_VENUE) if has_one_title else (Finding.OTHER_OUTLET,)
            if (
                findings.venue in venues
                and weights[list(findings)].sum() <= APART
                and works.share_an_author(one, other)
            ):
                yield a, b, _published_twice(one, other)


def _notice_on(notice: Work, work: Work) -> str:
    """The notice's word, if it quotes the work's title."""
    if len(work.title) < _FEWEST_QUOTED or not works.is_notice_of(notice, work):
        return ""
    quoted = sum(word in notice.title for word in work.title)
    return notice.notice if quoted >= _QUOTED_SHARE * len(work.title) else ""


def _plain_title(work: Work) -> tuple[str, ...]:
    """Up to where it names its edition."""
    return work.title[: works.edition_at(work.title)]


def _published_twice(one: Work, other: Work) -> list[str]:
    findings = imprints.compare(one.imprint, other.imprint)
    return ["same title", *(_DIFFERENCES[each] for each in findings if each in _DIFFERENCES)]
