"""What matters first of a record, by its kind: of a paper, who wrote it, where and when. It knows no Qt."""

import re
from typing import NamedTuple
from urllib.parse import quote

from khive_desktop.formats.references.dates import parse_dates
from khive_desktop.formats.references.identifiers import bare_doi
from khive_desktop.gui.state.words import when
from khive_desktop.model.pages import is_from_page
from khive_desktop.model.records import Edge, Entity, GraphRecord, counted, shortened

_MOST_AUTHORS = 6
_LONGEST_READ = 100_000
_LONGEST_SHOWN = 200
_WIKILINK = re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]")
_WEB_ADDRESS = re.compile(r"https?://(?:www\.)?(\S+)", re.IGNORECASE)
_DOCUMENT_SUFFIXES = (".pdf", ".epub", ".djvu")


class Lead(NamedTuple):
    """`who` stands out above the `facts`. `address` is on the web, and is shown as `address_words`."""

    who: str = ""
    facts: tuple[str, ...] = ()
    address: str = ""
    address_words: str = ""


class _Said:
    """An entity's properties as plain words, under names in any case."""

    def __init__(self, entity: Entity) -> None:
        self._values = {name.lower(): value for name, value in (entity.properties or {}).items()}

    def items(self, *names: str) -> list[str]:
        """Of the first of these properties that says something."""
        for name in names:
            value = self._values.get(name)
            listed = value if isinstance(value, list) else [value]
            texts = (str(each)[:_LONGEST_READ] for each in listed if type(each) in (str, int, float))
            if words := [" ".join(_WIKILINK.sub(r"\1", text).split()) for text in texts if text.strip()]:
                return words
        return []

    def whole(self, *names: str) -> str:
        return "; ".join(self.items(*names))

    def short(self, *names: str) -> str:
        return shortened(", ".join(self.items(*names)), _LONGEST_SHOWN)


def lead_of(record: GraphRecord, works: int = 0) -> Lead:
    """`works` is the number of documents that name it as their author."""
    if isinstance(record, Edge):
        return Lead(facts=_lines("Made by a link in a page" if is_from_page(record) else ""))
    if not isinstance(record, Entity):
        return Lead(facts=(f"Written {when(record.created_at)}",))
    said = _Said(record)
    authorship = f"Author of {counted(works, 'work')}" if works else ""
    if record.kind == "person":
        who = _joined(
            said.short("role", "position", "occupation"), said.short("affiliation", "organization", "company")
        )
        facts = _lines(_life(said), said.short("email"), _named("ORCID", said.short("orcid")), authorship)
    elif record.kind == "org":
        who = ""
        facts = _lines(_joined(said.short("location", "city"), said.short("country")), authorship)
    else:
        who = _authors(said)
        venue = said.short("venue", "journal", "journaltitle", "booktitle", "publisher", "institution", "school")
        facts = _lines(_joined(venue, _year(said)), _named("File:", _file_names(said)))
    address, address_words = _address(said)
    return Lead(who, facts, address, address_words)


def _lines(*lines: str) -> tuple[str, ...]:
    return tuple(filter(None, lines))


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _named(name: str, value: str) -> str:
    return f"{name} {value}" if value else ""


def _authors(said: _Said) -> str:
    names = [name.strip() for name in said.whole("authors", "author").split(";") if name.strip()]
    # "Lovelace, Ada" has a comma of its own.
    between = "; " if any("," in name for name in names) else ", "
    shown = shortened(between.join(names[:_MOST_AUTHORS]), _LONGEST_SHOWN)
    return f"{shown} and {len(names) - _MOST_AUTHORS:,} more" if len(names) > _MOST_AUTHORS else shown


def _year(said: _Said) -> str:
    dates = parse_dates(said.short("published", "issued"))
    return said.short("year") or (str(dates[0][0]) if dates else "")


def _life(said: _Said) -> str:
    born = said.short("born", "birthday")
    died = said.short("died")
    return f"{born} – {died}" if born and died else _named("Born", born) or _named("Died", died)


def _file_names(said: _Said) -> str:
    """Zotero and JabRef write "title:path:type", with semicolons between files."""
    parts = re.split(r"[:;/\\]", said.whole("file"))
    names = dict.fromkeys(part.strip() for part in parts if part.lower().endswith(_DOCUMENT_SUFFIXES))
    return shortened(", ".join(names), _LONGEST_SHOWN)


def _address(said: _Said) -> tuple[str, str]:
    if doi := bare_doi(said.whole("doi")):
        return f"https://doi.org/{quote(doi)}", f"doi:{doi}"
    for text in said.items("url", "website", "homepage", "repository", "source"):
        if found := _WEB_ADDRESS.fullmatch(text.removeprefix("url:")):
            return found[0], found[1]
    return "", ""
