"""Writes papers as BibLaTeX."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from khive_desktop.formats.references.biblatex_model import NAME_LISTS, OTHER_FIELDS, fields_of, is_verbatim
from khive_desktop.formats.references.dates import iso_text
from khive_desktop.formats.references.identifiers import has_right_check_digit
from khive_desktop.formats.references.latex import as_latex, balanced
from khive_desktop.formats.references.name_lists import names_text, parse_names
from khive_desktop.formats.references.names import Name
from khive_desktop.formats.references.reference import Reference, keywords_text
from khive_desktop.formats.references.stored import write_references
from khive_desktop.formats.references.variables import BIBLATEX_NAMES, Variables, variables_of
from khive_desktop.formats.references.work_types import OLDER_TYPES, biblatex_subtype
from khive_desktop.formats.saving import Written
from khive_desktop.model.readings import MONTHS
from khive_desktop.model.records import Edge, Entity

#: The types that have only editors, each with what an entry that has authors is written as.
_WITH_AUTHORS = {
    "collection": "book",
    "reference": "book",
    "proceedings": "book",
    "mvcollection": "mvbook",
    "mvreference": "mvbook",
    "mvproceedings": "mvbook",
    "periodical": "misc",
}
_OLDER_NAMES = {
    "archiveprefix": "eprinttype",
    "primaryclass": "eprintclass",
    "school": "institution",
    "key": "sortkey",
    "pdf": "file",
    "art_number": "eid",
    "article-number": "eid",
}
_CLASSIC_NAMES = {
    "journaltitle": "journal",
    "location": "address",
    "institution": "school",
    "eprinttype": "archiveprefix",
    "eprintclass": "primaryclass",
}
#: The fields that can hold a meaning, of which an entry takes the first that its type allows.
_PLACES = {
    "container-title": ("journaltitle", "booktitle", "howpublished", "organization"),
    "publisher": ("publisher", "institution", "organization"),
    "issue": ("number", "issue"),
    "collection-number": ("number",),
}
_BODIES = ("publisher", "institution", "organization", "origpublisher")
_STANDARD_NUMBERS = {
    "isbn": re.compile(r"(?:97[89]-?)?(?:[0-9]-?){9}[0-9Xx]"),
    "issn": re.compile(r"[0-9]{4}-?[0-9]{3}[0-9Xx]"),
}
_VOLUME = re.compile(r"[0-9]|\b[IVXLC]+\Z", re.IGNORECASE)
_VOLUME_WORD = re.compile(r"\Avol(?:ume|\.)? ?(?=[0-9])", re.IGNORECASE)
_IN_ADDRESS = str.maketrans({"{": "%7B", "}": "%7D"})
_AND = re.compile(r"(?<= )and(?= )", re.IGNORECASE)
_DIVIDES_NAME = re.compile(r"[,;=&]|(?:^| )and(?: |$)", re.IGNORECASE)
_DASH = re.compile(r"(?<=\w) ?(?:-+|[–—]) ?(?=\w)")


def write_bibtex(
    path: Path, entities: Sequence[Entity], edges: Sequence[Edge], progress: Written | None = None
) -> tuple[int, int]:
    return write_references(path, entities, edges, progress, lambda references: map(_entry, references))


class _Fields:
    """An entry's fields as LaTeX, and as text those that its type has no place for."""

    def __init__(self, entry_type: str) -> None:
        self._allowed = fields_of(entry_type)
        self.written: dict[str, str] = {}
        self.others: dict[str, str] = {}

    def has_any(self, *places: str) -> bool:
        return not self._allowed.isdisjoint(places)

    def put(self, name: str, text: str, places: Iterable[str] = ()) -> None:
        place = next((each for each in (*places, name) if each in self._allowed and each not in self.written), None)
        if place in _STANDARD_NUMBERS:
            # The field holds one number, and nothing else.
            first = _STANDARD_NUMBERS[place].search(text)
            number = first[0] if first and has_right_check_digit(first[0]) else ""
            self.written[place] = number
            if number != text:
                self.others[name] = text
        elif place == "volume" and not _VOLUME.search(text):
            # Such as "in press", where BibLaTeX wants a number.
            self.others[name] = text
        elif place == "volume":
            self.written[place] = as_latex(_VOLUME_WORD.sub("", text))
        elif place:
            self.written[place] = _value(place, text)
        else:
            self.others[name] = text


