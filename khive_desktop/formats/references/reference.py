"""One reference, as every reader gives it and every writer takes it."""

from dataclasses import dataclass, field

from khive_desktop.formats.references.names import Name
from khive_desktop.model.values import Json


@dataclass(slots=True)
class Reference:
    """`fields` are a paper's properties: those of a BibTeX or CSL file under its own names, others under BibLaTeX's.

    `key` is what the file calls the entry, which need not be a citation key.
    """

    key: str | None = None
    title: str = ""
    authors: list[Name] = field(default_factory=list)
    abstract: str = ""
    keywords: tuple[str, ...] = ()
    other_keys: tuple[str, ...] = ()
    fields: Json = field(default_factory=dict)


def keywords_text(keywords: tuple[str, ...]) -> str:
    """Parted by commas, unless a keyword holds one."""
    if not any("," in each for each in keywords):
        return ", ".join(keywords)
    return "; ".join(keywords) if len(keywords) > 1 else f"{keywords[0]};"


def container_field(entry_type: str) -> str:
    return "journal" if entry_type.startswith("article") else "booktitle"


def page_range(first: str, last: str) -> str:
    return f"{first}–{last}" if first and last and first != last else (first or last).replace("-", "–")


def without_blanks(fields: dict[str, str]) -> Json:
    return {name: value for name, value in fields.items() if value}
