"""One import from its files to its report. The preview is the same job, rolled back."""

from itertools import islice
from pathlib import Path

from khive_desktop.formats import reading
from khive_desktop.formats.archive import Archive
from khive_desktop.formats.graphs.positions import position_in
from khive_desktop.formats.records import FileRows, Problem, ReadOptions
from khive_desktop.formats.suffixes import COMPLETE, NDJSON_FILES, PDF, format_suffix
from khive_desktop.model.errors import REFUSALS, InvalidInput
from khive_desktop.model.ontology import Ontology
from khive_desktop.model.records import Edge, Provenance, counted, shortened
from khive_desktop.model.values import Json
from khive_desktop.packs.desktop.pages.folders.linking import relink
from khive_desktop.packs.desktop.transfer.importing.archives import ArchiveImport, ArchiveRules
from khive_desktop.packs.desktop.transfer.importing.claims import DOUBT_PREFIX, SOURCE_PREFIX
from khive_desktop.packs.desktop.transfer.importing.edges import Edges
from khive_desktop.packs.desktop.transfer.importing.ends.finding import Ends
from khive_desktop.packs.desktop.transfer.importing.nodes import Nodes
from khive_desktop.packs.desktop.transfer.importing.notes import Notes
from khive_desktop.packs.desktop.transfer.importing.own_exports.edges import take_edges
from khive_desktop.packs.desktop.transfer.importing.own_exports.entities import take_entities
from khive_desktop.packs.desktop.transfer.importing.params import FileChoices, ImportParams
from khive_desktop.packs.desktop.transfer.importing.report import Report
from khive_desktop.packs.desktop.transfer.importing.vocabulary import Vocabulary
from khive_desktop.runtime.rules import check_rules
from khive_desktop.store.tables import PROVENANCE
from khive_desktop.store.transaction import Transaction

_SAMPLE_CHARACTERS = 200


def run_import(tx: Transaction, ontology: Ontology, paths: list[Path], params: ImportParams, floor_bytes: int) -> Json:
    """`floor_bytes` is the free space that attachments must leave."""
    return _Import(tx, ontology, params, floor_bytes).run(paths, keep=not params.dry_run)


def preview(tx: Transaction, ontology: Ontology, paths: list[Path], params: ImportParams, floor_bytes: int) -> Json:
    """A refusal is part of the answer, since the columns must be on show for the user to put it right."""
    job = _Import(tx, ontology, params, floor_bytes, is_preview=True)
    outcome: Json
    try:
        outcome = {"report": job.run(paths, keep=False)}
    except REFUSALS as error:
        outcome = {"refusal": {"reason": error.reason, "field": error.details.get("field")}}
        if "imports" in error.details:
            outcome["refusal"]["imports"] = error.details["imports"]
    if job.missing_ends:
        outcome["missing_ends"] = job.missing_ends
    sheets = [_described(sheet) for sheet in job.sheets if sheet.columns]
    outcome["has_positions"] = any(_has_positions(sheet) for sheet in job.sheets)
    return outcome | {"sheets": sheets, "archives": [str(path) for path, _ in job.archives]} | job.vocabulary.to_json()


def _has_positions(sheet: FileRows) -> bool:
    """Judged by its first rows. A graph that was never laid out has all its nodes in one place."""
    return len({position_in(node.properties) for node in islice(sheet.nodes, 100)} - {None}) > 1


