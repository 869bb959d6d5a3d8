"""References as a reader sees them, in one author-date style close to Chicago's."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from khive_desktop.formats.references.names import Name
from khive_desktop.formats.references.reference import Reference
from khive_desktop.formats.references.variables import Variables, full_title, readable_texts, variables_of
from khive_desktop.model.records import shortened
from khive_desktop.model.text import folded

_MOST_NAMES, _NAMES_BEFORE_ET_AL = 10, 7


class Cited(NamedTuple):
    """`who` and `year` stand in the text. `entry` is HTML, for the bibliography."""

    key: str
    who: str
    year: str
    entry: str


def short_authors(names: Sequence[Name]) -> str:
    return f"{names[0].surname} et al." if len(names) > 2 else " and ".join(name.surname for name in names)


def _all_authors(names: Sequence[Name]) -> str:
    written = [names[0].family_first, *(name.shown for name in names[1:])]
    if len(written) > _MOST_NAMES:
        return ", ".join([*written[:_NAMES_BEFORE_ET_AL], "et al."])
    return ", ".join([*written[:-1], f"and {written[-1]}"]) if len(written) > 1 else written[0]


def _stopped(text: str) -> str:
    return text if not text or text.endswith((".", "?", "!")) else f"{text}."


def _entry(reference: Reference, variables: Variables, names: Sequence[Name], year: str) -> str:
    texts = {name: escape(text) for name, text in readable_texts(variables).items()}
    title = escape(_stopped(full_title(reference, variables)))
    container = texts.get("container-title")
    title = f"“{title}”" if container else f"<i>{title}</i>"
    issue = texts.get("issue")
    where = " ".join(filter(None, (container and f"<i>{container}</i>", texts.get("volume"), issue and f"({issue})")))
    where = ": ".join(filter(None, (where, texts.get("page"))))
    publisher = ": ".join(filter(None, (texts.get("publisher-place"), texts.get("publisher"))))
    doi = texts.get("DOI", "")
    address = f"https://doi.org/{doi}" if doi.startswith("10.") else doi or texts.get("URL", "")
    who = _all_authors(names) + ("" if reference.authors else ", ed.") if names else ""
    start = (escape(_stopped(who)), escape(_stopped(year)), title) if who else (title, escape(_stopped(year)))
    rest = map(_stopped, (where, texts.get("genre", ""), "" if issue else publisher))
    return " ".join(filter(None, (*start, *rest, address)))


def cited(references: Sequence[Reference]) -> list[Cited]:
    """In the order of a bibliography. Works of the same authors and year are told apart by a letter."""
    works = defaultdict(list)
    for reference in sorted(references, key=lambda each: folded(each.title)):
        variables = variables_of(reference)
        names = reference.authors or variables.names.get("editor", [])
        year = str(variables.dates["issued"][0][0]) if "issued" in variables.dates else variables.undated or "n.d."
        works[short_authors(names) or shortened(reference.title, 40), year].append((reference, variables, names))
    found = []
    for (who, year), alike in sorted(works.items(), key=lambda item: (folded(item[0][0]), item[0][1])):
        for number, (reference, variables, names) in enumerate(alike):
            letter = chr(ord("a") + number % 26) * (1 + number // 26) if len(alike) > 1 else ""
            found.append(
                Cited(str(reference.key), who, year + letter, _entry(reference, variables, names, year + letter))
            )
    return found
