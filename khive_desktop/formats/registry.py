"""Every file format, once. The dialogs' filters, the help, the suffixes and the errors all come from here.

A function is named as `module:function`, below this package, and imported when it is first used, since some bring
a large library.
"""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from khive_desktop.formats.suffixes import COMPLETE, LINES, PDF, format_suffix, ndjson_targets, table_targets
from khive_desktop.model.errors import InvalidInput

Subject = Literal["Tables", "Graphs", "Bibliographies", "Records and archives", "Complete exports", "PDFs"]


@dataclass(frozen=True, kw_only=True)
class Reader:
    subject: Subject
    suffixes: tuple[str, ...]
    #: `(path, ReadOptions) -> list[FileRows] | Archive`. A PDF and the complete export are read part by part.
    function: str | None
    #: `(start of the text) -> bool`. It takes a file of `also_in` away from the format whose suffix that is.
    recogniser: str | None = None
    also_in: tuple[str, ...] = ()
    #: None for a packed file, which is no text.
    encoding: Literal["guessed", "declared"] | None = "guessed"


@dataclass(frozen=True, kw_only=True)
class Writer:
    purpose: str
    leaves_out: str
    #: With none, it is written as a folder.
    suffix: str
    #: The complete export has none, as it is written part by part.
    function: str | None
    #: What the function is given, after the path. `packs/desktop/exporting/job.py` has the signatures.
    takes: Literal["archive", "typed archive", "records", "pages", "store"] = "archive"
    #: The files that it replaces.
    targets: Callable[[Path], list[Path]] = lambda path: [path]
    other_suffixes: tuple[str, ...] = ()
    has_content_hash: bool = False
    #: Whether it can carry measures, a map's looks and a projection's ties.
    takes_additions: bool = False
    #: Whether it is given the texts of a numeric property as numbers, since it declares each column's type.
    takes_numbers: bool = False

    def left_out(self, *, of_some: bool) -> str:
        """In words, for an export of everything or of some records."""
        if of_some and self.takes == "store":
            return "all other records, views, proposals, sources, history and settings; pages become plain notes"
        return f"all other records, and {self.leaves_out}" if of_some else self.leaves_out


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    reader: Reader | None = None
    writer: Writer | None = None


_GRAPH_ONLY = "notes, the text of pages, attachments, views, proposals, deleted records and history"
_PAPERS_ONLY = "all but the papers and their authors"
_ANY_JSON = "json_files:read_json"
_ANY_XML = "graphs.reading:read_xml_graph"

#: In the order of the export dialog. Of two formats with one suffix, the first has it.
FORMATS = (
    Format(
        "complete",
        "Complete export",
        Reader(subject="Complete exports", suffixes=(COMPLETE,), function=None, encoding=None),
        Writer(
            purpose="Everything, to import into another store",
            leaves_out="the history of steps, the audit log and settings",
            suffix=COMPLETE,
            function=None,
            takes="store",
        ),
    ),
    Format(
        "markdown",
        "Markdown folder",
        writer=Writer(
            purpose="A file for each entity, with notes and links, for Obsidian or Logseq",
            leaves_out="the weights and metadata of edges, attachments, views, proposals, deleted records and history",
            suffix="",
            function="vault_writer:write_vault",
            takes="pages",
        ),
    ),
    Format(
        "graphml",
        "GraphML",
        Reader(subject="Graphs", suffixes=(".graphml", ".xml"), function=_ANY_XML, encoding="declared"),
        Writer(
            purpose="For Cytoscape, yEd, igraph, networkx and Neo4j",
            leaves_out=_GRAPH_ONLY,
            suffix=".graphml",
            function="graphs.writing:write_graphml",
            takes_numbers=True,
            takes_additions=True,
        ),
    ),
    Format(
        "gexf",
        "GEXF",
        Reader(subject="Graphs", suffixes=(".gexf",), function=_ANY_XML, encoding="declared"),
        Writer(
            purpose="For Gephi",
            leaves_out=_GRAPH_ONLY,
            suffix=".gexf",
            function="graphs.writing:write_gexf",
            takes_numbers=True,
            takes_additions=True,
        ),
    ),
    Format(
        "csv",
        "CSV tables",
        Reader(subject="Tables", suffixes=(".csv", ".tsv", ".tab", ".txt"), function="tables.delimited:read_delimited"),
        Writer(
            purpose="One of entities and, beside it, one of edges, for a spreadsheet",
            leaves_out=_GRAPH_ONLY,
            suffix=".csv",
            function="csv_writer:write_csv",
            targets=table_targets,
            takes_additions=True,
        ),
    ),
    Format(
        "xlsx",
        "Workbook",
        Reader(
            subject="Tables",
            suffixes=(".xlsx", ".xlsm", ".xls", ".ods"),
            function="tables.workbook:read_workbook",
            encoding=None,
        ),
        Writer(
            purpose="A sheet of entities and one of edges, for Excel or LibreOffice",
            leaves_out=_GRAPH_ONLY,
            suffix=".xlsx",
            function="workbook_writer:write_workbook",
            takes="typed archive",
            takes_additions=True,
        ),
    ),
    Format(
        "bibtex",
        "BibTeX",
        Reader(
            subject="Bibliographies",
            suffixes=(".bib", ".bibtex"),
            function="references.bibtex:read_bibtex",
            recogniser="references.recognition:is_bibtex",
            also_in=(".txt",),
        ),
        Writer(
            purpose="Papers and their authors as BibLaTeX, for Zotero, JabRef or LaTeX",
            leaves_out=_PAPERS_ONLY,
            suffix=".bib",
            function="references.bibtex_writer:write_bibtex",
            takes="records",
        ),
    ),
    Format(
        "ris",
        "RIS",
        Reader(
            subject="Bibliographies",
            suffixes=(".ris",),
            function="references.ris:read_ris",
            recogniser="references.recognition:is_ris",
            also_in=(".txt", ".nbib"),
        ),
        Writer(
            purpose="Papers and their authors, for EndNote, Mendeley or a screening tool",
            leaves_out=f"{_PAPERS_ONLY}, and properties that RIS has no tag for",
            suffix=".ris",
            function="references.ris_writer:write_ris",
            takes="records",
        ),
    ),
    Format(
        "nbib",
        "PubMed",
        Reader(
            subject="Bibliographies",
            suffixes=(".nbib",),
            function="references.pubmed:read_pubmed",
            recogniser="references.recognition:is_pubmed",
            also_in=(".txt", ".ris"),
        ),
    ),
    Format(
        "wos",
        "Web of Science",
        Reader(
            subject="Bibliographies",
            suffixes=(".ciw",),
            function="references.web_of_science:read_web_of_science",
            recogniser="references.recognition:is_web_of_science",
            also_in=(".txt",),
        ),
    ),
    Format(
        "csl-json",
        "CSL-JSON",
        Reader(subject="Bibliographies", suffixes=(".json",), function=_ANY_JSON),
        Writer(
            purpose="Papers and their authors, for Zotero or Pandoc",
            leaves_out=_PAPERS_ONLY,
            suffix=".csl.json",
            function="references.csl_writer:write_csl",
            takes="records",
        ),
    ),
    Format(
        "khive-kg",
        "khive-kg archive",
        Reader(subject="Records and archives", suffixes=(".json",), function=_ANY_JSON),
        Writer(
            purpose="One JSON file, for khive",
            leaves_out=_GRAPH_ONLY,
            suffix=".json",
            function="archive:write_archive",
            has_content_hash=True,
        ),
    ),
    Format(
        "ndjson",
        "NDJSON for git",
        Reader(subject="Records and archives", suffixes=LINES, function=_ANY_JSON),
        Writer(
            purpose="Two sorted files under .khive/kg, in a repository",
            leaves_out=_GRAPH_ONLY,
            suffix="",
            function="ndjson:write_ndjson",
            targets=ndjson_targets,
            other_suffixes=LINES,
            has_content_hash=True,
        ),
    ),
    Format("json", "JSON graph", Reader(subject="Graphs", suffixes=(".json", ".cyjs"), function=_ANY_JSON)),
    Format("pdf", "PDF", Reader(subject="PDFs", suffixes=(PDF,), function=None, encoding=None)),
)