def _entry(reference: Reference) -> str:
    variables = variables_of(reference)
    if reference.authors and variables.kind.biblatex in _WITH_AUTHORS:
        variables.kind = variables.kind._replace(biblatex=_WITH_AUTHORS[variables.kind.biblatex])
    fields = _Fields(variables.kind.biblatex)
    fields.written["title"] = f"{{{as_latex(reference.title)}}}"
    fields.written["author"] = _names(reference.authors)
    if reference.authors and reference.fields.get("more_authors"):
        fields.written["author"] += " and others"
    _put_variables(fields, variables)
    fields.written["ids"] = ", ".join(reference.other_keys)
    fields.written["abstract"] = as_latex(reference.abstract)
    fields.written["keywords"] = as_latex(keywords_text(reference.keywords))
    if fields.others:
        listed = [f"{as_latex(name.replace(':', ' '))}: {_value(name, text)}" for name, text in fields.others.items()]
        lines = filter(None, [fields.written.get("annotation"), OTHER_FIELDS, *listed])
        fields.written["annotation"] = "\n    ".join(lines)
    entry_type = variables.kind.biblatex
    values = {name: f"{{{value}}}" for name, value in fields.written.items() if value}
    if reference.fields.keys().isdisjoint({"date", "issued", "journaltitle"}):
        entry_type, values = _as_classic(reference, variables, values)
    body = "".join(f"  {name} = {value},\n" for name, value in values.items())
    return f"@{entry_type}{{{reference.key},\n{body}}}\n\n"


def _as_classic(reference: Reference, variables: Variables, values: dict[str, str]) -> tuple[str, dict[str, str]]:
    """An entry that came in BibTeX's words keeps them: BibLaTeX accepts them, and classic styles know no others."""
    entry_type = variables.kind.biblatex
    said = str(reference.fields.get("entry_type", "")).lower()
    if implied := OLDER_TYPES.get(said, ("", ""))[1]:
        entry_type = said
    classic = {}
    for name, value in values.items():
        if name == "date" and len(dates := variables.dates["issued"]) == 1 and len(dates[0]) < 3 and dates[0][0] > 0:
            year, *month = dates[0]
            classic["year"] = f"{{{year}}}"
            if month:
                classic["month"] = MONTHS[month[0] - 1][:3].lower()
        elif name != "type" or value != f"{{{implied}}}":
            older = _CLASSIC_NAMES.get(name)
            classic[older if older and (older in reference.fields or older == "journal") else name] = value
    return entry_type, classic


def _put_variables(fields: _Fields, variables: Variables) -> None:
    for name, people in variables.names.items():
        fields.put(BIBLATEX_NAMES.get(name, name), names_text(people))
    for name, dates in variables.dates.items():
        fields.put("date" if name == "issued" else BIBLATEX_NAMES.get(name, name), iso_text(dates))
    # First `number`, which `issue` takes only if it is free.
    for name, text in sorted(variables.texts.items(), key=lambda item: item[0] == "issue"):
        stored_as = variables.stored_as.get(name, name.lower())
        places = _PLACES.get(name, (BIBLATEX_NAMES.get(name, stored_as),))
        if name == "publisher" and stored_as in _BODIES:
            places = (stored_as, *places)
        if name == "container-title" and not fields.has_any("journaltitle", "booktitle"):
            # A style prints it from a field that means something else, so its meaning is noted too.
            fields.others[stored_as] = text
        if name == "PMID" and "eprint" not in variables.others:
            fields.written |= {"eprint": _value("eprint", text), "eprinttype": "pubmed"}
        else:
            fields.put(stored_as, text, places)
    if subtype := biblatex_subtype(variables.kind):
        variables.others.setdefault("entrysubtype", subtype)
    # It names the catalogue in which the entry was found.
    variables.others.pop("source", None)
    for name, text in variables.others.items():
        fields.put(name, text, [_OLDER_NAMES.get(name, name)])
    if variables.undated:
        fields.put("year", variables.undated, ["pubstate"])


def _value(field: str, text: str) -> str:
    if field in NAME_LISTS:
        return _names(parse_names(text).names)
    if is_verbatim(field):
        line = " ".join(text.split())
        is_safe = field == "file" and balanced(line) == line and "\\{" not in line and "\\}" not in line
        # A backslash at the end would escape the closing brace.
        return (line if is_safe else line.translate(_IN_ADDRESS)).rstrip("\\")
    if field == "pages":
        return "--".join(map(as_latex, _DASH.split(text)))
    return _AND.sub(r"{\g<0>}", as_latex(text)) if field in _BODIES else as_latex(text)


def _names(names: Iterable[Name]) -> str:
    return " and ".join(map(_name, names))


def _name(name: Name) -> str:
    """As "von Family, Jr, Given". Braces keep BibTeX from dividing what is one part."""
    if name.is_organisation or (not name.given and " " in name.shown):
        return f"{{{as_latex(name.shown)}}}"
    family = _part(name.family)
    if " " in family and not family.startswith("{") and any(word[0].islower() for word in name.family.split()):
        family = f"{{{family}}}"
    surname = name._replace(family=family, particle=as_latex(name.particle)).surname
    return ", ".join(filter(None, (surname, _part(name.suffix), _part(name.given))))


def _part(text: str) -> str:
    return f"{{{as_latex(text)}}}" if _DIVIDES_NAME.search(text) else as_latex(text)
