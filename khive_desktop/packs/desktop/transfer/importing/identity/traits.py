"""What a row says about the thing that it stands for, in a form that ignores how it is spelt."""

import re
from functools import cached_property, lru_cache

from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.references.identifiers import identifiers
from khive_desktop.model.records import Entity
from khive_desktop.model.text import spelled_out
from khive_desktop.model.values import Json

# No column's name begins with a space.
DESCRIPTION = " description"
IDENTIFIER = " identifier "
_IDS = frozenset({"source_id", "citation_key"})
# The other fields of a paper say where it is filed, or repeat these.
_OF_A_PAPER = frozenset({"authors", "year", "venue", "volume", "edition", "number", "issue", "pages", "page"})
_PARTS = frozenset({"incollection", "inbook", "chapter", "inproceedings", "paper-conference", "inreference"})
_OF_A_WORK = frozenset({"doi", "pmid", "pubmedid", "arxiv", "arxivid", "eprint", "isbn"})
_OF_ONE_THING = frozenset({"uuid", "guid", "orcid", "orcidid", "ror", "rorid", "wikidata", "wikidataid", "qid"})
_WORLDWIDE_ID = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:[0-9]{4}-){3}[0-9]{3}[0-9x]|q[0-9]{4,}|https?://(?!.*doi\.org/|.*\W[0-9]+\Z)\S+",
    re.IGNORECASE,
)
_PUNCTUATION = re.compile(r"[\s!-/:-@\[-`{-~\u00a0-\u00bf\u2000-\u206f\u2212\u3000-\u3003]+")
_NOT_BETWEEN_DIGITS = re.compile(r"(?<![0-9]) | (?![0-9])")
_COMPARED_CHARACTERS = 1000


def letters(text: str) -> str:
    """Without case, accents, markup, spaces or punctuation, unless that leaves nothing. Numbers stay apart."""
    spaced = _PUNCTUATION.sub(" ", spelled_out(without_markup(text[:_COMPARED_CHARACTERS])))
    return _NOT_BETWEEN_DIGITS.sub("", spaced) or text


def words(text: str) -> set[str]:
    """Initials are left out. A date or an address stays one word."""
    return {word for word in map(letters, text[:_COMPARED_CHARACTERS].split()) if len(word) > 1}


class Traits:
    """Of a row's `fields`, as provenance holds them. `key` is what the file called the row.

    Most rows are recognised at a glance, so the rest is worked out only when it is asked for.
    """

    def __init__(self, key: str, fields: Json, *, is_paper: bool) -> None:
        self.key = key
        self.fields = fields
        self.is_paper = is_paper
        self.name: str = fields.get("name", "")
        self.properties: Json = fields.get("properties") or {}
        self.has_id = "source_id" in self.properties
        self.is_nameless = self.name == self.properties.get("source_id") and (is_paper or self.name.isdecimal())
        #: A quick stand-in for `label`.
        self.heading = self.label if self.is_nameless else self.name.casefold()

    @classmethod
    def of_paper(cls, paper: Entity) -> "Traits":
        return cls("", paper._asdict(), is_paper=True)

    @cached_property
    def label(self) -> str:
        """Rows with one label are namesakes."""
        return repr(sorted(self.details.items())) if self.is_nameless and not self.is_paper else letters(self.name)

    @cached_property
    def other_names(self) -> list[str]:
        return [entry["alias"] for entry in self.fields.get("aliases", ())]

    @cached_property
    def details(self) -> dict[str, str]:
        found = {
            name: str(value)
            for name, value in self.properties.items()
            if (name in _OF_A_PAPER if self.is_paper else name not in _IDS)
        }
        if description := self.fields.get("description"):
            found[DESCRIPTION] = description
        return found

    def differences(self, other: "Traits") -> list[str]:
        """The properties, and perhaps the description, that both have with unequal values."""
        theirs = other.properties
        found = [name for name, value in self.properties.items() if theirs.get(name, value) != value]
        is_described_otherwise = self.fields.get("description") != other.fields.get("description")
        return [*found, DESCRIPTION] if is_described_otherwise else found

    @property
    def is_part(self) -> bool:
        """A chapter often carries the identifiers of its book."""
        return "booktitle" in self.properties or str(self.properties.get("entry_type")) in _PARTS

    @cached_property
    def own_identifiers(self) -> dict[str, str]:
        """Those that only one thing in the world has, whatever it is called."""
        found = {
            _plain(name): str(self.properties[name]).lower().rpartition("/")[2]
            for name in _among(tuple(self.properties), _OF_ONE_THING)
        }
        row_id = str(self.properties.get("source_id", ""))
        if _WORLDWIDE_ID.fullmatch(row_id):
            found["source_id"] = row_id
        return found

    @cached_property
    def work_identifiers(self) -> dict[str, str]:
        """Those of a publication, which its parts may share."""
        if self.is_paper or _among(tuple(self.properties), _OF_A_WORK):
            return identifiers(self.properties)
        return {}


@lru_cache(maxsize=4096)
def _plain(column: str) -> str:
    return letters(column)


@lru_cache(maxsize=1024)
def _among(columns: tuple[str, ...], wanted: frozenset[str]) -> tuple[str, ...]:
    return tuple(column for column in columns if _plain(column) in wanted)


def is_identifier(column: str) -> bool:
    return _plain(column) in _OF_ONE_THING or _plain(column) in _OF_A_WORK
