"""The formats of an export, as the window, the command line and the manual describe them."""

from pathlib import Path
from typing import Literal, NamedTuple

from khive_desktop.formats.suffixes import LINES
from khive_desktop.model.errors import InvalidInput
from khive_desktop.model.records import counted
from khive_desktop.model.values import Json

FormatName = Literal["complete", "markdown", "graphml", "gexf", "csv", "bibtex", "khive-kg", "ndjson"]


class Format(NamedTuple):
    """With no `suffix`, it is written as a folder."""

    title: str
    purpose: str
    suffix: str
    leaves_out: str


_GRAPH_ONLY = "notes, the text of pages, attachments, views, proposals, deleted records and history"

FORMATS: dict[FormatName, Format] = {
    "complete": Format(
        "Complete export",
        "Everything, to import into another store",
        ".zip",
        "the history of steps, the audit log and settings",
    ),
    "markdown": Format(
        "Markdown folder",
        "A file for each entity, with notes and links, for Obsidian or Logseq",
        "",
        "the weights and metadata of edges, attachments, views, proposals, deleted records and history",
    ),
    "graphml": Format("GraphML", "For Cytoscape, yEd, igraph, networkx and Neo4j", ".graphml", _GRAPH_ONLY),
    "gexf": Format("GEXF", "For Gephi", ".gexf", _GRAPH_ONLY),
    "csv": Format("CSV tables", "One of entities and, beside it, one of edges, for a spreadsheet", ".csv", _GRAPH_ONLY),
    "bibtex": Format(
        "BibTeX",
        "Papers, with their authors as now merged, for Zotero, JabRef or LaTeX",
        ".bib",
        "all but the papers and their authors",
    ),
    "khive-kg": Format("khive-kg archive", "One JSON file, for khive", ".json", _GRAPH_ONLY),
    "ndjson": Format("NDJSON for git", "Two sorted files under .khive/kg, in a repository", "", _GRAPH_ONLY),
}

_NOUNS = {
    "entities": "entity",
    "edges": "edge",
    "notes": "note",
    "pages": "page",
    "views": "view",
    "proposals": "proposal",
    "attachments": "attachment",
}
_ALWAYS = ("entities", "edges")
_WHICH = {"entities": " of other namespaces", "edges": " to records outside it"}


def format_of(path: Path) -> FormatName:
    by_suffix: dict[str, FormatName] = {each.suffix: name for name, each in FORMATS.items() if each.suffix}
    by_suffix |= dict.fromkeys(LINES, "ndjson")
    if found := by_suffix.get(path.suffix.lower()):
        return found
    raise InvalidInput(
        f"cannot tell the format from the name {path.name}; end it in {', '.join(by_suffix)}, "
        "or name a folder's format: --format markdown or --format ndjson",
        field="path",
    )


def export_summary(result: Json) -> str:
    """What was written, that it is unencrypted, and what was left out."""
    held, left = _pages_apart(result, "notes", "edges"), _pages_apart(result["left_out"], "notes")
    written = [counted(held[name], noun) for name, noun in _NOUNS.items() if held.get(name) or name in _ALWAYS]
    numbers = [counted(left[name], noun) + _WHICH.get(name, "") for name, noun in _NOUNS.items() if left.get(name)]
    counts = f" Not written: {_listed(numbers)}." if numbers else ""
    return f"Wrote {_listed(written)}, unencrypted. Left out: {FORMATS[result['format']].leaves_out}.{counts}"


def _pages_apart(counts: Json, *names: str) -> Json:
    """A page's text is stored as a note with an edge, but a person counts it as neither."""
    return counts | {name: counts.get(name, 0) - counts.get("pages", 0) for name in names}


def _listed(parts: list[str]) -> str:
    return " and ".join(filter(None, (", ".join(parts[:-1]), parts[-1])))
