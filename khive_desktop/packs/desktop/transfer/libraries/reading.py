"""One reading of a library, up to its report. The preview is the same job, rolled back, with no PDF copied."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path

from khive_desktop.formats.records import FileRows, ReadOptions, reported
from khive_desktop.formats.references.bibtex import read_bibtex
from khive_desktop.formats.references.library import Library
from khive_desktop.formats.zotero.items import Item, read_items
from khive_desktop.formats.zotero.references import reference_of
from khive_desktop.model.errors import Conflict, InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import counted, shortened
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.fates import Fate, account
from khive_desktop.packs.desktop.pages.folders.folder import Folder
from khive_desktop.packs.desktop.pages.folders.linking import relink
from khive_desktop.packs.desktop.transfer.importing.claims import SOURCE_PREFIX
from khive_desktop.packs.desktop.transfer.importing.identity.sources import place_of
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.libraries.files import LibraryFiles, Pdf
from khive_desktop.packs.desktop.transfer.libraries.leaving import Leaving
from khive_desktop.packs.desktop.transfer.libraries.ledger import Ledger, digest_of, key_of
from khive_desktop.packs.desktop.transfer.libraries.notes import LibraryNotes
from khive_desktop.packs.desktop.transfer.libraries.papers import give_papers, note_papers
from khive_desktop.packs.desktop.transfer.libraries.places import stamp_of
from khive_desktop.packs.desktop.transfer.libraries.related import doubt_merged, relate
from khive_desktop.store.transaction import Transaction

# To lose this many at once, and keep none, is more likely another library at the same path, or one that was reset.
_TOO_MANY_TO_LOSE = 5


class LibraryReading:
    """First `read`, which changes nothing, then copy the PDFs that it returns, then `take`."""

    def __init__(self, tx: Transaction, ontology: Ontology, library: Folder, *, is_asked: bool) -> None:
        self._tx = tx
        self._ontology = ontology
        self._library = library
        self._path = Path(library.path)
        self._is_asked = is_asked
        self._ledger = Ledger(tx, library, is_asked=is_asked)
        self._files = LibraryFiles(tx, self._ledger, library)
        self._notes = LibraryNotes(tx, self._ledger)
        self._leaving = Leaving(tx, self._ledger)
        self._report = Report(has_lines=library.holds != "zotero")
        self._fates: Counter[Fate] = Counter()
        self._items: dict[str, Item] = {}
        self._sheets: list[FileRows] = []
        #: Of each entry that is wanted, by its key in the library.
        self._digests: dict[str, str] = {}
        self._problems: list[Json] = []
        self._warnings: list[str] = []
        self._is_whole = True

    def read(self) -> list[Pdf]:
        progress = partial(self._tx.progress, f"Reading {self._library.name}")
        if self._library.holds == "zotero":
            self._read_zotero(ReadOptions(progress=progress))
        else:
            self._read_bibliography(ReadOptions(progress=progress))
        return self._files.to_copy(retries=self._is_asked)

    def _want(self, digests: Mapping[str, str]) -> None:
        for own_key, digest in digests.items():
            if not self._ledger.was_taken_back(key := key_of("paper", own_key), digest):
                self._digests[own_key] = digest
                self._ledger.present.add(key)

    def _changed(self) -> list[str]:
        is_current = self._ledger.is_current
        return [key for key, digest in self._digests.items() if not is_current(key_of("paper", key), digest)]

    def _read_zotero(self, options: ReadOptions) -> None:
        self._items = read_items(self._path, options.progress)
        entries = (item for item in self._items.values() if item.parent is None)
        self._want(
            {i.address: digest_of((i.type, i.fields, i.creators, i.tags, i.collections, i.note)) for i in entries}
        )
        self._files.look(self._items, self._digests)

    def _read_bibliography(self, options: ReadOptions) -> None:
        stamp = stamp_of(self._library)
        papers, authors = self._sheets = read_bibtex(self._path, options)
        if stamp != stamp_of(self._library):
            raise Conflict(f"{self._path.name} changed while it was being read; try again", reason="busy")
        bylines: dict[str, list[str]] = {}
        for edge in papers.edges:
            bylines.setdefault(edge.source, []).append(edge.target)
        said = (
            (str(row.key), (row.name, row.description, row.tags, row.properties, row.aliases)) for row in papers.nodes
        )
        self._want({key: digest_of((fields, bylines.get(key))) for key, fields in said})
        papers.nodes = [row for row in papers.nodes if row.key in self._digests]
        papers.edges = [edge for edge in papers.edges if edge.source in self._digests]
        wanted = {edge.target for edge in papers.edges}
        authors.nodes = [row for row in authors.nodes if row.key in wanted]
        self._problems += ({"file": self._path.name, "line": p.line, "reason": p.reason} for p in papers.problems)
        self._warnings += papers.warnings
        self._is_whole = not papers.problems

    def _zotero_sheets(self, changed: list[str]) -> list[FileRows]:
        items = [self._items[address] for address in changed]
        library = Library(self._path, ReadOptions())
        progress = partial(self._tx.progress, "Reading items")
        for line, item in reported(enumerate(items), len(items), progress, every=500):
            library.read(line, partial(reference_of, item))
        papers, _ = sheets = library.sheets()
        for row in papers.nodes:
            if items[row.line].type in ("note", "attachment"):
                row.kind = "document"
                del row.properties["entry_type"]
        for problem in papers.problems:
            name = shortened(items[problem.line].fields.get("title") or items[problem.line].key)
            self._problems.append({"file": name, "line": 0, "reason": problem.reason})
        return sheets

    def take(self, failures: Mapping[str, str]) -> Json:
        """`failures` say why some PDFs could not be copied."""
        tx = self._tx
        ledger = self._ledger
        held = {row.entity_id for row in ledger.of_sort("paper") if "gone" not in row.fields}
        changes = len(tx.changes)
        self._give_papers()
        staying = {row.entity_id for row in ledger.of_sort("paper") if row.key in ledger.present}
        if len(held) >= _TOO_MANY_TO_LOSE and held.isdisjoint(staying) and self._library.status != "removed":
            reason = f"{self._path} holds none of the {len(held):,} items that it had; if that is meant, remove it here"
            raise InvalidInput(reason, field="path")
        self._files.attach(failures)
        self._notes.give(self._items)
        relate(tx, ledger, self._items)
        if self._is_whole:
            self._leaving.run()
            self._files.take_away()
            doubt_merged(tx, ledger, self._items, self._leaving.kept)
        elif absent := ledger.absent("paper"):
            self._warnings.append(f"{counted(len(absent), 'paper')} will go only once every entry can be read")
        ledger.write()
        if len(tx.changes) > changes:
            # Pages may cite the papers that have just come or gone.
            relink(tx, self._ontology)
        return self.to_json()

    def _give_papers(self) -> None:
        tx = self._tx
        if changed := self._changed():
            is_zotero = self._library.holds == "zotero"
            source = f"{SOURCE_PREFIX}{tx.author.namespace} zotero {self._library.id}" if is_zotero else None
            sheets = self._zotero_sheets(changed) if is_zotero else self._sheets
            claims, self._fates = give_papers(tx, self._ontology, self._ledger, sheets, self._report, source)
            note_papers(tx, self._ledger, claims, self._digests, source or place_of(tx, self._path))
        self._fates["unchanged"] += len(self._digests) - self._fates.total()

    def to_json(self) -> Json:
        files, notes = self._files, self._notes.counts
        problems = [*self._problems, *({"file": name, "line": 0, "reason": reason} for name, reason in files.problems)]
        if files.others:
            self._warnings.append(f"Left out: {counted(files.others, 'other file')}, as only PDFs are copied")
        added = {
            "authors": self._report.entities["added"] - self._fates["added"],
            "notes": notes["notes"],
            "highlights": notes["highlights"],
            "pdfs": files.attached,
        }
        return {
            "folder": self._library.to_json(),
            "unavailable": None,
            "items": account(self._fates),
            "also_added": added,
            "notes_changed": notes["updated"] + self._leaving.notes_removed,
            "removed": len(self._leaving.removed),
            "kept": len(self._leaving.kept),
            "doubts": len(self._report.doubts),
            "problems": problems,
            "warnings": [*self._warnings, *self._report.to_json().get("warnings", ())],
        }