#: Tables that are no plain list of nodes or edges, in a text file or a workbook. Each is tried in turn, as
#: `(FileRows, Table) -> list[FileRows] | None`, and one that gives None must not have read `Table.rows`.
TABLE_LAYOUTS = (
    "references.tables:read_reference_table",
    "tables.neo4j:read_neo4j_table",
    "tables.matrix:read_matrix",
)

READERS = tuple(each.reader for each in FORMATS if each.reader)
WRITERS = {each.name: each.writer for each in FORMATS if each.writer}
TITLES = {each.name: each.title for each in FORMATS}

if TYPE_CHECKING:
    FormatName = str
else:
    # So that the verb and the command line list the names, and refuse any other.
    FormatName = Literal[tuple(WRITERS)]


def load(function: str) -> Callable[..., Any]:
    loaded: Callable[..., Any] = pkgutil.resolve_name(f"{__package__}.{function}")
    return loaded


def read_suffixes(subject: Subject | None = None) -> tuple[str, ...]:
    readers = (reader for reader in READERS if subject in (None, reader.subject))
    return tuple(dict.fromkeys(suffix for reader in readers for suffix in (*reader.suffixes, *reader.also_in)))


def subjects() -> list[Subject]:
    return sorted({reader.subject for reader in READERS})


def find_reader(path: Path) -> Reader | None:
    """As far as the name tells."""
    suffix = format_suffix(path)
    return next((reader for reader in READERS if suffix in reader.suffixes), None)


def reader_of(path: Path) -> Reader:
    if reader := find_reader(path):
        return reader
    if format_suffix(path) in (".xlsb", ".numbers"):
        raise InvalidInput(f"cannot import {path.name}: save it as .xlsx or .csv first", field="paths")
    known = ", ".join(sorted(read_suffixes()))
    raise InvalidInput(f"cannot import {path.name}: the files that can be read end in {known}", field="paths")


def writer_named(name: str) -> Writer:
    if name not in WRITERS:
        raise InvalidInput(f"{TITLES.get(name, name)} cannot be written, only {', '.join(WRITERS)}", field="format")
    return WRITERS[name]


def written_suffixes() -> dict[str, str]:
    """The name of the format that each suffix stands for."""
    names: dict[str, str] = {}
    for name, writer in WRITERS.items():
        for suffix in filter(None, (writer.suffix, *writer.other_suffixes)):
            names.setdefault(suffix, name)
    return names


def written_format(path: Path) -> str:
    names = written_suffixes()
    if fitting := [suffix for suffix in names if path.name.lower().endswith(suffix)]:
        return names[max(fitting, key=len)]
    folders = " or ".join(f"--format {name}" for name, writer in WRITERS.items() if not writer.suffix)
    raise InvalidInput(
        f"cannot tell the format from the name {path.name}; end it in {', '.join(names)}, "
        f"or name a folder's format: {folders}",
        field="path",
    )
