"""What a reference's fields mean, whichever format they came from. Each meaning goes by its name in CSL."""

from dataclasses import dataclass

from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.references.dates import Date, csl_date_text, date_of_parts, parse_dates
from khive_desktop.formats.references.identifiers import identifiers
from khive_desktop.formats.references.name_lists import parse_names
from khive_desktop.formats.references.names import Name
from khive_desktop.formats.references.reference import Reference
from khive_desktop.formats.references.work_types import OLDER_TYPES, WorkType, biblatex_subtype, work_type
from khive_desktop.model.values import Json

# A line for each meaning: CSL's name, BibLaTeX's (or -), and any others that it is stored under.
_TEXTS = """
    container-title        -            journaltitle journal booktitle venue
    container-title-short  shortjournal journalabbreviation abbrev_source_title journal-iso
    collection-title       series
    collection-number      -
    title-short            shorttitle
    volume-title           maintitle
    original-title         origtitle
    volume                 volume
    number-of-volumes      volumes
    issue                  issue
    number                 number
    edition                edition
    version                version
    chapter-number         chapter
    part                   part
    page                   pages
    number-of-pages        pagetotal    numpages
    publisher              publisher    institution school organization
    publisher-place        location     address city
    original-publisher     origpublisher
    original-publisher-place origlocation
    event-title            eventtitle   event
    event-place            venue        event_place
    genre                  type
    medium                 howpublished
    status                 pubstate
    language               language
    note                   note
    annote                 annotation
    call-number            library
    ISBN                   isbn
    ISSN                   issn
    DOI                    doi
    URL                    url
    PMID                   -            pubmed_id
    PMCID                  -
"""
_ONLY_IN_CSL = """
    archive archive_collection archive_location archive-place authority dimensions division jurisdiction part-title
    references reviewed-genre reviewed-title scale section supplement
"""
_NAMES = """
    editor                 editor
    translator             translator
    container-author       bookauthor
"""
_ROLES_ONLY_IN_CSL = """
    chair collection-editor compiler composer contributor curator director editorial-director executive-producer guest
    host illustrator interviewer narrator organizer original-author performer producer recipient reviewed-author
    script-writer series-creator
"""
_DATES = """
    accessed               urldate
    event-date             eventdate
    original-date          origdate
    submitted              -
    available-date         -
"""
#: What an import adds to an entry, or what is written from the entity itself.
_NOT_FIELDS = ("citation_key", "source_id", "entry_type", "authors", "author", "more_authors", "title", "ids", "id")
_MARKS_OF_CSL = frozenset({"issued", "accessed", "container-title", "title-short", "publisher-place"})
_GENRES = {"phdthesis": "PhD thesis", "mathesis": "Master's thesis", "techreport": "Technical report"}
_IN_PERIODICAL = ("article", "periodical", "suppperiodical", "review")


def _rows(table: str, only_in_csl: str = "") -> dict[str, list[str]]:
    lines = [line.split() for line in table.strip().splitlines()]
    return {line[0]: line[1:] for line in lines} | {name: ["-"] for name in only_in_csl.split()}


_TEXT_ROWS = _rows(_TEXTS, _ONLY_IN_CSL)
_NAME_ROWS = _rows(_NAMES, _ROLES_ONLY_IN_CSL)
_DATE_ROWS = _rows(_DATES)

BIBLATEX_NAMES = {name: row[0] for name, row in (_TEXT_ROWS | _NAME_ROWS | _DATE_ROWS).items() if row[0] != "-"}


@dataclass
class Variables:
    """`others` are the fields that have no meaning here. `stored_as` names the field that gave each meaning."""

    kind: WorkType
    texts: dict[str, str]
    names: dict[str, list[Name]]
    dates: dict[str, list[Date]]
    others: dict[str, str]
    stored_as: dict[str, str]
    #: A date of publication that is none, such as "in press".
    undated: str = ""


