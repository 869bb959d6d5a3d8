"""What a row says about the thing that it stands for, in a form that ignores how it is spelt."""

import re
from functools import lru_cache

from khive_desktop.formats.html_text import without_markup
from khive_desktop.formats.references.identifiers import identifiers
from khive_desktop.model.records import Entity
from khive_desktop.model.text import spelled_out
from khive_desktop.model.values import Json

DESCRIPTION = " description"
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
_COMPARED_CHARACTERS = 1000


def letters(text: str) -> str:
    """Without case, accents, markup, spaces or punctuation, unless that leaves nothing."""
    return _PUNCTUATION.sub("", spelled_out(without_markup(text[:_COMPARED_CHARACTERS]))) or text


def words(text: str) -> set[str]:
    """Initials are left out. A date or an address stays one word."""
    return {word for word in map(letters, text[:_COMPARED_CHARACTERS].split()) if len(word) > 1}


class Traits:
    """Of a row's `fields`, as provenance holds them. `key` is what the file called the row."""

    __slots__ = ("details", "fields", "has_id", "is_nameless", "is_paper", "key", "label", "name", "other_names")

    def __init__(self, key: str, fields: Json, *, is_paper: bool) -> None:
        properties = fields.get("properties") or {}
        self.key = key
        self.fields = fields
        self.is_paper = is_paper
        self.name: str = fields.get("name", "")
        self.other_names: list[str] = [entry["alias"] for entry in fields.get("aliases", ())]
        self.has_id = "source_id" in properties
        self.is_nameless = self.name == properties.get("source_id") and (is_paper or self.name.isdecimal())
        self.details: dict[str, str] = {
            name: str(value)
            for name, value in properties.items()
            if (name in _OF_A_PAPER if is_paper else name not in _IDS)
        }
        if description := fields.get("description"):
            self.details[DESCRIPTION] = description
        #: Rows with one label are namesakes.
        self.label = repr(sorted(self.details.items())) if self.is_nameless and not is_paper else letters(self.name)

    @classmethod
    def of_paper(cls, paper: Entity) -> "Traits":
        return cls("", paper._asdict(), is_paper=True)

    @property
    def properties(self) -> Json:
        return self.fields.get("properties") or {}

    @property
    def is_part(self) -> bool:
        """A chapter often carries the identifiers of its book."""
        return "booktitle" in self.properties or str(self.properties.get("entry_type")) in _PARTS

    def own_identifiers(self) -> dict[str, str]:
        """Those that only one thing in the world has, whatever it is called."""
        found = {
            _plain(name): str(value).lower().rpartition("/")[2]
            for name, value in self.properties.items()
            if _plain(name) in _OF_ONE_THING
        }
        row_id = str(self.properties.get("source_id", ""))
        if _WORLDWIDE_ID.fullmatch(row_id):
            found["source_id"] = row_id
        return found

    def work_identifiers(self) -> dict[str, str]:
        """Those of a publication, which its parts may share."""
        if self.is_paper or any(_plain(name) in _OF_A_WORK for name in self.properties):
            return identifiers(self.properties)
        return {}


@lru_cache(maxsize=4096)
def _plain(column: str) -> str:
    return letters(column)