class _Import:
    def __init__(
        self, tx: Transaction, ontology: Ontology, params: ImportParams, floor_bytes: int, *, is_preview: bool = False
    ) -> None:
        self._tx = tx
        self._ontology = ontology
        self._params = params
        self._floor_bytes = floor_bytes
        self._is_preview = is_preview
        self._report = Report()
        self.missing_ends: Json | None = None
        self.vocabulary = self._new_vocabulary()
        self.sheets: list[FileRows] = []
        self.archives: list[tuple[Path, Archive]] = []

    def _new_vocabulary(self) -> Vocabulary:
        params = self._params
        return Vocabulary(self._tx, self._ontology, params.kind, params.kinds, params.relations, remaps=params.remap)

    def run(self, paths: list[Path], *, keep: bool) -> Json:
        tx = self._tx
        params = self._params
        complete = [path for path in paths if format_suffix(path) == COMPLETE]
        pdfs = [path for path in paths if format_suffix(path) == PDF]
        self._read([path for path in paths if format_suffix(path) not in (COMPLETE, PDF)], has_pdfs=bool(pdfs))
        rules = ArchiveRules(params.on_conflict, params.force, params.keep_unknown_kinds)
        with tx.savepoint(keep=keep):
            for path in complete:
                from khive_desktop.packs.desktop.transfer.importing.complete import import_complete

                import_complete(tx, self._ontology, path, self._report, self._floor_bytes)
            # Archives go first, so that edges can name their entities by UUID; and among them, those with entities.
            skipped: set[str] = set()
            for path, archive in sorted(self.archives, key=lambda each: not each[1].entities):
                ArchiveImport(tx, self._ontology, path, rules, skipped).run(archive, self._report)
            # They may have brought words that the sheets use.
            self.vocabulary = self._new_vocabulary()
            self._take_sheets([sheet for sheet in self.sheets if not sheet.unmapped])
            if pdfs:
                # After the bibliographies, whose papers they may be.
                self._take_pdfs(pdfs, is_alone=len(paths) == 1, keep=keep)
            # Pages may cite the papers, or name the entities, that have just come.
            relink(tx, self._ontology)
        names = dict.fromkeys(Path(path).absolute().name for path in params.paths)
        named = " and ".join(names) if len(names) < 3 else counted(len(paths), "file")
        tx.name = f"Import {named}"
        return self._report.to_json()

    def _read(self, paths: list[Path], *, has_pdfs: bool) -> None:
        """Reads them all before it refuses one, so that the preview can show the others."""
        refusals: dict[Path, InvalidInput] = {}
        for path in paths:
            options = self._options(path)
            options.progress(0.0)
            try:
                content = reading.read_file(path, options)
                if isinstance(content, Archive):
                    self.archives.append((path, content))
                else:
                    self.sheets += content
                    self._check(content, is_guessed=options.encoding is None)
            except InvalidInput as refusal:
                refusals[path] = refusal
        for path, error in refusals.items():
            # A folder may hold other things too, such as a README.txt.
            is_named = path in map(Path, self._params.paths) or path.name in NDJSON_FILES
            if is_named or (len(refusals) == len(paths) and not has_pdfs):
                raise error
            self._report.warnings.append(f"Passed over: {error.reason}")
        params = self._params
        for name in (*filter(None, [params.id_column]), *params.name_columns, *params.ignore_columns, *params.columns):
            if self.sheets and not any(name in sheet.matched_options for sheet in self.sheets):
                columns = ", ".join(dict.fromkeys(column for sheet in self.sheets for column in sheet.columns))
                raise InvalidInput(f"no file has a column {name!r}; the columns are: {columns}", field="columns")

    def _options(self, path: Path) -> ReadOptions:
        params = self._params
        own = next((each for name, each in params.files.items() if Path(name) == path), FileChoices())
        return ReadOptions(
            params.id_column,
            tuple(params.name_columns),
            tuple(params.ignore_columns),
            own.encoding or params.encoding,
            params.columns,
            own.sheets,
            lambda fraction: self._tx.progress(f"Reading {path.name}", fraction),
        )

    def _check(self, sheets: list[FileRows], *, is_guessed: bool) -> None:
        """A workbook may have sheets of other things, as long as one can be read."""
        if all(sheet.unmapped for sheet in sheets):
            sheets[0].checked()
        warnings = self._report.warnings
        first = sheets[0]
        if is_guessed and first.encoding not in (None, "utf-8"):
            warnings.append(f"{first.path.name} is not UTF-8; its encoding was guessed to be {first.encoding}")
        for sheet in sheets:
            warnings += sheet.warnings
            if sheet.unmapped:
                warnings.append(f"{sheet.place} was passed over: {sheet.unmapped}")

    def _take_pdfs(self, paths: list[Path], *, is_alone: bool, keep: bool) -> None:
        from khive_desktop.packs.desktop.pdfs.importing import import_pdfs

        tx, report = self._tx, self._report
        for taken in import_pdfs(tx, paths, self._floor_bytes, keep=keep):
            if taken.refusal and is_alone:
                raise taken.refusal
            if taken.refusal:
                report.problems.append(Problem(str(taken.path), 0, taken.refusal.reason, "entities"))
            report.entities[taken.fate] += 1
            report.others.update(PDFs=int(taken.paper is not None), highlights=taken.highlights)
            report.warnings += taken.remarks
            if (paper := taken.paper) and taken.doubted:
                source = f"{SOURCE_PREFIX}{paper.namespace} pdfs"
                fields = {"kind": paper.kind, "name": paper.name}
                claims = {DOUBT_PREFIX + other.id: other.id for other in taken.doubted}
                tx.add(Provenance(tx.next_seq(PROVENANCE), source, f"pdf\n{paper.id}", paper.id, fields, claims))
                report.note_doubt(taken.path, 0, paper.name, taken.doubted[0])

    def _take_sheets(self, sheets: list[FileRows]) -> None:
        tx = self._tx
        report = self._report
        notes = Notes(self._tx)
        nodes = Nodes(tx, self.vocabulary, notes, report)
        for sheet in sheets:
            report.warnings += self.vocabulary.survey(sheet)
        for sheet in sheets:
            take_entities(tx, self.vocabulary, sheet, report)
        for sheet in sheets:
            for problem in sheet.problems:
                report.skip(problem)
            if sheet.nodes:
                nodes.add_file(sheet)
        for sheet in sheets:
            take_edges(tx, self.vocabulary, sheet, report)
        ends = Ends(tx, self.vocabulary, nodes, report, self._params)
        ends.look_back(sheets)
        edges = Edges(tx, self.vocabulary, nodes, report)
        for sheet in sheets:
            if sheet.edges or sheet.listed_ends:
                ends.add_file(sheet)
                edges.add_file(sheet, ends)
        report.missing_ends = ends.missing.to_json(with_created=False)
        if self._is_preview:
            self.missing_ends = ends.missing.to_json(with_created=True)
        edges.write()
        for sheet in sheets:
            if sheet.about:
                notes.describe(sheet, [claim for claim in nodes.claims if claim.path == sheet.path])
        report.others["notes"] += notes.write()
        nodes.record_provenance()
        report.words += self.vocabulary.words.added
        check_rules(tx, place=lambda each: edges.place_of(each) if isinstance(each, Edge) else nodes.place_of(each.id))


def _described(sheet: FileRows) -> Json:
    return {
        "file": str(sheet.path),
        "title": sheet.title,
        "encoding": sheet.encoding,
        "has_fixed_roles": sheet.catalogue is not None,
        "columns": [
            {"name": name, "role": role, "fixed": name in sheet.fixed}
            for name, role in zip(sheet.columns, sheet.roles, strict=True)
        ],
        "samples": [[shortened(cell, _SAMPLE_CHARACTERS) for cell in row] for row in sheet.samples],
    }