def variables_of(reference: Reference) -> Variables:
    fields = _as_texts(reference.fields)
    entry_type = fields.get("entry_type", "").lower()
    is_in_journal = entry_type == "article" and not fields.keys().isdisjoint({"venue", "container-title"})
    is_csl = not _MARKS_OF_CSL.isdisjoint(fields) and not is_in_journal
    kind = work_type(entry_type, fields.get("entrysubtype", ""), is_csl=is_csl)
    others = {name: value for name, value in fields.items() if name not in _NOT_FIELDS}
    found = Variables(kind, texts={}, names={}, dates={}, others=others, stored_as={})
    _take_issued(found)
    _drop_what_says_nothing(found)
    for name, row in _TEXT_ROWS.items():
        # As a property, `venue` is the journal or the book.
        if value := _take(found, name, row[1:] if name == "event-place" else row):
            found.texts[name] = value if name in ("URL", "DOI") else without_markup(value)
    for name, row in _NAME_ROWS.items():
        if value := _take(found, name, row):
            found.names[name] = parse_names(value).names
    for name, row in _DATE_ROWS.items():
        value = _take(found, name, row)
        if dates := parse_dates(value):
            found.dates[name] = dates
        elif value:
            others[found.stored_as[name]] = value
    others.pop("venue", None)
    _fill_in(found, reference.fields, entry_type)
    return found


def _as_texts(fields: Json) -> dict[str, str]:
    texts = {}
    for name, value in fields.items():
        if isinstance(value, dict) and value.keys() & {"date-parts", "raw", "literal"}:
            text = csl_date_text(value)
        elif isinstance(value, list) and all(isinstance(each, str | int | float) for each in value):
            text = ", ".join(map(str, value))
        else:
            text = str(value) if isinstance(value, str | int | float) else ""
        if text.strip():
            texts[name.lower()] = text.strip()
    return texts


def _take(found: Variables, name: str, row: list[str]) -> str:
    """Takes the first of the fields that can hold this meaning, and those that merely repeat it."""
    spellings = [*row[:-1], name.lower(), row[-1]] if name == "container-title" else [name.lower(), *row]
    held = [each for each in spellings if each in found.others]
    if not held:
        return ""
    value = found.others[held[0]]
    found.stored_as[name] = held[0]
    for each in (*held, "howpublished", "organization") if name == "container-title" else held:
        if found.others.get(each) == value:
            del found.others[each]
    return value


def _take_issued(found: Variables) -> None:
    year, month, day, date, issued = (found.others.pop(name, "") for name in ("year", "month", "day", "date", "issued"))
    whole = parse_dates(date or issued)
    by_parts = date_of_parts(year, month, day)
    # A year that disagrees with the date is one that the user has corrected.
    is_whole_better = whole and (not by_parts or (whole[0][0] == by_parts[0][0] and len(whole[0]) >= len(by_parts[0])))
    if dates := whole if is_whole_better else by_parts:
        found.dates["issued"] = dates
    else:
        found.undated = date or issued or year


def _drop_what_says_nothing(found: Variables) -> None:
    others = found.others
    if others.get("source", "").startswith("url:"):
        others.setdefault("url", others.pop("source").removeprefix("url:"))
    elif others.get("source", "").startswith("arxiv:"):
        del others["source"]
    # Web of Science and Scopus say "Article" there, which a style would print.
    if "type" in others and ("unique-id" in others or others.get("source") == "Scopus"):
        others["document_type"] = others.pop("type")


def _fill_in(found: Variables, fields: Json, entry_type: str) -> None:
    texts = found.texts
    if found.kind.biblatex in _IN_PERIODICAL and "number" in texts and "issue" not in texts:
        texts["issue"] = texts.pop("number")
    if implied := OLDER_TYPES.get(entry_type, ("", ""))[1]:
        texts.setdefault("genre", implied)
    known = identifiers(fields)
    if "pmid" in known:
        texts.setdefault("PMID", known["pmid"])
        if found.others.get("eprint") == known["pmid"]:
            del found.others["eprint"]
            found.others.pop("eprinttype", None)
    if found.others.get("entrysubtype") == biblatex_subtype(found.kind):
        del found.others["entrysubtype"]
    if "arxiv" in known and "eprint" not in found.others:
        found.others |= {"eprint": known["arxiv"], "eprinttype": "arxiv"}


def full_title(reference: Reference, variables: Variables) -> str:
    """For a format that has no field for a subtitle."""
    subtitle = variables.others.pop("subtitle", "")
    return f"{reference.title}: {subtitle}" if subtitle else reference.title


def readable_texts(variables: Variables) -> dict[str, str]:
    """With words for the keys that only BibLaTeX's styles translate."""
    genre = variables.texts.get("genre", "")
    return variables.texts | ({"genre": _GENRES[genre]} if genre in _GENRES else {})
